// A reviewer's corrections of a record's values.

/** Puts a node at a path, as a correction of the entry that holds it. */
function correct(path, node, typed = null) {
  const entry = entryPath(path);
  const now = nodeAt(corrected(noteAt(place.note), answers()), entry);
  answer(valueKey(entry), withValue(now, path.slice(entry.length), node), typed);
}

/** The model's doubts and confidence were about its own value, so they go. */
const vouched = ({ value, unit, words, concept, evidence }, given = evidence) =>
  ({ value, unit, words, concept, evidence: given, support: "reviewed" });

const isNumeric = ({ type }) => ["number", "integer", "duration"].includes(type);
const QUANTITY = /^(?:([<>])(=?)\s*)?(-?\d+(?:\.\d+)?)(?:\s*(?:to|-|–)\s*(-?\d+(?:\.\d+)?))?\s*([\p{L}%°].*)?$/u;

/**
 * A leaf of what was typed, which has no code unless it says what was extracted.
 * A number that does not parse is kept as typed, and stops the record from being finished.
 */
function typedLeaf(field, words, evidence, was) {
  if (was?.value != null && wordsOf(was) === words.trim()) return vouched(was, evidence);
  if (field.type === "boolean") return vouched({ value: words === "yes" }, evidence);
  const [, sign, inclusive, first, second, unit = field.unit] = (isNumeric(field) && words.trim().match(QUANTITY)) || [];
  const isRange = Boolean(sign || second);
  const fits = first && !(sign && second) && (field.computed || !isRange) && (field.anyUnit || unit === field.unit);
  if (!fits) return vouched({ value: words }, evidence);
  const value = sign ? { [sign === "<" ? "high" : "low"]: Number(first), exclusive: !inclusive || undefined }
    : second ? { low: Number(first), high: Number(second) } : Number(first);
  return vouched({ value, unit: unit ?? undefined }, evidence);
}

/** What a value must be, if it is not. */
function demandOn({ type, unit, computed, minimum, maximum }, value) {
  if (type === "date") {
    const date = String(value).trim();
    const isDate = /^\d{4}(-\d\d){0,2}$/.test(date) && new Date(date).toJSON()?.startsWith(date);
    return !isDate && "a date, such as 2024-03-31, 2024-03 or 2024";
  }
  if (!isNumeric({ type })) return false;
  const ends = typeof value === "object" ? [value.low, value.high].filter((end) => end != null) : [value];
  if (!ends.every(type === "integer" ? Number.isInteger : Number.isFinite) || ends[0] > ends[1])
    return `a ${type === "integer" ? "whole " : ""}number${unit ? ` of ${unit}` : ""}, such as 12${computed ? ", 1 to 2 or <5" : ""}`;
  if (minimum != null && ends.some((end) => end < minimum)) return `at least ${minimum}`;
  return maximum != null && ends.some((end) => end > maximum) && `at most ${maximum}`;
}

function confirmChosen() {
  const { path, leaf } = chosenCell();
  if (leaf && leaf.support !== "input") correct(path, vouched(leaf));
}

/** Removing the name of a medicine removes the medicine. */
function toggleRemoved(path) {
  const note = noteAt(place.note);
  const cell = cellsOf(note, answers()).find((it) => sameJson(it.path, path));
  const target = groupListOf(cell) && namesItsEntry(cell) ? entryPath(path) : path;
  const [now, was] = [corrected(note, answers()), note.record].map((record) => nodeAt(record, target));
  if (cell.leaf) correct(target, null);
  else if (cell.was) correct(now ? path : target, now ? cell.was : was);
}

/** Chooses the first cell of a new item at the end of a list. A blank item that is there already serves. */
function addItem(list, leaf = null) {
  const itemsOf = () => Map.groupBy(
    cellsOf(noteAt(place.note), answers()).filter(({ path }) => startsWith(path, list)), ({ path }) => path[list.length]);
  const before = itemsOf();
  const at = [...before].find(([, cells]) => cells.every((cell) => !cell.leaf && !cell.was))?.[0] ?? before.size;
  const { key } = fieldAt(list);
  if (at === before.size && !leaf) correct([...list, at], null);
  if (leaf) correct(key ? [...list, at, key] : [...list, at], leaf);
  const cells = itemsOf().get(at);
  choose((cells.find(({ path }) => path[list.length + 1] === key) ?? cells[0]).item);
  if (!leaf) focusValue();
}

function focusValue() {
  const field = $("[aria-label=Value]");
  if (field?.matches("select")) return openDropdown(field);
  field?.focus();
  field?.setSelectionRange(field.value.length, field.value.length);
}

const choicesOf = (field) => (field.type === "boolean" ? { yes: "", no: "" } : field.labels);

function valueEditor(cell) {
  const { path, field, leaf, was } = cell;
  const evidence = (leaf ?? was)?.evidence ?? [];
  const set = (words, typed) =>
    correct(path, words || typed ? typedLeaf(field, words, evidence, was) : null, typed);
  const labels = Object.entries(choicesOf(field) ?? {}).map(([label, meaning]) => [label, spaced(label), meaning]);
  const oninput = ({ target }) => {
    set(target.value, cell.item);
    redrawEntry();
  };
  const whole = groupListOf(cell) && namesItsEntry(cell) ? " the row" : "";
  return h(
    "div.editor",
    null,
    labels.length
      ? dropdown("Value", [["", "–"], ...labels], leaf ? valueText(leaf) : "", (label) => set(label))
      : h(
          "textarea",
          { "aria-label": "Value", rows: 1, spellcheck: "false", placeholder: field.title, oninput },
          leaf && valueText(leaf),
        ),
    leaf &&
      !["reviewed", "input"].includes(leaf.support) &&
      button("", "Confirm", confirmChosen, { title: "It is right as it stands (a)" }),
    (leaf || was) &&
      button("", `${leaf ? "Remove" : "Restore"}${whole}`, () => toggleRemoved(path), { "data-key": "remove" }),
    leaf &&
      was &&
      !sameJson(leaf, was) &&
      button("", "Restore", () => correct(path, was), { title: "As it was extracted" }),
  );
}

function valueOffers(span) {
  const cell = chosenCell();
  if (!cell) return [];
  const { path, field, leaf, was } = cell;
  const words = span.text.replace(/\s+/g, " ");
  const take = (taken) => () => (correct(path, taken), reveal(chosenInPanel()));
  const others = (leaf?.evidence ?? []).filter(
    (it) => it.note !== span.note || it.end <= span.start || span.end <= it.start,
  );
  const labels = Object.keys(choicesOf(field) ?? {});
  const groups = [[field.title, [
    ...(leaf ? [["Add as evidence", take(vouched(leaf, [...others, span]))]] : []),
    ...(others.length ? [["Use as the only evidence", take(vouched(leaf, [span]))]] : []),
    ...labels.map((label) => [`Means: ${spaced(label)}`, take(typedLeaf(field, label, [span], was))]),
    ...(labels.length ? [] : [["Use as the value", take(typedLeaf(field, words, [span], was))]]),
  ]]];
  const list = entryPath(path).slice(0, -1);
  if (!Number.isInteger(entryPath(path).at(-1))) return groups;
  const first = fieldAt(list).fields?.[fieldAt(list).key] ?? fieldAt(list);
  if (choicesOf(first) || first.fields || (first.list && first !== fieldAt(list))) return groups;
  return [
    ...groups,
    [`More in ${fieldAt(list).title}`, [["New row", () => addItem(list, typedLeaf(first, words, [span]))]]],
  ];
}

function faultyValue(note, answers) {
  const record = corrected(note, answers);
  for (const cell of cellsOf(note, answers)) {
    const { item, path, field, leaf } = cell;
    const stated = valuesOf(leaf).length > 0;
    const demand = stated && leaf.support === "reviewed" && leaf.value != null && demandOn(field, leaf.value);
    if (demand) return { item, words: `${field.title} must be ${demand}.` };
    const entry = entryPath(path);
    const nameless =
      groupListOf(cell)?.keyed && namesItsEntry(cell) && !stated && valuesOf(nodeAt(record, entry)).length > 0;
    if (nameless && Object.hasOwn(answers, valueKey(entry)))
      return { item, words: `This row needs its ${field.title.toLowerCase()}.` };
  }
  return null;
}

/** Entries that say the same agree. Each value keeps the evidence of a reviewer, if one gave any. */
function combinedEntries(ours, theirs) {
  if (!sameValues(ours, theirs)) return undefined;
  const better = (a, b) => {
    if (!a || !b) return a ?? b ?? null;
    if (isLeaf(a)) return b.support === "reviewed" && (a.support !== "reviewed" || !a.evidence.length) ? b : a;
    return Object.keys(b).reduce(
      (node, step) => Object.assign(node, { [step]: better(a[step], b[step]) }),
      structuredClone(a),
    );
  };
  return better(ours, theirs);
}

/** Two reviewers have added the same item to a list if they gave it the same name. */
function alignAddedEntries(note, ours, theirs) {
  const added = (answers) => {
    const paths = Object.keys(answers).map((key) => entryPath(pathOf(key)))
      .filter((path) => Number.isInteger(path.at(-1)) && !nodeAt(note.record, path));
    return [...new Set(paths.map(valueKey))];
  };
  const listOf = (key) => pathOf(key).slice(0, -1);
  const nameOf = (answers, key) => {
    const entry = answers[key];
    return `${listOf(key)} ${valuesOf(entry?.[fieldAt(listOf(key)).key] ?? entry)}`.toLowerCase();
  };
  const [free, taken] = [new Set(added(ours)), new Set(added(ours))];
  const moved = new Map(added(theirs).map((key) => {
    let twin = [...free].find((own) => nameOf(ours, own) === nameOf(theirs, key));
    for (let at = nodeAt(note.record, listOf(key))?.length ?? 0; !twin; at += 1) {
      if (!taken.has(valueKey([...listOf(key), at]))) twin = valueKey([...listOf(key), at]);
    }
    free.delete(twin);
    taken.add(twin);
    return [key, pathOf(twin)];
  }));
  return (key) => {
    const [kind, ...path] = JSON.parse(key);
    const entry = moved.get(valueKey(entryPath(path)));
    return entry ? JSON.stringify([kind, ...entry, ...path.slice(entry.length)]) : key;
  };
}

function writeCorrections(note, answers) {
  const { guideline, meta, text, notes } = note;
  const corrections = correctedEntries(answers).map(([path, now]) => ({ path, was: nodeAt(note.record, path), now }));
  return { guideline, meta, text, notes, record: tidied(index.shape, corrected(note, answers)), corrections };
}

function readCorrections(note, saved) {
  const answers = Object.fromEntries(saved.corrections.map(({ path, now }) => [valueKey(path), now]));
  const textsOf = ({ text, notes = [] }) => [text, ...notes.map((it) => it.text)];
  const fits = sameJson(textsOf(note), textsOf(saved))
    && saved.corrections.every(({ path, was }) => fieldAt(path) && sameValues(was, nodeAt(note.record, path)))
    && sameValues(saved.record, tidied(index.shape, corrected(note, answers)));
  if (!fits) throw new Mismatch(`its record ${note.id} has other notes or statements than on this page.`);
  return answers;
}
