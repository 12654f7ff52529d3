// The data that was set into the page. A note is known by its position in the results.

const index = JSON.parse(document.querySelector("script[data-index]").textContent);
const noteElements = document.querySelectorAll("script[data-note]");
const parsedNotes = [];

function noteAt(position) {
  return (parsedNotes[position] ??= JSON.parse(noteElements[position].textContent));
}

/** By type: how many facts have it, and how many have each label of each argument. */
const census = (() => {
  const uses = index.kinds.map(() => 0);
  for (const row of index.rows) for (const [kind] of row.facts) uses[kind] += 1;
  const types = new Map();
  index.kinds.forEach(({ type, labels }, kind) => {
    if (!types.has(type)) types.set(type, { count: 0, arguments: new Map() });
    const counted = types.get(type);
    counted.count += uses[kind];
    for (const [argument, label] of Object.entries(labels)) {
      if (!counted.arguments.has(argument)) counted.arguments.set(argument, new Map());
      const counts = counted.arguments.get(argument);
      counts.set(label, (counts.get(label) ?? 0) + uses[kind]);
    }
  });
  return types;
})();

const confidences = index.rows.flatMap((row) => row.facts.map((fact) => fact[1]).filter((c) => c != null));

function leastConfidence(row) {
  return row.facts.reduce((least, [, confidence]) => Math.min(least, confidence ?? Infinity), Infinity);
}

/** A missed or false event is one error, whatever errors of its arguments it implies. */
function errorCount(row) {
  return row.errors.filter((error) => !index.errors[error].implied).length;
}

// Okabe and Ito's colours, then some of Tol's. Wherever one shows, the type's name stands beside it.
const PALETTE = [
  "#e69f00", "#0072b2", "#cc79a7", "#009e73", "#56b4e9", "#d55e00", "#999933", "#7a5cc4", "#a6761d", "#7c8796",
];
const typeNames = Object.keys(index.types);

function colourOf(type) {
  const position = typeNames.indexOf(type);
  return PALETTE.at(position < 0 ? -1 : position % PALETTE.length);
}
