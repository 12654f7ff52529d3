// A record's statements beside the notes that they came from. A row is one entry: see cells.js.

const [EVIDENCE_COLOUR, CONFLICT_COLOUR] = ["#0072b2", "#d55e00"];
/** The gravest first, since a row shows the gravest of its values. */
const SUPPORT_WORDS = {
  conflict: "⚠ conflict", none: "⚠ unsupported", quoted: "quoted", reworded: "reworded",
  verified: "✓ verified", reviewed: "✓ reviewed", input: "from the input",
};

function drawRecord(note) {
  const cells = cellsOf(note, answers());
  const textless = note.outcome === "ok" && sourcesOf(note).every(({ text }) => text == null);
  return {
    reading: [textless && noTextNotice(), markedNotes(sourcesOf(note), cells.flatMap(evidenceMarks))],
    panel: summary(note, cells),
  };
}

function evidenceMarks({ item: owner, leaf }) {
  const chosen = owner === place.chosen;
  const common = { owner, chosen, filled: chosen, faint: !chosen };
  const against = chosen ? (leaf?.conflicts ?? []).flatMap(({ evidence }) => evidence) : [];
  return [
    ...(leaf?.evidence ?? []).map((span) => ({ ...span, ...common, colour: EVIDENCE_COLOUR })),
    ...against.map((span) => ({ ...span, ...common, colour: CONFLICT_COLOUR, dashed: true, caption: "disagrees" })),
  ];
}

const entriesOf = (cells) => [...Map.groupBy(cells, ({ path }) => JSON.stringify(entryPath(path))).values()];
const isChosen = ({ item }) => item === place.chosen;

function summary(note, cells) {
  if (note.outcome !== "ok" && sourcesOf(note).every(({ text }) => text == null))
    return h("p.empty", null, "No record was made.");
  const all = entriesOf(cells).filter((own) => own.some((cell) => isChosen(cell) || isListed(cell)));
  const shown = all.filter((own) => own.some((cell) => isChosen(cell) || (isListed(cell) && cellMatches(cell))));
  const slots = Map.groupBy(shown, ([{ path }]) =>
    JSON.stringify(entryPath(path).filter((step) => !Number.isInteger(step))),
  );
  let section;
  const parts = [...slots].map(([slot, entries]) => {
    const path = JSON.parse(slot);
    const [top, field] = [fieldAt(path.slice(0, 1)), fieldAt(path)];
    const heading = top !== section && h("h3", null, (section = top).title);
    const own = path.slice(1).map((_, at) => fieldAt(path.slice(0, at + 2)).title).join(" › ");
    return [
      heading,
      own && own !== top.title && h("h4", { title: field.definition }, own),
      field.caution && h("p.caution", null, field.caution),
      entries.map((entry) => statement(entry, note)),
      field.list && !index.embedded && entries.some((entry) => entry.some((cell) => cell.leaf || cell.was))
        && button(".quiet.add", "+ Add", () => addItem(path), { "aria-label": `Add to ${field.title}` }),
    ];
  });
  return [parts, hiddenNotice(all.length - shown.length)];
}

function statement(cells, note) {
  const chosen = cells.find(isChosen);
  const first = cells.find(isListed) ?? cells[0];
  return h("div.statement", { "data-chosen": Boolean(chosen), onclick: () => !chosen && choose(first.item) },
    entryLine(cells, note),
    chosen && h("div.details", null,
      !index.embedded && valueEditor(chosen),
      evidenceLinks(chosen),
      !index.embedded && isRatable(chosen) && ratingForm(chosen.rating),
      isCounted(chosen.rating) && !isPutRight(chosen, note, corrected(note, answers()))
        && h("p.caution", null, "If you want gold or a letter from this record, correct what you counted.")));
}

/** While a value is being typed, only the line above its field is drawn anew. */
function redrawEntry() {
  const note = noteAt(place.note);
  const cells = entriesOf(cellsOf(note, answers())).find((own) => own.some(isChosen));
  $("[data-chosen] .entry-line").replaceWith(entryLine(cells, note));
}

function entryLine(cells, note) {
  const open = cells.some(isChosen);
  const supports = cells.filter(({ leaf }) => leaf).map(({ leaf }) => supportOf(leaf));
  const support = Object.keys(SUPPORT_WORDS).find((it) => supports.includes(it));
  const confidence = Math.min(...cells.map(({ leaf }) => leaf?.confidence ?? Infinity));
  const shown = cells.filter((cell) => isChosen(cell) || isListed(cell) || (open && !index.embedded));
  const lists = open && !index.embedded ? innerLists(cells) : [];
  return h("div.entry-line", { "data-support": support },
    support && h("span.support", null, SUPPORT_WORDS[support], confidence < Infinity && ` ${confidence.toFixed(2)}`),
    h("p.values", null, shown.map((cell) => valueCell(cell, note, open)),
      lists.map((list) => button(".quiet.add", `+ Another ${fieldAt(list).title.toLowerCase()}`, () => addItem(list)))),
    shown.map(remarks));
}

/** The lists within an item that have something in them. */
function innerLists(cells) {
  const lists = cells.filter(({ leaf }) => leaf).flatMap(({ path }) => path.flatMap((step, at) =>
    (Number.isInteger(step) && at >= entryPath(path).length ? [JSON.stringify(path.slice(0, at))] : [])));
  return [...new Set(lists)].map((list) => JSON.parse(list));
}

function valueCell(cell, note, open) {
  const { item, field, leaf, was } = cell;
  const inGroup = Boolean(groupListOf(cell));
  const isName = inGroup && namesItsEntry(cell);
  const blank = field.column ? "Not in the input" : note.outcome === "ok" ? "Not stated" : "Not found in what was read";
  const properties = {
    "data-item": item, "data-name": isName, "data-picked-cell": inGroup && isChosen(cell), title: field.definition,
    onclick: (event) => (event.stopPropagation(), isChosen(cell) ? revealChosen() : choose(item)),
  };
  const part = inGroup && !isName;
  const same = wordsOf(was) === wordsOf(leaf);
  const recode = isChosen(cell) && !index.embedded && ((coded) => correct(cell.path, vouched(coded)));
  const code = leaf && codeOf(leaf, field.vocabulary, recode);
  if (!leaf && !was)
    return h("span.cell.zero", properties, inGroup && (part || open) ? `+ ${field.title.toLowerCase()}` : blank);
  return h("span.cell", properties,
    part && h("small", null, field.title.toLowerCase()),
    was && !same && h("del", null, valueText(was)),
    leaf && h(same ? "span.value" : "ins.value", null, leaf.value == null ? quoted(valueText(leaf)) : valueText(leaf)),
    leaf?.words && (leaf.value == null ? h("small", null, " no value")
      : leaf.words !== valueText(leaf) && h("small", null, " from ", quoted(leaf.words))),
    code && [" ", code]);
}

function remarks(cell) {
  const { path, field, leaf, was, rating } = cell;
  const about = groupListOf(cell) && !namesItsEntry(cell) ? `${field.title}: ` : "";
  const prefer = (other) => isChosen(cell) && !index.embedded
    && button(".quiet", "Use that", () => correct(path, vouched(other)));
  const stale =
    leaf && was && wordsOf(leaf) !== wordsOf(was) && leaf.evidence.length > 0 && sameJson(leaf.evidence, was.evidence);
  return [
    leaf?.doubt && leaf.doubt !== index.reworded && h("p.doubt", null, about, leaf.doubt),
    (leaf?.conflicts ?? []).map((other) =>
      h("p.doubt", null, about, "The notes also say ", quoted(valueText(other)), prefer(other)),
    ),
    stale &&
      isChosen(cell) &&
      h("p.caution", null, "The evidence is that of the old value. Select other words if it no longer fits."),
    isRated(rating) && h("p.rated", { "data-in-form": isChosen(cell) }, about, ratingWords(rating)),
  ];
}

/** Each passage with the note that it is in. */
function evidenceLinks({ path, leaf }) {
  const link = (span, against) => {
    const { id, meta } = sourcesOf(noteAt(place.note)).find((source) => source.id === span.note);
    const where = [id !== noteAt(place.note).id && id, meta?.type, meta?.time].filter(Boolean).join(" · ");
    const without = () => correct(path, vouched(leaf, leaf.evidence.filter((other) => other !== span)));
    return h(
      "li",
      null,
      button("", [against && h("b.bad", null, "Against: "), quoted(span.text), h("small", null, where)], () =>
        revealSpan(span),
      ),
      !against && !index.embedded && button(".remove", "×", without, { "aria-label": "Remove this evidence" }),
    );
  };
  const lacking = !leaf?.evidence.length && leaf?.support !== "input" && !index.embedded;
  return h("ul.evidence", null,
    leaf?.evidence.map((span) => link(span, false)),
    leaf?.conflicts?.flatMap((other) => other.evidence).map((span) => link(span, true)),
    lacking && h("li.caution", null, `Select words in the notes to give this its ${leaf ? "" : "value and "}evidence.`));
}

function showRecordAnswer(key, given) {
  const path = pathOf(key);
  const cells = cellsOf(noteAt(place.note), answers()).filter((cell) => startsWith(cell.path, path));
  const titles = path.flatMap((step, at) => (Number.isInteger(step) ? [] : [fieldAt(path.slice(0, at + 1)).title]));
  const [name] = leavesOf(nodeAt(noteAt(place.note).record, entryPath(path)));
  const lines = (node, at) =>
    isLeaf(node)
      ? h(
          "p",
          null,
          at.length > path.length && h("small", null, `${fieldAt(at).title.toLowerCase()} `),
          valueText(node),
          node.concept && [" ", codeOf(node)],
        )
      : Object.entries(node ?? {}).map(([step, child]) =>
          lines(child, [...at, Array.isArray(node) ? Number(step) : step]),
        );
  const nothing = h("div.absent", null, name ? "Removed" : "Not added");
  return {
    title: [[...new Set(titles.slice(-2))].join(" › "), name && [" ", quoted(valueText(name))]],
    item: (cells.find(isListed) ?? cells[0]).item,
    content: isRatingKey(key) ? h("div.said", null, !isCounted(given) && h("p", null, "No error"), ratingWords(given))
      : valuesOf(given).length ? h("div.said", null, lines(given, path)) : nothing,
  };
}
