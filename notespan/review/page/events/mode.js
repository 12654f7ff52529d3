// What a page of events does in its own way. start.js says what each part is for.

const mode = {
  name: "events",
  noteNoun: "note",
  factNoun: "event",
  typeNoun: "type",
  finishing: "Accept the remaining events, and confirm that none is missing (f)",
  views: { overview: drawOverview, ...(index.scores && { scores: drawScores }) },
  keys: [
    [["a"], "Accept the event or link", onChosen(() => judgeChosen(true))],
    [["r"], "Reject the event or link", onChosen(() => judgeChosen(false))],
    [["l"], "Relabel it", onChosen(() => openDropdown($(".entry dd select") ?? $(":is(.entry, .link) select")))],
    ...(index.hasLinks ? [
      [["c"], "Connect the event to another, or point the link elsewhere", onChosen(() => startLink())],
      [["x"], "Reverse the link", onChosen(() => reverseChosen())],
    ] : []),
    ...recodeKey(),
  ],
  texts: (note) => [note],
  searchable: (note) => [
    ...(note.text == null ? note.events.flatMap(spansOf).map(({ span }) => span.text) : [note.text]),
    ...note.rejected.map(({ quote }) => quote),
  ],
  summaryOf: (row) => [
    factCount(row),
    row.links > 0 && h("span", null, plural(row.links, "link")),
    errorCount(row) > 0 && h("span.bad", null, plural(errorCount(row), "error")),
  ],
  draw: drawEvents,
  layOut: drawArcs,
  stops: () =>
    entries()
      .filter(entryMatches)
      .flatMap((entry) => [entry.key, ...entry.links.filter((link) => !link.dropped).map((link) => link.key)]),
  toSee: (note) => [
    ...entries()
      .filter((entry) => entry.event && !entry.verdict)
      .map((entry) => entry.key),
    ...links().filter((link) => holds(link) && !link.verdict).map((link) => link.key),
    ...(note.text ? [END_OF_TEXT] : []),
  ],
  flaw: lackedLabel,
  offers: eventOffers,
  implied: (note, key, other) => {
    if (isLinkKey(key)) return (note.links ?? []).some((link) => linkKey(link) === key);
    return key < note.events.length
      ? { verdict: "accepted", event: note.events[key] }
      : { verdict: "rejected", event: other.event };
  },
  align: alignAdded,
  combine: (key, ours, theirs) => (!isLinkKey(key) && outcomeOf(ours) === outcomeOf(theirs) ? ours : undefined),
  showAnswer: showDecision,
  header: () => ({
    brat: Object.fromEntries(
      typeNames.map((name) => [name, index.types[name].brat]).filter(([, it]) => Object.keys(it).length),
    ),
    brat_relations: index.brat_relations,
  }),
  write: writeDecisions,
  read: (note, saved) => ({ ...readDecisions(note, saved), ...readLinks(note, saved) }),
  saysAll: (note, saved) => Boolean(saved.links) || !note.links?.length,
};
