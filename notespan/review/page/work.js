// The reviewer's work. It lives only in this tab's memory until it is saved as a file.

/** By a note's position: {finished, ...}, in the shape that `mode.freshWork` gives. */
let work = new Map();
let savedWork = work;
const undoable = [];
const UNDO_DEPTH = 200;

function workOn(position) {
  return work.get(position) ?? mode.freshWork(noteAt(position));
}

function progressOf(position) {
  return work.has(position) ? (work.get(position).finished ? "finished" : "started") : null;
}

/** Applies a change to a copy of the open note's work, so that undoing is going back to the original. */
function remember(change) {
  const copy = structuredClone(workOn(place.note));
  change(copy);
  keepForUndo();
  work = new Map(work).set(place.note, copy);
}

function edit(change) {
  remember(change);
  say("");
  drawWork();
}

function keepForUndo() {
  if (undoable.push({ work, note: place.note, chosen: place.chosen }) > UNDO_DEPTH) undoable.shift();
}

function undo() {
  const before = undoable.pop();
  if (!before) return;
  ({ work, note: place.note, chosen: place.chosen } = before);
  drawWork();
  revealInList();
}

function toggleFinished() {
  if (progressOf(place.note) === "finished") return edit((own) => (own.finished = false));
  if (!mode.mayFinish(noteAt(place.note))) return;
  edit((own) => {
    own.finished = true;
    mode.finish?.(own);
  });
  stepNote(1);
}

function drawWork() {
  drawNote();
  drawList();
  drawProgress();
}

function countStarted() {
  return [...work.values()].filter((own) => !own.finished).length;
}

function drawProgress() {
  const started = countStarted();
  const words = `${number(work.size - started)} finished${started ? `, ${number(started)} started` : ""}`;
  fill($("#progress"), work.size > 0 && words);
  $("#save").disabled = work.size === 0;
  $("#save").toggleAttribute("data-unsaved", work !== savedWork);
}

function saveWork() {
  const saved = [...work].filter(([, own]) => own.finished || mode.savesStarted).sort(([a], [b]) => a - b);
  if (saved.length) mode.save(saved);
  if (saved.length === work.size) savedWork = work;
  drawProgress();
  const started = countStarted();
  if (started) say(`${plural(started, mode.noteNoun)} started and not finished. ${mode.unfinished}`);
}

async function openWork(file) {
  let opened;
  try {
    opened = mode.read(await file.text());
  } catch (error) {
    const unknown = "it is not a file that this page saved.";
    return say(`${file.name} was not opened: ${error instanceof Mismatch ? error.message : unknown}`);
  }
  const clashes = [...opened.keys()].filter((position) => work.has(position)).length;
  if (clashes && !confirm(`Replace your work on ${plural(clashes, mode.noteNoun)} with that in ${file.name}?`)) return;
  keepForUndo();
  const alone = work.size === 0;
  work = new Map([...work, ...opened]);
  if (alone) savedWork = work;
  relist();
  drawProgress();
}

/** A saved file belongs to other results than this page's. */
class Mismatch extends Error {}

let positionsById;

function positionOf(id) {
  positionsById ??= new Map(index.rows.map((row, position) => [row.id, position]));
  if (!positionsById.has(id)) throw new Mismatch(`it has ${id}, and this page does not.`);
  return positionsById.get(id);
}
