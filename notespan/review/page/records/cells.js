// A record's structure. A path is the names and list positions that lead to a node.
// A cell is a place for one value. An entry is what is corrected as a whole: the value of a plain field,
// or one item of a list, such as a medicine with its dose. Answers are keyed by "value" or "rating" and a path.

const valueKey = (path) => JSON.stringify(["value", ...path]);
const ratingKey = (path) => JSON.stringify(["rating", ...path]);
const isRatingKey = (key) => JSON.parse(key)[0] === "rating";
const pathOf = (key) => JSON.parse(key).slice(1);
const startsWith = (path, head) => head.every((step, at) => path[at] === step);

const sourcesOf = ({ id, text, notes }) => notes ?? [{ id, text }];
const isLeaf = (node) => typeof node?.support === "string";
const nodeAt = (node, path) => path.reduce((within, step) => within?.[step], node) ?? null;
const leavesOf = (node) => (isLeaf(node) ? [node] : Object.values(node ?? {}).flatMap(leavesOf));
const fieldAt = (path) =>
  path.reduce((field, step) => (Number.isInteger(step) ? field : field.fields[step]), index.shape);

function entryPath(path) {
  const at = path.findIndex(Number.isInteger);
  return at < 0 ? path : path.slice(0, at + 1);
}

/** A copy of the node with a value at the path. No item of a list moves, so each keeps its path. */
function withValue(node, [step, ...rest], value) {
  if (step === undefined) return value;
  const copy = Number.isInteger(step) ? [...(node ?? [])] : { ...node };
  copy[step] = withValue(copy[step], rest, value);
  return copy;
}

const correctedEntries = (answers) =>
  Object.keys(answers)
    .filter((key) => !isRatingKey(key))
    .map((key) => [pathOf(key), answers[key]]);

function corrected({ record }, answers) {
  return correctedEntries(answers).reduce((node, [path, entry]) => withValue(node, path, entry), record);
}

/**
 * In the guideline's order. A cell has its `leaf` as it is now, and `was` as it was extracted.
 * An empty list has one blank item, to be filled in or rated.
 */
function cellsOf(note, answers) {
  const rated = Object.keys(answers).filter(isRatingKey).map(pathOf);
  const within = (field, path, now, was) => {
    if (field.list && !Number.isInteger(path.at(-1))) {
      const lengths = rated.filter((it) => startsWith(it, path)).map((it) => it[path.length] + 1);
      const length = Math.max(1, now?.length ?? 0, was?.length ?? 0, ...lengths);
      return range(length).flatMap((at) => within(field, [...path, at], now?.[at], was?.[at]));
    }
    if (field.fields) {
      return Object.entries(field.fields).flatMap(([name, own]) =>
        within(own, [...path, name], now?.[name], was?.[name]),
      );
    }
    return [
      {
        item: JSON.stringify(path),
        path,
        field,
        leaf: now ?? null,
        was: was ?? null,
        rating: answers[ratingKey(path)],
      },
    ];
  };
  return within(index.shape, [], corrected(note, answers), note.record);
}

const chosenCell = () => cellsOf(noteAt(place.note), answers()).find(({ item }) => item === place.chosen);

/** The list whose item holds the cell, if its items are groups. */
function groupListOf({ path }) {
  const entry = entryPath(path);
  return entry.length < path.length ? fieldAt(entry) : null;
}

const namesItsEntry = (cell) =>
  cell.path.find((step, at) => at === entryPath(cell.path).length) === groupListOf(cell).key;

/** A medicine's blank fields show only while it is chosen. */
function isListed(cell) {
  if (cell.leaf || cell.was || isRated(cell.rating)) return true;
  return cell.path.every((step) => !Number.isInteger(step) || step === 0) && (!groupListOf(cell) || namesItsEntry(cell));
}

const supportOf = (leaf) =>
  leaf.conflicts?.length ? "conflict" : leaf.doubt === index.reworded ? "reworded" : leaf.support;

/** What the reviewer has touched stays in sight, though it may no longer pass the filters. */
function cellMatches({ path, leaf, was }) {
  if (place.whole || !sameJson(leaf, was)) return true;
  return kindMatches({ type: index.shape.fields[path[0]].title, labels: was ? { support: supportOf(was) } : {} })
    && confidenceMatches(was?.confidence);
}

function shownCells() {
  return cellsOf(noteAt(place.note), answers()).filter((cell) =>
    isListed(cell) ? cellMatches(cell) : cell.item === place.chosen,
  );
}

/** Without blank values, blank items or holes, and with every field. */
function tidied(field, node, isItem = false) {
  if (field.list && !isItem)
    return Array.from(node ?? [], (it) => tidied(field, it, true)).filter((it) => leavesOf(it).length);
  if (field.fields)
    return Object.fromEntries(Object.entries(field.fields).map(([name, own]) => [name, tidied(own, node?.[name])]));
  if (!wordsOf(node)) return null;
  return node.support === "reviewed" && typeof node.value === "string" ? { ...node, value: node.value.trim() } : node;
}

const wordsOf = (leaf) => (leaf ? valueText(leaf).trim() : "");

/** What a node says, apart from its evidence and from how it was made. */
function valuesOf(node, path = []) {
  if (isLeaf(node)) return wordsOf(node) ? [`${path} ${wordsOf(node)} ${node.concept?.code ?? ""}`] : [];
  return Object.entries(node ?? {}).flatMap(([step, child]) => valuesOf(child, [...path, step])).sort();
}

const sameValues = (a, b) => sameJson(valuesOf(a), valuesOf(b));
