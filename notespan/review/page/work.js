// The reviewer's work, and undoing it. It lives only in this tab's memory until it is saved as a file.

/**
 * By a note's position. `answers` has what was decided, under keys that the mode chooses.
 * `reviewers` names those who decided, where "" is whoever uses this tab. `changed` is a time.
 * Work that was opened, and has not been touched since, has the name of its `file`.
 * Nothing in it is changed in place, so undoing is going back to an earlier map.
 */
let work = new Map();
const NO_WORK = { finished: false, reviewers: [], changed: null, answers: {}, disputes: [] };

const [undoable, redoable] = [[], []];
const UNDO_DEPTH = 500;

const workOn = (position) => work.get(position) ?? NO_WORK;
const answers = () => workOn(place.note).answers;

function progressOf(position) {
  const own = work.get(position);
  return !own ? "untouched" : openDisputes(own).length ? "disputed" : own.finished ? "finished" : "started";
}

/**
 * Applies a change to a copy of the open note's work. A change that is `typed` names its field:
 * all that is typed there is one step to undo, and the note is not drawn anew, which would lose the caret.
 */
function edit(change, typed = null) {
  const own = structuredClone(workOn(place.note));
  change(own);
  own.finished &&= openDisputes(own).length > 0 || !mode.flaw(noteAt(place.note), own.answers);
  own.reviewers = [...new Set([...own.reviewers, ""])];
  own.changed = new Date().toISOString();
  delete own.file;
  const last = undoable.at(-1);
  if (!typed || typed !== last?.typed || place.note !== last.note || redoable.length) keepForUndo(typed);
  work = new Map(work).set(place.note, own);
  say("");
  if (typed) drawNoteHead();
  else drawNote();
  drawList();
  drawProgress();
}

function answer(key, value, typed = null) {
  edit((own) => (own.answers[key] = value), typed);
}

function keepForUndo(typed = null) {
  redoable.length = 0;
  if (undoable.push({ work, note: place.note, chosen: place.chosen, typed }) > UNDO_DEPTH) undoable.shift();
}

const undo = () => travel(undoable, redoable);
const redo = () => travel(redoable, undoable);

/** Goes to where the step was made, so that what changes is seen. */
function travel(from, to) {
  const step = from.pop();
  if (!step) return;
  to.push({ ...step, work, typed: null });
  work = step.work;
  showView("notes");
  place.listed = listedNotes();
  if (step.note !== place.note) openNote(step.note);
  if (step.note != null) choose(step.chosen);
  say("");
  revealInList();
  drawProgress();
}

function countProgress(progress) {
  return [...work.keys()].filter((position) => progressOf(position) === progress).length;
}

function drawProgress() {
  const started = countProgress("started");
  const finished = `${number(countProgress("finished"))} of ${number(index.rows.length)} finished`;
  fill($("#progress"), finished, started > 0 && `, ${number(started)} started`);
  fill($("#reviewer"), reviewer).hidden = !reviewer;
  $("#undo").disabled = undoable.length === 0;
  $("#redo").disabled = redoable.length === 0;
  $("#save").disabled = work.size === 0;
  $("#save").toggleAttribute("data-unsaved", isUnsaved());
  drawAlarms();
}
