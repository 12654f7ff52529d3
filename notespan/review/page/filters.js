// Which notes are listed, and in what order.

const NO_FILTER = { search: "", type: "", labels: [], outcome: "", from: "", to: "", progress: "", error: null };
const filter = { ...NO_FILTER, order: "" };

// A label's name holds no "=", and an outcome's no space.
const NOT_OK = "not ok";
const WITH_REJECTED = "with rejected quotes";

const labelKey = (argument, label) => `${argument}=${label}`;

const PROGRESS_FILTERS = [
  ["open", "Not finished"], ["untouched", "Not started"], ["started", "Started, not finished"],
  ["disputed", "With disagreements"], ["finished", "Finished"],
];

const filtersFacts = () => Boolean(filter.type || filter.labels.length || filter.from || filter.to);
const isFiltered = () => Object.keys(NO_FILTER).some((key) => !sameJson(filter[key], NO_FILTER[key]));

/** Labels of different arguments must all hold. Of one argument's labels, any will do. */
function kindMatches({ type, labels }) {
  if (filter.type && type !== filter.type) return false;
  const wanted = Map.groupBy(filter.labels, (key) => key.split("=")[0]);
  return [...wanted].every(([argument, keys]) => keys.includes(labelKey(argument, labels[argument])));
}

function progressMatches(position) {
  const progress = progressOf(position);
  return filter.progress === "open" ? progress !== "finished" : !filter.progress || progress === filter.progress;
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
  const pattern = !mode.searchesWithin && wordsPattern(filter.search);
  const listed = range(index.rows.length).filter((position) => {
    const row = index.rows[position];
    return outcomeMatches(row, filter.outcome)
      && progressMatches(position)
      && (!filtersFacts() || row.facts.some(([kind, sure]) => kinds[kind] && confidenceMatches(sure)))
      && (!errors || row.errors.some((error) => errors[error]))
      && (!pattern || [row.id, ...mode.searchable(noteAt(position))].some((text) => text.search(pattern) >= 0));
  });
  const rank = { confidence: leastConfidence, errors: (row) => -errorCount(row) }[filter.order];
  const ranks = rank && index.rows.map(rank);
  return rank ? listed.sort((a, b) => ranks[a] - ranks[b] || a - b) : listed;
}

/** The note that was open when a filter first took the reader elsewhere. */
let bookmark = null;

/** The open note stays open, where it is, for as long as it passes the filters. */
function relist(fromTop = false) {
  place.listed = listedNotes();
  $("#clear").hidden = !isFiltered();
  if (!fromTop && place.listed.includes(place.note)) {
    const stops = mode.stops();
    const lost = stops.length > 0 && !stops.includes(place.chosen);
    if (lost) choose(stops[0]);
    else drawNote();
    if (filter.search.trim()) reveal($("#reading [data-hit]"));
    else if (!inSight(chosenInPanel())) reveal(chosenInPanel());
    revealInList();
  } else {
    if (isFiltered()) bookmark ??= place.note;
    openNote(!fromTop && place.listed.includes(bookmark) ? bookmark : (place.listed[0] ?? null));
  }
  if (isFiltered()) return;
  const back = bookmark;
  bookmark = null;
  if (back != null && back !== place.note) {
    say(`Before the filter you were at ${index.rows[back].id}.`, button("", "Go back", () => openNote(back)));
  }
}

function setFilter(changes, fromTop = "order" in changes) {
  Object.assign(filter, changes);
  drawFilters();
  relist(fromTop);
}

/** From a chart or a table to the notes behind one of its figures. */
function showNotes(only) {
  showView("notes");
  setFilter({ ...NO_FILTER, ...only }, true);
}

/** To the first search hit below what shows, or else on to the next note, or round to the first hit. */
function nextHit() {
  const { bottom } = $("#reading").getBoundingClientRect();
  const hit = [...document.querySelectorAll("#reading [data-hit]")].find(
    (it) => it.getBoundingClientRect().bottom > bottom,
  );
  if (hit) reveal(hit);
  else if (mode.searchesWithin) reveal($("#reading [data-hit]"));
  else stepNote(1);
}

function labelChoices() {
  const labels = new Map();
  for (const [type, counted] of census) {
    if (filter.type && type !== filter.type) continue;
    for (const [argument, counts] of counted.arguments) {
      for (const label of counts.keys()) labels.set(labelKey(argument, label), `${argument}: ${label}`);
    }
  }
  return [...labels].filter(([key]) => !filter.labels.includes(key)).sort().map(([key, words]) => [key, spaced(words)]);
}

function drawFilters() {
  const choice = (key, name, any, choices) =>
    dropdown(name, [["", any], ...choices], filter[key], (value) => setFilter({ [key]: value }));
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
  const chip = (words, without) =>
    button(".chip", `${words} ×`, () => setFilter(without), { title: "Remove this filter" });
  fill($("#filters"),
    typed("search", {
      id: "search", type: "search", "aria-label": "Search",
      placeholder: mode.searchesWithin ? `Search this ${mode.noteNoun}'s notes` : `Search ${mode.noteNoun}s and ids`,
      onkeydown: (event) => event.key === "Enter" && nextHit(),
    }),
    census.size > 0 && [
      choice("type", "Type", `Any ${mode.typeNoun}`, [...census.keys()].sort().map((type) => [type, spaced(type)])),
      filter.labels.map((key) =>
        chip(spaced(key.replace("=", ": ")), { labels: filter.labels.filter((other) => other !== key) })),
      dropdown("Label", [["", filter.labels.length ? "Add a label" : "Any label"], ...labelChoices()], "",
        (key) => setFilter({ labels: [...filter.labels, key] })),
    ],
    index.rows.some((row) => row.facts.length || row.outcome !== "ok")
      && choice("outcome", "Outcome", "Any outcome", [...outcomes].map((outcome) => [outcome, outcome])),
    choice("progress", "Progress", "Finished or not", PROGRESS_FILTERS),
    confidences.length > 0 && h("span.bounds", null, "Confidence", bound("from", "0"), "–", bound("to", "1")),
    filter.error && chip(filter.error.words, { error: null }),
    button(".quiet", "Clear", () => setFilter(NO_FILTER), { id: "clear" }),
    orders.length > 0 && h("span.order", null, choice("order", "Order", "In input order", orders)),
    button(".drawer", "Done", () => showDrawer(false)),
  );
}
