// Wires the page together. A page has one `mode`, defined in the mode.js of its own folder. It gives:
//
//   name, noteNoun, factNoun, typeNoun, finishing    words; `name` is also the folder's and the body's class
//   views, keys                    further views by name, and further keys as in keys.js
//   texts(note)                    its texts, each {id, text, meta}
//   searchable(note)               the strings that a search looks in
//   summaryOf(row)                 the second line of its row in the list
//   draw(note)                     {reading, panel}. The panel has `data-chosen` on the element of `place.chosen`.
//   stops()                        what `place.chosen` steps through
//   toSee(note)                    each `data-item` that must have been on screen before it is finished
//   flaw(note, answers)            {item, words} if the answers cannot be final
//   implied(note, key, other)      what finishing says of a key with no answer. `other` is another reviewer's.
//   showAnswer(key, answer)        {title, item, content}, for one side of a disagreement
//   write(note, own)               the mode's fields of a note in the saved file
//   read(note, saved)              the answers that those fields hold. It may throw a `Mismatch`.
//
// and, where it needs them:
//
//   offers(span)                   what can be done with picked words: see picker.js
//   align, combine                 see disputes.js
//   header(), readOther(content)   further fields of the saved file; the notes of a file that is not JSON
//   alarms()                       counts for the top bar, each [count, noun, filter]
//   searchesWithin                 a search stays in the open note, so `searchable` is not needed
//   layOut()                       draws what depends on where the text's lines break
//   saysAll(note, saved)           false if a saved note leaves out what is now to be reviewed, so is not finished
//   firstStop(), leadingSpan(), opensAtChosen, start()

function start() {
  document.body.className = [mode.name, index.embedded && "embedded", index.scores && "compared", index.hasLinks && "linked"]
    .filter(Boolean).join(" ");
  $("main").append(
    ...Object.keys(mode.views).map((name) => h("section.view.sheet", { id: `view-${name}`, hidden: true })),
  );
  fill($("#title"), index.title);
  fill($("#views"), Object.keys(views()).map((name) => h("a", { href: `#${name}` }, name)));
  fill($("#cautions"), (index.cautions ?? []).map((words) => h("p.notice.warn", null, words,
    button(".quiet", "×", (event) => event.target.parentNode.remove(), { "aria-label": "Dismiss" }))));
  drawFilters();
  drawProgress();
  showView(location.hash.slice(1));
  relist();
  listen();
  mode.start?.();
}

function views() {
  return { notes: () => (revealInList(), afterLayout()), ...mode.views };
}

function showView(wanted) {
  const name = Object.hasOwn(views(), wanted) ? wanted : "notes";
  for (const view of document.querySelectorAll(".view")) view.hidden = view.id !== `view-${name}`;
  for (const link of $("#views").children) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  // Only the view goes into the address, since the browser's history keeps it.
  if ((location.hash.slice(1) || "notes") !== name) location.hash = name;
  views()[name]();
}

function drawAlarms() {
  const notOk = index.rows.filter((row) => row.outcome !== "ok").length;
  const disputes = [...work.values()].flatMap(openDisputes).length;
  const warnings = [
    [countRejected(), "rejected quote", { outcome: WITH_REJECTED }],
    ...(mode.alarms?.() ?? []),
    [disputes, "disagreement", { progress: "disputed" }],
  ];
  fill($("#alarms"),
    notOk > 0 && button(".bad", `${plural(notOk, mode.noteNoun)} not ok`, () => showNotes({ outcome: NOT_OK })),
    warnings.map(([count, noun, only]) => count > 0 && button(".warn", plural(count, noun), () => showNotes(only))));
}

function listen() {
  addEventListener("keydown", onKey);
  addEventListener("click", dropSecondClick, true);
  // A clicked button would keep the focus, and a Space that is meant to scroll would press it again.
  addEventListener("click", ({ detail, target }) => detail > 0 && target.closest("button")?.blur(), true);
  addEventListener("hashchange", () => showView(location.hash.slice(1)));
  addEventListener("resize", () => (drawList(), afterLayout()));
  addEventListener("beforeprint", () => drawNote());
  addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());
  $("#list").addEventListener("scroll", drawList);
  for (const pane of [$("#reading"), $("#panel")]) pane.addEventListener("scroll", noticeWhatShows);
  $("#reading").addEventListener("scroll", ({ target }) => target.matches(".table") && mode.layOut?.(), true);
  $("#message").addEventListener("click", () => say(""), true);
  const actions = {
    undo, redo, save: saveWork, reviewer: askName, open: () => $("#file").click(), "show-help": showKeys,
  };
  for (const [id, act] of Object.entries(actions)) $(`#${id}`).addEventListener("click", () => act());
  $("#file").addEventListener("change", async ({ target }) => {
    await openFiles([...target.files]);
    target.value = "";
  });
  if (mode.offers && !index.embedded) watchPicker();
}

/** A click redraws the page, so the second of a double click would land on something that nobody has read. */
function dropSecondClick(event) {
  if (event.detail < 2 || event.target.closest("[data-repeats], #reading, input, textarea, select")) return;
  event.preventDefault();
  event.stopPropagation();
}
