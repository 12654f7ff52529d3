// The open note: its heading, what went wrong with it, and moving between notes and within one.

const place = { listed: [], note: null, chosen: null };

function relist() {
  place.listed = listedNotes();
  $("#clear").hidden = Object.keys(NO_FILTER).every((key) => !filter[key]);
  openNote(place.listed[0] ?? null);
}

function openNote(position) {
  place.note = position;
  place.chosen = position == null ? null : (mode.stops()[0] ?? null);
  $("#reading").scrollTop = $("#panel").scrollTop = 0;
  say("");
  drawNote();
  revealInList();
  if (filter.search.trim()) reveal($("#reading"), $("#reading [data-hit]"));
  else if (filtersFacts() || filter.error) revealChosen();
}

function drawNote() {
  $("#picker").hidden = true;
  if (place.note == null) {
    fill($("#note-head"));
    fill($("#panel"));
    fill($("#reading"), h("p.empty", null, "No note passes these filters."));
    return;
  }
  const note = noteAt(place.note);
  const finished = progressOf(place.note) === "finished";
  fill($("#note-head"),
    h("div", null, h("h2", null, note.id), metaLine(note.meta)),
    !index.embedded && h("button.finish",
      { "data-key": "finish", "aria-pressed": String(finished), title: mode.finishing, onclick: toggleFinished },
      finished ? "✓ Finished" : `Finish ${mode.noteNoun}`));
  const { reading, panel } = mode.draw(note);
  fill($("#reading"), outcomeNotice(note, index.rows[place.note].outcome), rejectedNotice(note), reading);
  fill($("#panel"), panel);
  spreadCaptions();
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

function rejectedNotice({ rejected }) {
  return rejected.length > 0 && h("div.notice.warn", null,
    h("b", null, `${plural(rejected.length, "quote")} from the model rejected`),
    h("ul", null, rejected.map(({ quote, field, reason }) =>
      h("li", null, h("q", null, quote), ` as ${field}: ${reason}`))));
}

function noTextNotice() {
  return h("p.notice", null, "These results were written with --no-text, so only the quoted words show.");
}

function choose(item) {
  place.chosen = item;
  drawNote();
  revealChosen();
}

function revealChosen() {
  for (const pane of [$("#reading"), $("#panel")]) reveal(pane, pane.querySelector("[data-chosen]"));
}

/** Not `scrollIntoView`, which would scroll a notebook's page as well. */
function reveal(pane, element) {
  const [box, view] = [element?.getBoundingClientRect(), pane.getBoundingClientRect()];
  if (!box || (box.top >= view.top + 12 && box.bottom <= view.bottom)) return;
  pane.scrollTop += box.top - view.top - Math.max(20, (view.height - box.height) / 3);
}

function stepWithin(step) {
  const stops = mode.stops();
  const next = stops[stops.indexOf(place.chosen) + step];
  if (next != null) choose(next);
}

function stepNote(step) {
  const next = place.listed[place.listed.indexOf(place.note) + step];
  if (next != null) openNote(next);
}
