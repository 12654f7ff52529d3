// A reviewer's decisions on events, and the file that holds them. parsers/corrections.py reads that file.

const isLabelled = (argument) => Object.keys(argument.labels).length > 0;

/** The verdict on an event that is kept. `was` is the event as extracted, once it has been changed. */
function keptVerdict(key, decision) {
  return key >= noteAt(place.note).events.length ? "added" : decision.was ? "changed" : "accepted";
}

/** Makes an edit. A finished note that it leaves short of a required label is no longer finished. */
function decide(change) {
  edit((own) => {
    change(own.decisions);
    own.finished &&= !lackedLabel(own.decisions);
  });
}

function judge(key, keep) {
  decide((decisions) => (decisions[key].verdict = keep ? keptVerdict(key, decisions[key]) : "rejected"));
}

function judgeChosen(keep) {
  if (place.chosen == null) return;
  if (place.chosen >= 0) judge(place.chosen, keep);
  stepWithin(1);
}

function changeChosen(change) {
  decide((decisions) => {
    const decision = decisions[place.chosen];
    if (decision.verdict !== "added") decision.was ??= decision.event;
    decision.event = completed(change(decision.event));
    decision.verdict = keptVerdict(place.chosen, decision);
  });
}

function addEvent(type, trigger) {
  decide((decisions) => decisions.push({ verdict: "added", event: completed({ type, trigger }) }));
  choose(workOn(place.note).decisions.length - 1);
  $(".card [data-needed] select")?.focus();
}

/** As the engines build an event: with every argument, its defaults, and cueless labels on the trigger. */
function completed(event) {
  for (const [name, argument] of Object.entries(index.types[event.type].arguments)) {
    const unstated = argument.default ? { label: argument.default, span: null } : null;
    event[name] ??= isLabelled(argument) ? unstated : [];
    if (!argument.cue && isLabel(event[name])) event[name] = { ...event[name], span: event.trigger };
  }
  return event;
}

/** Keeps the arguments that the new type has a place for. */
function retyped(event, type) {
  const known = index.types[type].arguments;
  const kept = argumentsOf(event).filter(([name, value]) => Object.hasOwn(known, name)
    && (isLabel(value) ? Object.hasOwn(known[name].labels, value.label) : !isLabelled(known[name])));
  return { type, trigger: event.trigger, ...Object.fromEntries(kept) };
}

function lackedLabel(decisions) {
  for (const [key, { verdict, event }] of decisions.entries()) {
    const needed = Object.entries(index.types[event.type].arguments).filter(([, own]) => own.required);
    const lacked = needed.find(([name]) => !isLabel(event[name]));
    if (lacked && verdict !== "rejected") return { key, name: lacked[0], type: event.type };
  }
  return null;
}

function mayFinish(note) {
  const { decisions } = workOn(place.note);
  const lacked = lackedLabel(decisions);
  if (lacked) {
    choose(lacked.key);
    say(`This ${spaced(lacked.type)} event needs a ${spaced(lacked.name)} label.`);
    return false;
  }
  if (note.outcome !== "ok" && note.text == null) {
    say("This note was not processed and its text is not here, so it cannot become gold.");
    return false;
  }
  const unseen = entries().filter((entry) => entry.event && !entry.verdict && !entryMatches(entry)).length;
  if (unseen && !confirm(`The filters hide ${plural(unseen, "event")} of this note. Accept them too?`)) return false;
  return note.outcome === "ok" || confirm("This note was not fully processed. Have you added all its events?");
}

function saveCorrections(done) {
  const notes = done.map(([position, { finished, decisions }]) => {
    const { id, guideline, meta, text, types } = noteAt(position);
    return { id, finished, guideline, meta, text, types, decisions };
  });
  const brat = Object.fromEntries(typeNames.map((name) => [name, index.types[name].brat])
    .filter(([, spelling]) => Object.keys(spelling).length));
  const content = JSON.stringify({ ...index.corrections, brat, notes }, null, 1);
  download(`${index.stem}.corrections.json`, `${content}\n`, "application/json");
}

function readCorrections(content) {
  const { format, version, notes } = JSON.parse(content);
  if (format !== index.corrections.format) throw new TypeError();
  if (version !== index.corrections.version) throw new Mismatch("another version of notespan saved it.");
  return new Map(notes.map(({ id, text, finished, decisions }) => {
    const position = positionOf(id);
    const { events, text: ownText } = noteAt(position);
    const extracted = decisions.slice(0, events.length).map(({ event, was }) => was ?? event);
    const fits = text === ownText && JSON.stringify(extracted) === JSON.stringify(events)
      && decisions.every(({ event }) => Object.hasOwn(index.types, event.type));
    if (!fits) throw new Mismatch(`its note ${id} has another text or other events than on this page.`);
    return [position, { finished, decisions }];
  }));
}
