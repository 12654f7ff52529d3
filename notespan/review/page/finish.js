// Finishing a note. It vouches for all that the note holds, so all of that must have been on screen.

/** By a note's position, each `data-item` that has been. */
const seen = new Map();
const seenHere = () => seen.get(place.note) ?? seen.set(place.note, new Set()).get(place.note);

/** In milliseconds. Longer than a double click, and than the wait before a held key repeats. */
const FINISH_PAUSE = 600;
let finishAskedAt = -Infinity;

/** There is none for what a filter hides. */
const itemElement = (item) => $(`[data-item="${CSS.escape(item)}"]`);

function noticeWhatShows() {
  const items = seenHere();
  for (const element of document.querySelectorAll("[data-item]")) {
    if (!items.has(element.dataset.item) && inSight(element)) items.add(element.dataset.item);
  }
}

function toggleFinished() {
  // A touch screen does not count taps, and a remote desktop sends a held key as many presses.
  const hasty = performance.now() - finishAskedAt < FINISH_PAUSE;
  finishAskedAt = performance.now();
  if (hasty) return say("That came too soon after the last press to be meant, so it did nothing.");
  const note = noteAt(place.note);
  if (progressOf(place.note) === "finished") {
    for (const item of mode.toSee(note)) seenHere().add(String(item));
    return edit((own) => (own.finished = false));
  }
  if (!mayFinish(note)) return;
  edit((own) => (own.finished = true));
  if (neighbour(1) != null) return stepNote(1);
  const left = place.listed.filter((position) => progressOf(position) !== "finished").length;
  say(
    "That was the last in the list. ",
    left ? `Still not finished: ${plural(left, mode.noteNoun)}.` : "Now save your work.",
  );
}

/** If it may not be, shows why. */
function mayFinish(note) {
  const refuse = (words) => (say(words), false);
  const own = workOn(place.note);
  if (openDisputes(own).length) {
    showFirstDispute();
    return refuse("Settle the disagreements first.");
  }
  const whole = index.rows[place.note].outcome === "ok";
  if (!whole && mode.texts(note).every(({ text }) => text == null)) {
    return refuse(`This ${mode.noteNoun} was not processed and its text is not here, so it cannot be finished.`);
  }
  const flaw = mode.flaw(note, own.answers);
  if (flaw) {
    choose(flaw.item);
    return refuse(flaw.words);
  }
  noticeWhatShows();
  const unseen = mode.toSee(note).map(String).filter((item) => !seenHere().has(item) || !itemElement(item));
  if (unseen.length) {
    showUnseen(unseen[0]);
    return refuse(`Not finished yet: part of this ${mode.noteNoun} had not been on screen. Read on, then finish.`);
  }
  return whole || confirm(`This ${mode.noteNoun} was not fully processed. Have you added all that it lacks?`);
}

/** The text is turned a page at a time, so that none of it is passed over. */
function showUnseen(item) {
  place.whole = true;
  drawNote();
  const element = itemElement(item);
  const pane = element.closest("#reading, #panel");
  const distance = element.getBoundingClientRect().top - pane.getBoundingClientRect().top - 30;
  if (!inSight(element)) pane.scrollTop += pane.id === "reading" ? Math.min(distance, 0.9 * pane.clientHeight) : distance;
  noticeWhatShows();
}
