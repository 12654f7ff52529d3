// What can be done with words that the reviewer has selected in the note.

/** The bar waits for the end of a drag, since it could open under the pointer. */
function watchSelection() {
  let dragging = false;
  $("#reading").addEventListener("pointerdown", () => (dragging = true));
  for (const end of ["pointerup", "pointercancel"]) {
    addEventListener(end, () => {
      if (dragging) drawPicker();
      dragging = false;
    });
  }
  document.addEventListener("selectionchange", () => dragging || drawPicker());
}

function drawPicker() {
  const hasText = place.note != null && noteAt(place.note).text != null;
  const span = hasText && selectedSpan($("#reading .text"));
  $("#picker").hidden = !span;
  if (!span) return;
  // Pressing a button would otherwise drop the selection before the click arrives.
  const offer = (words, colour, act) => h("button", {
    style: { "--colour": colour },
    onmousedown: (event) => event.preventDefault(),
    onclick: () => (getSelection().removeAllRanges(), act()),
  }, spaced(words));
  const { event, verdict } = workOn(place.note).decisions[place.chosen] ?? {};
  fill($("#picker"),
    h("p", null, quote(span)),
    h("span", null, "New event"),
    h("div", { role: "group", "aria-label": "New event" },
      typeNames.map((type) => offer(type, colourOf(type), () => addEvent(type, span)))),
    event && verdict !== "rejected" && [
      h("span", null, "Chosen event"),
      h("div", { role: "group", "aria-label": "In the chosen event" }, placesFor(event, span).map(([name, value]) =>
        offer(name, colourOf(event.type), () => changeChosen((old) => ({ ...old, [name]: value }))))),
    ]);
}

/** Each part of the event that can take the span, with the value that it would then have. */
function placesFor(event, span) {
  const places = Object.entries(index.types[event.type].arguments).flatMap(([name, argument]) => {
    if (isLabelled(argument)) return argument.cue && isLabel(event[name]) ? [[name, { ...event[name], span }]] : [];
    const apart = (event[name] ?? []).filter((other) => other.end <= span.start || span.end <= other.start);
    return [[name, [...apart, span].sort((a, b) => a.start - b.start)]];
  });
  return [["trigger", span], ...places];
}
