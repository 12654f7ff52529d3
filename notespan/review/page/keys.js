// The keyboard. A key never changes anything that the reviewer is not looking at.

const KEY_SIGNS = { ArrowDown: "↓", ArrowUp: "↑", ArrowRight: "→", ArrowLeft: "←" };
const PROSE_PAUSE = 1000;

/** Each is its keys, its description and its action. Only one marked `repeats` acts again while it is held. */
function keys() {
  const onNote = ([names, words, act, repeats]) =>
    [names, words, (key) => place.note != null && $("#note").offsetParent && act(key), repeats];
  const within = [
    [["j", "ArrowDown"], `Next ${mode.factNoun}`, () => stepWithin(1), "repeats"],
    [["k", "ArrowUp"], `Previous ${mode.factNoun}`, () => stepWithin(-1), "repeats"],
  ];
  if (index.embedded) return within;
  return [
    ...[
      ...within,
      [["n", "ArrowRight"], `Next ${mode.noteNoun}`, () => stepNote(1), "repeats"],
      [["p", "ArrowLeft"], `Previous ${mode.noteNoun}`, () => stepNote(-1), "repeats"],
      ...mode.keys,
      ...(mode.offers ? [[["w"], "Pick words of the note by typing them", () => openPicker()]] : []),
      [["d"], "Go to the first disagreement", () => $(".dispute button")?.focus()],
      [["f"], `Finish this ${mode.noteNoun} and go on, or reopen it`, toggleFinished],
    ].map(onNote),
    [["u"], "Undo", undo],
    [["U"], "Redo", redo],
    [["s"], "Save", saveWork],
    [["/"], "Search", () => (showView("notes"), showDrawer(!$("#search").offsetParent), $("#search").select())],
    [["v"], "Next view", () => ($("#views [aria-current] + a") ?? $("#views a")).click()],
    [["?"], "These keys. Escape leaves a field", showKeys],
  ];
}

function showKeys() {
  const rows = keys().map(([names, words]) =>
    [h("dt", null, names.map((name) => h("kbd", null, KEY_SIGNS[name] ?? name))), h("dd", null, words)]);
  ask("Keys", h("dl.keys", null, rows), h("footer", null, h("button", null, "Close")));
}

/** For a key that changes what is chosen. If that is off screen, the key only brings it back. */
function onChosen(act) {
  return (key) => {
    if (place.chosen == null) return;
    if (inSight(chosenInPanel(), 0.7)) return act(key);
    revealChosen();
    say(`The chosen ${mode.factNoun} was off screen, so nothing was changed. Here it is.`);
  };
}

/** Opens a dropdown, in which the arrows and Enter then choose. */
function openDropdown(element) {
  element?.focus();
  element?.showPicker?.();
}

let proseAt = -Infinity;

function onKey(event) {
  const { key, target } = event;
  if ($("#dialog").open || event.isComposing) return;
  if ((event.ctrlKey || event.metaKey) && key === "s" && !index.embedded) return (event.preventDefault(), saveWork());
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.repeat && key === "Enter" && target.matches("button")) return event.preventDefault();
  // Enter leaves no field, or the words that follow it would be taken for keys.
  if (target.matches("input, textarea") || target.closest("[data-no-shortcuts]")) {
    if (key === "Escape") leaveField(event);
    return;
  }
  if (target.matches("select")) {
    if (CSS.supports("selector(:open)") && target.matches(":open")) return;
    if (["Tab", "Shift", "Enter", " "].includes(key)) return;
    // A closed dropdown would take a letter or an arrow for another choice, and show no list.
    event.preventDefault();
    target.blur();
  }
  if (key === "Escape") return leaveField(event);
  if (key in KEY_SIGNS && (event.shiftKey || $("#view-notes").hidden)) return;
  const [, , act, repeats] = keys().find(([names]) => names.includes(key)) ?? [];
  const isProse = key.length === 1 && (performance.now() - proseAt < PROSE_PAUSE || (!act && /\p{L}/u.test(key)));
  if (isProse) {
    proseAt = performance.now();
    event.preventDefault();
    return say("You are typing outside any field, so the keys are off until you pause. ? lists them.");
  }
  if (!act) return;
  event.preventDefault();
  if (repeats || !event.repeat) act(key);
}

function leaveField(event) {
  event.preventDefault();
  event.target.blur();
  closePicker();
  drawNote();
}
