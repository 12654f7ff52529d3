// The list of notes. Only the rows in view exist, so its length costs nothing.

const ROW_HEIGHT = 50;
const PROGRESS_SIGNS = { finished: "✓", started: "…", disputed: "≠" };

function drawList() {
  const { scrollTop, clientHeight } = $("#list");
  const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - 5);
  const inView = place.listed.slice(first, first + Math.ceil(clientHeight / ROW_HEIGHT) + 10);
  $("#rows").style.height = `${place.listed.length * ROW_HEIGHT}px`;
  fill($("#rows"), inView.map((position, at) => listRow(position, (first + at) * ROW_HEIGHT)));
  const all = plural(index.rows.length, mode.noteNoun);
  fill($("#count"), place.listed.length === index.rows.length ? all : `${number(place.listed.length)} of ${all}`);
}

function listRow(position, top) {
  const row = index.rows[position];
  const progress = progressOf(position);
  const least = leastConfidence(row);
  const properties = {
    title: row.id,
    tabindex: -1,
    "aria-current": position === place.note,
    style: { top: `${top}px`, height: `${ROW_HEIGHT}px` },
    onclick: () => (showDrawer(false), openNote(position)),
  };
  return h("button.row", properties,
    h("span.id", null, row.id),
    h("span.state", { title: progress, "data-progress": progress }, PROGRESS_SIGNS[progress]),
    h("span.summary", null,
      row.outcome !== "ok" && h("b.bad", null, row.outcome),
      mode.summaryOf(row),
      row.rejected > 0 && h("span.warn", null, `${row.rejected} rejected`)),
    h("span.least", { title: "The lowest confidence" }, least < Infinity && least.toFixed(2)));
}

function revealInList() {
  const list = $("#list");
  const top = Math.max(0, place.listed.indexOf(place.note)) * ROW_HEIGHT;
  drawList();
  list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + ROW_HEIGHT - list.clientHeight));
  drawList();
}

function factCount(row) {
  return (row.outcome === "ok" || row.facts.length > 0) && h("span", null, plural(row.facts.length, mode.factNoun));
}

/** On a narrow screen, the list and the filters take the note's place while they are open. */
function showDrawer(open) {
  document.body.toggleAttribute("data-drawer", open);
  revealInList();
  afterLayout();
}
