// What a page of events does in its own way. start.js says what each part is for.

const mode = {
  name: "events",
  noteNoun: "note",
  factNoun: "event",
  typeNoun: "type",
  finishing: "Accept the remaining events, and confirm that none is missing (f)",
  views: { overview: drawOverview, ...(index.scores && { scores: drawScores }) },
  keys: [
    [["a"], "Accept the event", onChosen(() => judgeChosen(true))],
    [["r"], "Reject the event", onChosen(() => judgeChosen(false))],
    [["l"], "Relabel the event", onChosen(() => openDropdown($(".entry dd select") ?? $(".entry select")))],
  ],
  texts: (note) => [note],
  searchable: (note) => [
    ...(note.text == null ? note.events.flatMap(spansOf).map(({ span }) => span.text) : [note.text]),
    ...note.rejected.map(({ quote }) => quote),
  ],
  summaryOf: (row) => [factCount(row), errorCount(row) > 0 && h("span.bad", null, plural(errorCount(row), "error"))],
  draw: drawEvents,
  stops: () =>
    entries()
      .filter(entryMatches)
      .map((entry) => entry.key),
  toSee: (note) => [
    ...entries()
      .filter((entry) => entry.event && !entry.verdict)
      .map((entry) => entry.key),
    ...(note.text ? [END_OF_TEXT] : []),
  ],
  flaw: lackedLabel,
  offers: eventOffers,
  implied: (note, key, other) =>
    key < note.events.length
      ? { verdict: "accepted", event: note.events[key] }
      : { verdict: "rejected", event: other.event },
  align: alignAdded,
  combine: (key, ours, theirs) => (outcomeOf(ours) === outcomeOf(theirs) ? ours : undefined),
  showAnswer: showDecision,
  header: () => ({
    brat: Object.fromEntries(
      typeNames.map((name) => [name, index.types[name].brat]).filter(([, it]) => Object.keys(it).length),
    ),
  }),
  write: writeDecisions,
  read: readDecisions,
};
