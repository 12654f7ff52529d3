// Wires the page together. `mode` is what differs between events and records: see mode.js in their folders.

function start() {
  document.body.className = [mode.name, index.embedded && "embedded", index.scores && "compared"]
    .filter(Boolean).join(" ");
  drawTop();
  drawFilters();
  drawProgress();
  showView(location.hash.slice(1));
  relist();
  listen();
  mode.start?.();
}

function views() {
  return { notes: drawList, overview: drawOverview, ...mode.views };
}

function showView(wanted) {
  const name = Object.hasOwn(views(), wanted) ? wanted : "notes";
  for (const view of document.querySelectorAll(".view")) view.hidden = view.id !== `view-${name}`;
  for (const link of $("#views").children) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  // Only the view goes into the address, since the browser's history keeps it.
  if ((location.hash.slice(1) || "notes") !== name) location.hash = name;
  views()[name]();
}

function drawTop() {
  const notOk = index.rows.filter((row) => row.outcome !== "ok").length;
  const alarm = (selector, outcome, words) => h(selector, { onclick: () => showNotes({ outcome }) }, words);
  fill($("#title"), index.title);
  fill($("#views"), Object.keys(views()).map((name) => h("a", { href: `#${name}` }, name)));
  fill($("#alarms"),
    notOk > 0 && alarm("button.bad", NOT_OK, `${plural(notOk, mode.noteNoun)} not ok`),
    countRejected() > 0 && alarm("button.warn", WITH_REJECTED, plural(countRejected(), "rejected quote")));
  fill($("#save"), mode.saving);
  fill($("#advice"), mode.advice);
  fill($("#keys"), keys().map(([names, words]) =>
    [h("dt", null, names.map((name) => h("kbd", null, KEY_SIGNS[name] ?? name))), h("dd", null, words)]));
}

const KEY_SIGNS = { ArrowDown: "↓", ArrowUp: "↑", ArrowRight: "→", ArrowLeft: "←" };

/** Each is its keys, its description and its action. */
function keys() {
  const onNote = ([names, words, act]) =>
    [names, words, (key) => place.note != null && !$("#view-notes").hidden && act(key)];
  const within = [
    [["j", "ArrowDown"], `Next ${mode.factNoun}`, () => stepWithin(1)],
    [["k", "ArrowUp"], `Previous ${mode.factNoun}`, () => stepWithin(-1)],
  ];
  if (index.embedded) return within;
  return [
    ...[
      ...within,
      [["n", "ArrowRight"], `Next ${mode.noteNoun}`, () => stepNote(1)],
      [["p", "ArrowLeft"], `Previous ${mode.noteNoun}`, () => stepNote(-1)],
      ...mode.keys,
      [["f"], `Finish this ${mode.noteNoun} and go on, or reopen it`, toggleFinished],
      [["u"], "Undo", undo],
    ].map(onNote),
    [["s"], mode.saving, saveWork],
    [["/"], "Search", () => (showView("notes"), $("#search").select())],
    [["v"], "Next view", () => ($("#views [aria-current] + a") ?? $("#views a")).click()],
    [["?"], "These keys. Escape leaves a field", () => $("#help").showModal()],
  ];
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || $("#help").open) return;
  if (event.target.matches("input, select, textarea")) {
    const done = event.key === "Escape" || (event.key === "Enter" && event.target.matches("input"));
    if (done) event.target.blur();
    return;
  }
  const scrolls = event.key in KEY_SIGNS && (event.shiftKey || $("#view-notes").hidden);
  const found = !scrolls && keys().find(([names]) => names.includes(event.key));
  if (!found) return;
  event.preventDefault();
  found[2](event.key);
}

function listen() {
  addEventListener("keydown", onKey);
  addEventListener("hashchange", () => showView(location.hash.slice(1)));
  addEventListener("resize", drawList);
  addEventListener("beforeunload", (event) => work !== savedWork && event.preventDefault());
  $("#list").addEventListener("scroll", drawList);
  $("#message").addEventListener("click", () => say(""));
  $("#show-help").addEventListener("click", () => $("#help").showModal());
  $("#save").addEventListener("click", saveWork);
  $("#open").addEventListener("click", () => $("#file").click());
  $("#file").addEventListener("change", async ({ target }) => {
    if (target.files.length) await openWork(target.files[0]);
    target.value = "";
  });
}
