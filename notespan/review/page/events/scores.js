// The score table. Each figure leads to the errors behind it.

const [TRIGGER, RELATION] = ["Trigger", "Relation"];
const MEASURE_WORDS = {
  labeled: "labelled arguments", spans: "span arguments", labeled_events: "events with their labels",
  roles: "arguments with their roles", event_arguments: "events as arguments",
  entities: "entities, strict", lenient_entities: "entities, lenient",
  relations: "relations, strict", lenient_relations: "relations, lenient",
  code_accuracy: "codes of what was found", value_accuracy: "values of what was found",
};

/** Each is a heading, the field that it shows, and the sides that it counts: 0 is gold and 1 predicted. */
const SCORE_COLUMNS = [["Precision", "precision", [1]], ["Recall", "recall", [0]], ["F1", "f1", [0, 1]]];
const SCORED_APART = ["wrong_role", "wrong_code", "wrong_value"];
const sidesOfError = (kind) => ({ missed: [0], spurious: [1] })[kind] ?? [0, 1];
/** Most guidelines can have only the first four. */
const errorColumns = () => Object.entries(ERROR_WORDS).filter(([kind], at) =>
  at < 4 || index.errors.some((sort) => sort.kind === kind));

function drawScores() {
  const { rows, summary, criteria, notes, lost, unscored } = index.scores;
  const uses = index.errors.map(() => 0);
  for (const row of index.rows) for (const error of row.errors) uses[error] += 1;
  const headings = [
    "Type, argument, label", "Gold", "Predicted", "Correct",
    ...SCORE_COLUMNS.map(([words]) => words), ...errorColumns().map(([, words]) => words),
  ];
  fill($("#view-scores"),
    h("div.tiles", null, Object.entries(summary).map(([name, { f1 }]) =>
      tile(f1.toFixed(3), `F1, ${MEASURE_WORDS[name] ?? spaced(name)}`))),
    h("p.meta", null,
      `${plural(notes, "note")} scored as extracted, before any correction. Triggers match by ${criteria.score_trig},`,
      ` spans by ${criteria.score_span}, labels by ${criteria.score_labeled}.`,
      lost > 0 && h("b.bad", null, ` All events count as missed in ${plural(lost, "note")} with no ok result.`),
      unscored > 0 && ` Left out for want of gold: ${plural(unscored, "note")}.`),
    h("table.scores", null,
      h("thead", null, h("tr", null, headings.map((words) => h("th", null, words)))),
      h("tbody", null, rows.map((row) => scoreRow(row, uses)))));
}

function scoreRow(row, uses) {
  const depth = row.label ? "label" : [TRIGGER, RELATION].includes(row.argument) ? "type" : "argument";
  const name = [row.type, depth !== "type" && row.argument, row.label].filter(Boolean).join(" › ");
  const lowers = ({ kind, type, argument, labels }, sides) => type === row.type && argument === row.argument
    && sides.some((side) => sidesOfError(kind).includes(side) && (!row.label || labels[side] === row.label));
  const cell = (heading, matches, figure) => {
    const count = index.errors.reduce((sum, sort, error) => sum + (matches(sort) ? uses[error] : 0), 0);
    if (!count) return h("td", null, figure ?? h("span.zero", null, "0"));
    const error = { words: `${name}: ${heading}`, matches };
    const link = { title: error.words, onclick: () => showNotes({ error }) };
    return h("td", null, h("button", link, figure ?? number(count)));
  };
  return h("tr", { "data-depth": depth, style: { "--colour": colourOf(row.type) } },
    h("th", { scope: "row" }, spaced(row[depth]), row.argument === RELATION && h("span.meta", null, " relation")),
    [row.gold, row.predicted, row.correct].map((count) => h("td", null, number(count))),
    SCORE_COLUMNS.map(([heading, field, sides]) =>
      cell(`what lowers ${heading}`, (sort) => !SCORED_APART.includes(sort.kind) && lowers(sort, sides), row[field].toFixed(3))),
    errorColumns().map(([kind, heading]) =>
      cell(heading, (sort) => sort.kind === kind && lowers(sort, [0, 1]))));
}
