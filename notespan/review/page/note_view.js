// The open note: its heading, what went wrong with it, and moving between notes and within one.

/** `whole` is set once the reader has asked for what the filters hide in this note. */
const place = { listed: [], note: null, chosen: null, whole: false };

function openNote(position) {
  Object.assign(place, { note: position, chosen: null, whole: false });
  // A note that went by on the way to another has not been read.
  if (!work.has(position)) seen.delete(position);
  place.chosen = position == null ? null : (mode.firstStop?.() ?? mode.stops()[0] ?? null);
  closePicker();
  say("");
  drawNote(true);
  showFirstDispute();
  revealInList();
}

/** A note that is newly opened shows from its top, or from what the reader is looking for. */
function drawNote(fresh = false) {
  if (place.note == null) {
    fill($("#note-head"), drawerButton());
    fill($("#panel"));
    fill($("#reading"), h("p.empty", null, `No ${mode.noteNoun} passes these filters.`));
    return;
  }
  const note = noteAt(place.note);
  const { reading, panel } = mode.draw(note);
  drawNoteHead();
  fill($("#reading"), outcomeNotice(note, index.rows[place.note].outcome), rejectedNotice(note), reading);
  fill($("#panel"), disputePanel(), panel);
  mode.layOut?.();
  if (fresh) {
    $("#reading").scrollTop = $("#panel").scrollTop = 0;
    if (mode.opensAtChosen || filtersFacts() || filter.error) revealChosen();
    if (filter.search.trim()) reveal($("#reading [data-hit]"));
  }
  drawOffers();
  spreadCaptions();
  noticeWhatShows();
}

function afterLayout() {
  mode.layOut?.();
  spreadCaptions();
  noticeWhatShows();
}

const drawerButton = () => button(".drawer", "☰", () => showDrawer(true), { "aria-label": "List and filters" });

function drawNoteHead() {
  const note = noteAt(place.note);
  const { reviewers } = workOn(place.note);
  const finished = progressOf(place.note) === "finished";
  const step = (sign, by, words) =>
    button(".step", sign, () => stepNote(by), {
      "aria-label": `${words} ${mode.noteNoun}`,
      "data-key": words,
      "data-repeats": true,
      disabled: neighbour(by) == null,
    });
  fill($("#note-head"),
    !index.embedded && drawerButton(),
    h("div", null, h("h2", { title: note.id }, note.id), metaLine(note.meta),
      reviewers.some(Boolean) && h("p.meta", null, `Reviewed by ${byline(reviewers)}`)),
    !index.embedded && [
      step("‹", -1, "Previous"), step("›", 1, "Next"),
      button(".finish", finished ? "✓ Finished" : `Finish ${mode.noteNoun}`, toggleFinished,
        { "data-key": "finish", "aria-pressed": String(finished), title: finished ? "Reopen (f)" : mode.finishing }),
    ]);
}

function metaLine(meta) {
  const parts = Object.entries(meta ?? {}).map(([name, value]) => `${name}: ${value}`);
  return parts.length > 0 && h("p.meta", null, parts.join(" · "));
}

function outcomeNotice(note, outcome) {
  if (outcome === "ok") return null;
  const heading = {
    partial: "Only part of this note was processed.",
    missing: "This note has no result.",
    refused: "The model refused this note.",
    filtered: "The provider's content filter stopped this note.",
    failed: "This note failed.",
  }[outcome];
  return h("div.notice.bad", null, h("b", null, heading), " ", note.reason);
}

function rejectedNotice({ rejected = [] }) {
  return rejected.length > 0 && h("div.notice.warn", null,
    h("b", null, `${plural(rejected.length, "quote")} from the model rejected`),
    h("ul", null, rejected.map(({ quote, field, reason }) =>
      h("li", null, quoted(quote), ` as ${field}: ${reason}`))));
}

function noTextNotice() {
  return h("p.notice", null, "These results were written with --no-text, so only the quoted words show.");
}

function hiddenNotice(count) {
  const show = () => ((place.whole = true), drawNote());
  return (
    count > 0 &&
    h("p.empty", null, `The filters hide ${plural(count, mode.factNoun)} here.`, button(".quiet", "Show", show))
  );
}

function choose(item) {
  if (picked.among) closePicker();
  place.chosen = item;
  drawNote();
  revealChosen();
}

/** The words that were clicked stay under the pointer. */
function chooseFromText(item, owners = [item]) {
  if (picked.among) return pickOwner(owners);
  place.chosen = item;
  drawNote();
  reveal(chosenInPanel());
}

const chosenInPanel = () => $("#panel [data-chosen]");

function revealChosen() {
  const lead = mode.leadingSpan?.();
  if (lead) revealSpan(lead);
  else reveal($("#reading [data-chosen]"));
  reveal(chosenInPanel());
  noticeWhatShows();
}

function stepWithin(step) {
  const stops = mode.stops();
  const next = stops[stops.indexOf(place.chosen) + step];
  if (next != null) choose(next);
}

/** The open note may have left the list, as after an undo. */
function neighbour(step) {
  const at = place.listed.indexOf(place.note);
  if (at >= 0) return place.listed[at + step];
  return step > 0
    ? place.listed.find((other) => other > place.note)
    : place.listed.findLast((other) => other < place.note);
}

function stepNote(step) {
  if (neighbour(step) != null) openNote(neighbour(step));
}
