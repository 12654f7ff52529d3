// A record's statements beside the notes that they came from.

const [EVIDENCE_COLOUR, CONFLICT_COLOUR] = ["#0072b2", "#d55e00"];
const SUPPORT_WORDS = { none: "⚠ unsupported", quoted: "quoted", verified: "✓ verified", reworded: "reworded" };

function rowMatches({ section, leaf }) {
  const labels = leaf ? { support: leaf.support } : {};
  return kindMatches({ type: section, labels }) && confidenceMatches(leaf?.confidence);
}

function drawRecord(record) {
  const marks = Map.groupBy(record.rows.flatMap(evidenceMarks), (mark) => mark.note);
  const textless = record.outcome === "ok" && record.sources.every(({ text }) => text == null);
  const sources = record.sources.map(({ id, meta, text }) => h("section.source", null,
    id !== record.id && h("header", null, h("h3", null, id), metaLine(meta)),
    markedText(text, marks.get(id) ?? [], choose)));
  return { reading: [textless && noTextNotice(), sources], panel: summary(record) };
}

function evidenceMarks(row, owner) {
  const chosen = owner === place.chosen;
  const common = { owner, chosen, filled: chosen, faint: !chosen };
  const against = chosen ? (row.leaf?.conflicts ?? []).flatMap(({ evidence }) => evidence) : [];
  return [
    ...(row.leaf?.evidence ?? []).map((span) => ({ ...span, ...common, colour: EVIDENCE_COLOUR })),
    ...against.map((span) => ({ ...span, ...common, colour: CONFLICT_COLOUR, dashed: true, caption: "disagrees" })),
  ];
}

function summary({ rows, copied, outcome }) {
  const { ratings } = workOn(place.note);
  const shown = range(rows.length).filter((key) => key === place.chosen || rowMatches(rows[key]));
  const statements = shown.map((key, at) => {
    const [row, before] = [rows[key], rows[shown[at - 1]]];
    const newSection = row.section !== before?.section;
    const newField = newSection || row.field !== before.field;
    return [
      newSection && h("h3", null, spaced(row.section)),
      newField && row.field && row.field !== row.section && h("h4", null, spaced(row.field)),
      statement(row, key, ratings[key]),
    ];
  });
  return [
    copied.length > 0 && [h("h3", null, "Copied from the input"), metaLine(Object.fromEntries(copied))],
    statements,
    shown.length < rows.length
      && h("p.empty", null, `The filters hide ${plural(rows.length - shown.length, "row")} here.`),
    rows.length === 0 && h("p.empty", null, outcome === "ok" ? "The record is empty." : "No record was made."),
  ];
}

function statement({ value, leaf, item }, key, rating) {
  const chosen = key === place.chosen;
  const whole = noteAt(place.note).outcome === "ok";
  const properties = { "data-chosen": chosen, "data-support": leaf?.support, onclick: () => !chosen && choose(key) };
  return h("div.statement", properties,
    leaf && h("span.support", null, `${SUPPORT_WORDS[leaf.support]} ${leaf.confidence?.toFixed(2) ?? ""}`),
    leaf ? h("p.value", null, item && h("span.zero", null, `${item}. `), value) : h("p.zero", null, whole ? "Not stated" : "Not found in what was read"),
    leaf?.doubt && h("p.doubt", null, leaf.doubt),
    (leaf?.conflicts ?? []).map((other) =>
      h("p.doubt", null, "The notes also say ", h("q", null, String(other.value)))),
    chosen && leaf && evidenceLinks(leaf),
    chosen && !index.embedded ? ratingForm(rating) : ratingSummary(rating));
}

/** A statement can rest on passages that are far apart. */
function evidenceLinks({ evidence, conflicts = [] }) {
  const spans = [...evidence, ...conflicts.flatMap((other) => other.evidence)];
  return spans.length > 1 && h("ul.evidence", null, spans.map((span) =>
    h("li", { onclick: () => revealEvidence(span) }, h("button", null, h("q", null, span.text)))));
}

function revealEvidence({ note, start }) {
  const source = noteAt(place.note).sources.findIndex(({ id }) => id === note);
  reveal($("#reading"), document.querySelectorAll(".source")[source].querySelector(`[data-start="${start}"]`));
}
