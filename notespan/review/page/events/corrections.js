// A reviewer's decisions on events. Each is {verdict, event}, under the event's position in its note.
// An event that was added has a position after those of the extracted ones.

const isLabelled = (argument) => Object.keys(argument.labels).length > 0;
const overlap = (a, b) => a.start < b.end && b.start < a.end;
const samePlace = (a, b) => a.start === b.start && a.end === b.end;
const onlyWords = ({ start, end, text, match }) => ({ start, end, text, match });

/** One for each event. Finishing a note accepts those that have no verdict. */
function decisionsOn(note, { answers, finished }) {
  const decisions = note.events.map((event) => ({ verdict: finished ? "accepted" : null, event }));
  for (const key in answers) if (!isLinkKey(key)) decisions[key] = answers[key];
  return decisions;
}

const decisions = () => decisionsOn(noteAt(place.note), workOn(place.note));

/** What an event says, however it was made. */
function meaningOf(event) {
  const at = (span) => span && [span.start, span.end, span.concept?.code];
  const stated = argumentsOf(event).map(([name, value]) => [
    name,
    isLabel(value) ? [value.label, at(value.span && onlyWords(value.span))] : value.map(at),
  ]);
  return JSON.stringify([event.type, at(event.trigger), stated.sort()]);
}

const outcomeOf = ({ verdict, event }) => (verdict === "rejected" ? verdict : meaningOf(completed({ ...event })));

function kept(key, event) {
  const extracted = noteAt(place.note).events[key];
  const same = extracted && outcomeOf({ event }) === outcomeOf({ event: extracted });
  return same ? { verdict: "accepted", event: extracted } : { verdict: extracted ? "changed" : "added", event };
}

function judge(key, keep) {
  if (isLinkKey(key)) return judgeLink(links().find((link) => link.key === key), keep);
  const { event } = decisions()[key];
  answer(key, keep ? kept(key, event) : { verdict: "rejected", event });
}

function judgeChosen(keep) {
  const before = mode.stops();
  const later = before.slice(before.indexOf(place.chosen) + 1);
  if (place.chosen >= 0 || chosenLink()) judge(place.chosen, keep);
  // Rejecting can take stops away: an event's links, or a link that was added.
  const stops = mode.stops();
  const next = later.find((stop) => stops.includes(stop));
  if (next != null) choose(next);
}

function changeChosen(change) {
  const { event } = decisions()[place.chosen];
  const changed = completed(change(event));
  const moved = !samePlace(changed.trigger, event.trigger);
  const rivals = sharingTrigger(changed, place.chosen).filter(
    (other) => moved || (other.type === changed.type && changed.type !== event.type),
  );
  if (isMeant(rivals)) tellOfDropped(() => answer(place.chosen, kept(place.chosen, changed)));
  else drawNote();
}

function addEvent(type, trigger) {
  const [key, event] = [decisions().length, completed({ type, trigger })];
  if (!isMeant(sharingTrigger(event, key))) return;
  answer(key, { verdict: "added", event });
  choose(key);
  $(".entry [data-needed] select")?.focus();
}

function sharingTrigger({ trigger }, own) {
  return decisions()
    .filter(({ verdict, event }, key) => key !== own && verdict !== "rejected" && overlap(event.trigger, trigger))
    .map(({ event }) => event);
}

/** Some guidelines do put two events on one word, so this is a question and no refusal. */
function isMeant([rival]) {
  return (
    !rival ||
    confirm(
      `“${rival.trigger.text}” is already the trigger of an event (${spaced(rival.type)}). Put a second event on it?`,
    )
  );
}

/** As the engines build an event: with every argument, its defaults, and cueless labels on the trigger. */
function completed(event) {
  for (const [name, argument] of Object.entries(index.types[event.type].arguments)) {
    const unstated = argument.default ? { label: argument.default, span: null } : null;
    event[name] ??= isLabelled(argument) ? unstated : [];
    if (!argument.cue && isLabel(event[name])) event[name] = { ...event[name], span: onlyWords(event.trigger) };
  }
  return event;
}

/** By note and event, the event as it was under each type that it has had. */
const formerEvents = new Map();

/** Each argument comes from the latest form of the event that had the same argument, or else carries over if it fits. */
function retypeChosen(type) {
  const { event } = decisions()[place.chosen];
  const where = `${place.note} ${place.chosen}`;
  const former = [event, ...(formerEvents.get(where) ?? [noteAt(place.note).events[place.chosen] ?? event])];
  formerEvents.set(where, former);
  const placeIn = (old, name) => index.types[old.type].arguments[name];
  const carried = Object.entries(index.types[type].arguments).map(([name, { labels, events, reading }]) => {
    const sameLabels = (old) =>
      placeIn(old, name) && sameJson(Object.keys(placeIn(old, name).labels), Object.keys(labels));
    const fits = isLabel(event[name]) && Object.hasOwn(labels, event[name].label);
    const from = former.find(sameLabels) ?? (fits && event);
    const isOtherwise = Array.isArray(from[name]) && placeIn(from, name).reading !== reading;
    return [name, events ? [] : isOtherwise ? from[name].map(onlyWords) : from[name]];
  });
  // A value or a code stays only where the new type reads the words in the same way.
  const { trigger = onlyWords(event.trigger) } = former.find((old) =>
    samePlace(old.trigger, event.trigger) && index.types[old.type].reading === index.types[type].reading) ?? {};
  changeChosen(() => ({ type, trigger, ...Object.fromEntries(carried) }));
  const now = decisions()[place.chosen].event;
  const lost = argumentsOf(event).filter(([name]) => !argumentsOf(now).some(([other]) => other === name));
  const names = lost.map(([name]) => spaced(name)).join(", ");
  if (names) say(`${spaced(type)} has no place for: ${names}. Changing the type back restores it.`);
}

function lackedLabel(note, answers) {
  for (const [item, { verdict, event }] of decisionsOn(note, { answers }).entries()) {
    const [name] =
      Object.entries(index.types[event.type].arguments).find(
        ([own, { required }]) => required && !isLabel(event[own]),
      ) ?? [];
    if (name && verdict !== "rejected")
      return { item, words: `This ${spaced(event.type)} event needs a ${spaced(name)} label.` };
  }
  return null;
}

function eventOffers({ note, owner, ...span }) {
  if (owner != null) return linkOffers(owner);
  const groups = [["New event", typeNames.map((type) => [spaced(type), () => addEvent(type, span), colourOf(type)])]];
  const { event, verdict } = decisions()[place.chosen] ?? {};
  if (!event || verdict === "rejected") return groups;
  const change = (name, value) => () => (changeChosen((old) => ({ ...old, [name]: value })), reveal(chosenInPanel()));
  const places = placesFor(event, span).map(([name, value]) => [spaced(name), change(name, value), colourOf(event.type)]);
  return [...groups, [`In ${spaced(event.type)} “${event.trigger.text}”`, places]];
}

/** Each part of the event that can take the span, with the value that it would then have. */
function placesFor(event, span) {
  const places = Object.entries(index.types[event.type].arguments).flatMap(([name, argument]) => {
    if (isLabelled(argument)) return argument.cue && isLabel(event[name]) ? [[name, { ...event[name], span }]] : [];
    if (argument.events) return [];
    const apart = (event[name] ?? []).filter((other) => !overlap(other, span));
    return [[name, [...apart, event[name]?.find((other) => samePlace(other, span)) ?? span].sort((a, b) => a.start - b.start)]];
  });
  return [["trigger", samePlace(event.trigger, span) ? event.trigger : span], ...places];
}

/** Two reviewers have added the same event if it has one type and their triggers overlap. */
function alignAdded(note, ours, theirs) {
  const added = (answers) => Object.keys(answers).filter((key) => !isLinkKey(key) && key >= note.events.length);
  const free = new Set(added(ours));
  let next = note.events.length + free.size;
  const keys = new Map();
  const likenesses = [
    (a, b) => meaningOf(a) === meaningOf(b),
    (a, b) => a.type === b.type && overlap(a.trigger, b.trigger),
  ];
  for (const isLike of likenesses) {
    for (const key of added(theirs).filter((it) => !keys.has(it))) {
      const twin = [...free].find((own) => isLike(ours[own].event, theirs[key].event));
      if (free.delete(twin)) keys.set(key, twin);
    }
  }
  for (const key of added(theirs)) if (!keys.has(key)) keys.set(key, String(next++));
  const rekey = (key) => keys.get(String(key)) ?? key;
  return (key) => {
    const link = isLinkKey(key) && linkAt(key);
    return link ? linkKey({ ...link, source: Number(rekey(link.source)), target: Number(rekey(link.target)) }) : rekey(key);
  };
}

function writeDecisions(note, own) {
  const { guideline, edition, meta, text, types, brat, events } = note;
  const withOriginal = (decision, key) => ({
    ...decision,
    was: sameJson(decision.event, events[key]) ? undefined : events[key],
  });
  const decisions = decisionsOn(note, own).map(withOriginal);
  return { guideline, edition, meta, text, types, brat, decisions, links: writeLinks(note, own) };
}

function readDecisions({ id, text, events }, saved) {
  const extracted = saved.decisions.slice(0, events.length).map(({ event, was }) => was ?? event);
  const fits =
    (saved.text ?? null) === (text ?? null) &&
    saved.decisions.every(({ event }) => Object.hasOwn(index.types, event.type)) &&
    sameJson(...[extracted, events].map((all) => all.map((event) => outcomeOf({ event }))));
  if (!fits) throw new Mismatch(`its note ${id} has another text or other events than on this page.`);
  return Object.fromEntries(
    saved.decisions.flatMap(({ verdict, event }, key) => (verdict ? [[key, { verdict, event }]] : [])),
  );
}
