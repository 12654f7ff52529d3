// Picking words of a note, with the pointer or by typing them, and the bar that offers what to do with them.
// `mode.offers(span)` gives groups, each [name, choices], and a choice is [words, action, colour].

/**
 * `span` is what an offer takes. Where that is widened to whole words, `exact` is what was asked for.
 * `among` is set while only certain spans can be picked, each of which has the `owner` of a mark.
 */
const picked = { span: null, exact: null, found: [], at: 0, among: null };

/** The bar waits for the end of a drag, since it could open under the pointer. */
function watchPicker() {
  let dragging = false;
  $("#reading").addEventListener("pointerdown", () => (dragging = true));
  for (const end of ["pointerup", "pointercancel"]) {
    addEventListener(end, () => {
      if (dragging) pickSelection(true);
      dragging = false;
    });
  }
  document.addEventListener("selectionchange", () => dragging || pickSelection(false));
  // Pressing a button would otherwise drop the selection before the click arrives.
  $("#picker").addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());
  $("#close-picker").addEventListener("click", () => (closePicker(), drawNote()));
  $("#words").addEventListener("input", findWords);
  $("#picker").addEventListener("keydown", onPickerKey);
}

function openPicker(among = null) {
  closePicker();
  picked.among = among;
  $("#picker").hidden = $("#words").hidden = false;
  $("#words").placeholder = among ? "Click the other end, or type its words" : "Type words of the note";
  findWords();
  $("#words").focus();
}

function closePicker() {
  if ($("#picker").hidden) return;
  Object.assign(picked, { span: null, exact: null, found: [], among: null });
  if ($("#picker").contains(document.activeElement)) document.activeElement.blur();
  getSelection().removeAllRanges();
  $("#words").value = "";
  $("#picker").hidden = true;
}

function pickSelection(byPointer) {
  const span = place.note != null && selectedSpan();
  if (span) {
    pick(span);
    Object.assign(picked, { found: [], among: null });
    [$("#picker").hidden, $("#words").hidden] = [false, true];
    drawOffers();
  } else if (byPointer && $("#words").hidden) closePicker();
}

/** What is selected in the first text that the selection touches, less any space around it. */
function selectedSpan() {
  const selection = getSelection();
  const element = !selection.isCollapsed
    && [...document.querySelectorAll(".text")].find((it) => selection.containsNode(it, true));
  const characters = element && charactersOf(element.dataset.note);
  if (!characters) return null;
  const offsetOf = (node, offset, outside) => {
    if (!element.contains(node)) return outside;
    const before = new Range();
    before.setStart(element, 0);
    before.setEnd(node, offset);
    return Array.from(before.toString()).length;
  };
  const { startContainer, startOffset, endContainer, endOffset } = selection.getRangeAt(0);
  let start = offsetOf(startContainer, startOffset, 0);
  let end = offsetOf(endContainer, endOffset, characters.length);
  while (start < end && /\s/.test(characters[start])) start += 1;
  while (start < end && /\s/.test(characters[end - 1])) end -= 1;
  return start < end ? { note: element.dataset.note, start, end } : null;
}

function charactersOf(id) {
  const { text } = mode.texts(noteAt(place.note)).find((it) => it.id === id);
  return text == null ? null : Array.from(text);
}

// Two letters or two digits, except in scripts that put no space between words. So "1ppd" is two words.
const WITHIN_WORD = /^(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{M}]){2}$|^\p{N}{2}$/u;

function pick({ note, start, end }) {
  const characters = charactersOf(note);
  const spanOf = (from, to) => ({
    start: from,
    end: to,
    text: characters.slice(from, to).join(""),
    match: "exact",
    note,
  });
  const splitsWord = (at) => at > 0 && at < characters.length && WITHIN_WORD.test(characters[at - 1] + characters[at]);
  let [from, to] = [start, end];
  while (splitsWord(from)) from -= 1;
  while (splitsWord(to)) to += 1;
  picked.span = spanOf(from, to);
  picked.exact = to - from > end - start ? spanOf(start, end) : null;
}

function findWords() {
  const pattern = wordsPattern($("#words").value);
  picked.found = picked.among?.filter(({ text }) => !pattern || text.search(pattern) >= 0)
    ?? mode.texts(noteAt(place.note))
      .flatMap(({ id, text }) => matchesIn(text, pattern).map((span) => ({ ...span, note: id })));
  pickFound(0);
}

/** A click on a mark. If that leaves one thing to do, it is done. */
function pickOwner(owners) {
  const found = picked.among.filter(({ owner }) => owners.includes(owner));
  if (!found.length) return say("That cannot be the other end. Those that can are not faint.");
  picked.found = found;
  pickFound(0);
  const offers = $("#offers").querySelectorAll("button");
  if (found.length === 1 && offers.length === 1) offers[0].click();
  else (found.length > 1 ? $("#words") : offers[0]).focus();
}

function pickFound(at) {
  Object.assign(picked, { span: null, exact: null, at: (at + picked.found.length) % picked.found.length });
  if (picked.among) picked.span = picked.found[picked.at];
  else if (picked.found.length) pick(picked.found[picked.at]);
  drawNote();
  reveal($("[data-picked]"));
}

/** In the field, the arrows go through the places that have the words. Among the offers, so does a first letter. */
function onPickerKey(event) {
  const { key, target } = event;
  const offers = [...$("#offers").querySelectorAll("button")];
  const step = { ArrowDown: 1, ArrowUp: -1, ...(target.matches("button") && { ArrowRight: 1, ArrowLeft: -1 }) }[key];
  const at = offers.indexOf(target);
  if (target.id === "words" && step) pickFound(picked.at + step);
  else if (target.id === "words" && key === "Enter") offers[0]?.focus();
  else if (at >= 0 && step) offers.at((at + step) % offers.length).focus();
  else if (at >= 0 && /^\p{L}$/u.test(key) && !event.ctrlKey && !event.metaKey) {
    [...offers.slice(at + 1), ...offers]
      .find((it) => it.textContent.toLowerCase().startsWith(key.toLowerCase()))
      ?.focus();
  } else return;
  event.preventDefault();
}

function drawOffers() {
  if ($("#picker").hidden) return;
  const { span, exact, found, at } = picked;
  const none = picked.among ? "Nothing that fits has these words." : "These words are not in the note.";
  const narrow = () => (Object.assign(picked, { span: exact, exact: null }), drawOffers());
  fill($("#picked"),
    span ? h("b", null, quoted(span.text)) : $("#words").value.trim() && none,
    found.length > 1 && h("span.meta", null, `${at + 1} of ${number(found.length)}: ↓ for the next`),
    exact && button(".quiet", ["Widened to whole words. Use only ", quoted(exact.text)], narrow));
  const offer = ([words, act, colour]) =>
    button("", words, () => (closePicker(), drawNote(), act()), { style: { "--colour": colour ?? "var(--accent)" } });
  fill($("#offers"), span && mode.offers(span).map(([name, choices]) =>
    [h("span", null, name), h("div", { role: "group", "aria-label": name }, choices.map(offer))]));
}
