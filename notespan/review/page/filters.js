// Which notes are listed, and in what order.

const NO_FILTER = { search: "", type: "", label: "", outcome: "", from: "", to: "", progress: "", error: null };
const filter = { ...NO_FILTER, order: "" };

// A label's name holds no "=", and an outcome's no space.
const NOT_OK = "not ok";
const WITH_REJECTED = "with rejected quotes";

const labelKey = (argument, label) => `${argument}=${label}`;

function searchPattern(flags) {
  const words = filter.search.trim().replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return words ? new RegExp(words.replace(/\s+/g, "\\s+"), flags) : null;
}

const filtersFacts = () => Boolean(filter.type || filter.label || filter.from || filter.to);

function kindMatches({ type, labels }) {
  if (filter.type && type !== filter.type) return false;
  return !filter.label || Object.entries(labels).some((pair) => labelKey(...pair) === filter.label);
}

function confidenceMatches(confidence) {
  if (!filter.from && !filter.to) return true;
  return confidence != null && confidence >= Number(filter.from) && confidence <= Number(filter.to || Infinity);
}

function outcomeMatches(row, outcome) {
  if (outcome === WITH_REJECTED) return row.rejected > 0;
  return outcome === NOT_OK ? row.outcome !== "ok" : !outcome || row.outcome === outcome;
}

function listedNotes() {
  const kinds = index.kinds.map(kindMatches);
  const errors = filter.error && index.errors.map(filter.error.matches);
  const pattern = searchPattern("iu");
  const listed = range(index.rows.length).filter((position) => {
    const row = index.rows[position];
    return outcomeMatches(row, filter.outcome)
      && (!filter.progress || (progressOf(position) === "finished") === (filter.progress === "finished"))
      && (!filtersFacts() || row.facts.some(([kind, sure]) => kinds[kind] && confidenceMatches(sure)))
      && (!errors || row.errors.some((error) => errors[error]))
      && (!pattern || [row.id, ...mode.searchable(noteAt(position))].some((text) => pattern.test(text)));
  });
  const rank = { confidence: leastConfidence, errors: (row) => -errorCount(row) }[filter.order];
  const ranks = rank && index.rows.map(rank);
  return rank ? listed.sort((a, b) => ranks[a] - ranks[b] || a - b) : listed;
}

function setFilter(changes) {
  Object.assign(filter, changes);
  drawFilters();
  relist();
}

/** From a chart or a table to the notes behind one of its figures. */
function showNotes(only) {
  showView("notes");
  setFilter({ ...NO_FILTER, ...only });
}

function labelChoices() {
  const labels = new Map();
  for (const [type, counted] of census) {
    if (filter.type && type !== filter.type) continue;
    for (const [argument, counts] of counted.arguments) {
      for (const label of counts.keys()) labels.set(labelKey(argument, label), `${argument}: ${label}`);
    }
  }
  return [...labels].sort().map(([key, words]) => [key, spaced(words)]);
}

function drawFilters() {
  const choice = (key, name, any, choices, also) =>
    dropdown(name, [["", any], ...choices], filter[key], (value) => setFilter({ [key]: value, ...also }));
  // What is being typed into is not built anew, or it would lose its caret.
  const typed = (key, properties) => h("input", {
    ...properties, value: filter[key], autocomplete: "off", spellcheck: "false",
    oninput: (event) => {
      filter[key] = event.target.value;
      relist();
    },
  });
  const bound = (key, placeholder) =>
    typed(key, { type: "number", min: 0, max: 1, step: "any", placeholder, "aria-label": `Confidence ${key}` });
  const outcomes = new Set(["ok", NOT_OK, ...index.rows.map((row) => row.outcome), WITH_REJECTED]);
  const orders = [
    confidences.length > 0 && ["confidence", "Least confident first"],
    index.scores && ["errors", "Most errors first"],
  ].filter(Boolean);
  fill($("#filters"),
    typed("search", { id: "search", type: "search", placeholder: "Search notes and ids", "aria-label": "Search" }),
    choice("type", "Type", `Any ${mode.typeNoun}`, [...census.keys()].sort().map((t) => [t, spaced(t)]), { label: "" }),
    choice("label", "Label", "Any label", labelChoices()),
    choice("outcome", "Outcome", "Any outcome", [...outcomes].map((outcome) => [outcome, outcome])),
    choice("progress", "Progress", "Finished or not", [["open", "Not finished"], ["finished", "Finished"]]),
    confidences.length > 0 && h("span.bounds", null, "Confidence", bound("from", "0"), "–", bound("to", "1")),
    filter.error && h("button.chip", { onclick: () => setFilter({ error: null }) }, filter.error.words, " ×"),
    h("button.quiet", { id: "clear", onclick: () => setFilter(NO_FILTER) }, "Clear"),
    orders.length > 0 && h("span.order", null, choice("order", "Order", "In input order", orders)),
  );
}
