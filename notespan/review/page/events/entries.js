// The open note's events, and their marks on its text.

const isLabel = (value) => value?.label != null;
const OWN_FIELDS = ["type", "trigger", "confidence"];

/** The arguments that have a value: each is a name, and a label or a list of spans. */
function argumentsOf(event) {
  return Object.entries(event).filter(([name, value]) =>
    !OWN_FIELDS.includes(name) && (isLabel(value) || value?.length > 0));
}

function labelsOf(event) {
  return Object.fromEntries(argumentsOf(event).flatMap(([name, v]) => (isLabel(v) ? [[name, v.label]] : [])));
}

/** The trigger, which has no name, then each argument's span. One with a type is another event's trigger. */
function spansOf(event) {
  const named = argumentsOf(event).flatMap(([name, value]) =>
    (isLabel(value) ? [value.span] : value).filter((span) => span && !span.type).map((span) => ({ name, span })));
  return [{ span: event.trigger }, ...named];
}

/**
 * In the order of the text. An entry has a decision with its `event`, a `gold` event, or both.
 * Its `key` is the decision's position, or is negative where there is only gold. Its `links` start from it.
 */
function entries() {
  const { gold, pairs = [] } = noteAt(place.note);
  const found = decisions().map((decision, key) => ({ key, ...decision, errors: [] }));
  for (const pair of pairs) {
    const compared = { gold: gold[pair.gold], errors: pair.errors };
    if (pair.predicted == null) found.push({ key: -1 - pair.gold, ...compared });
    else Object.assign(found[pair.predicted], compared);
  }
  const startOf = (entry) => (entry.event ?? entry.gold).trigger.start;
  const byKey = new Map(found.map((entry) => [entry.key, Object.assign(entry, { links: [] })]));
  for (const link of links()) byKey.get(link.source).links.push({ ...link, to: byKey.get(link.target) });
  for (const entry of found) entry.links.sort((a, b) => startOf(a.to) - startOf(b.to));
  return found.sort((a, b) => startOf(a) - startOf(b));
}

/** What the reviewer has touched stays in sight, though it may no longer pass the filters. */
function entryMatches({ event, gold, errors, verdict, links }) {
  if (place.whole || verdict === "added" || verdict === "changed") return true;
  if (filter.error && ![...errors.map(({ sort }) => sort), ...links.flatMap(({ error }) => error ?? [])].some(filter.error.matches))
    return false;
  const shown = event ?? gold;
  return kindMatches({ type: shown.type, labels: labelsOf(shown) }) && confidenceMatches(shown.confidence);
}

function marksOf(entry, link) {
  const { key: owner, event, gold, verdict, errors } = entry;
  const chosen = owner === place.chosen;
  const isEnd = [link?.source, link?.target].includes(owner);
  const unfit = picked.among ? !picked.among.some((it) => it.owner === owner) : !entryMatches(entry);
  const faint = !chosen && !isEnd && (verdict === "rejected" || unfit);
  const type = (event ?? gold).type;
  const common = { owner, chosen, faint, colour: colourOf(type) };
  const prefix = verdict === "rejected" ? "✕ " : "";
  const own = (event ? spansOf(event) : []).map(({ name, span }) => ({
    ...span, ...common, chosen: chosen || (isEnd && !name), filled: chosen || !name,
    tag: !name && prefix + spaced(type), caption: chosen && name && index.types[type].arguments[name].cue && spaced(name),
  }));
  if (!gold || (event && !(chosen && errors.length))) return merged(own);
  const predicted = new Set(own.map(({ start, end }) => `${start}-${end}`));
  const missed = spansOf(gold).filter(({ span }) => !predicted.has(`${span.start}-${span.end}`));
  return merged([
    ...own,
    ...missed.map(({ name, span }) => ({
      ...span,
      ...common,
      dashed: true,
      tag: !name && !event && `${errors.length ? "missed" : "gold"} ${spaced(type)}`,
      caption: chosen && name && `gold ${spaced(name)}`,
    })),
  ]);
}

/** Words that play several parts in one event get one mark. */
function merged(marks) {
  return [...Map.groupBy(marks, ({ start, end }) => `${start}-${end}`).values()].map((same) =>
    ({ ...same[0], caption: same.map((mark) => mark.caption).filter(Boolean).join(" · ") }));
}

const END_OF_TEXT = "end";

function drawEvents(note) {
  const all = entries();
  const link = chosenLink();
  const marks = all.flatMap((entry) => marksOf(entry, link));
  const unread = note.text == null && note.outcome !== "ok";
  const hint =
    note.text &&
    !index.embedded &&
    h(
      "p.hint",
      { "data-item": END_OF_TEXT },
      "To add an event or an argument, select its words, or press w and type them.",
      index.hasLinks && " To link two events, choose one, press c and click the other.",
    );
  return {
    reading: [note.text == null && !unread && noTextNotice(), markedText(note, marks), hint, index.hasLinks && arcLayer],
    panel: eventPanel(note, all),
  };
}
