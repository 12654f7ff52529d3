// What a page of events does in its own way.

const mode = {
  name: "events",
  noteNoun: "note",
  factNoun: "event",
  typeNoun: "type",
  saving: "Save corrections",
  finishing: "Accept the remaining events, and confirm that none is missing (f)",
  savesStarted: true,
  unfinished: "All your work is saved, but only finished notes become gold.",
  advice: "To add an event that was missed, or an argument to the chosen one, select its words in the note.",
  views: index.scores ? { scores: drawScores } : {},
  keys: [
    [["a"], "Accept the event", () => judgeChosen(true)],
    [["r"], "Reject the event", () => judgeChosen(false)],
    [["l"], "Relabel the event", () => ($(".card dd select") ?? $(".card select"))?.focus()],
  ],
  start: () => !index.embedded && watchSelection(),
  searchable: (note) => [
    ...(note.text == null ? note.events.flatMap(spansOf).map(({ span }) => span.text) : [note.text]),
    ...note.rejected.map(({ quote }) => quote),
  ],
  warningOf: (row) => errorCount(row) > 0 && h("span.bad", null, plural(errorCount(row), "error")),
  stops: () => entries().filter(entryMatches).map((entry) => entry.key),
  draw: drawEvents,
  freshWork: (note) => ({ finished: false, decisions: note.events.map((event) => ({ verdict: null, event })) }),
  mayFinish,
  finish: (own) => own.decisions.forEach((decision) => (decision.verdict ??= "accepted")),
  save: saveCorrections,
  read: readCorrections,
};
