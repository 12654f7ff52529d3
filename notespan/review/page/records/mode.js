// What a page of records does in its own way.

const mode = {
  name: "records",
  noteNoun: "record",
  factNoun: "statement",
  typeNoun: "section",
  saving: "Save rating sheet",
  finishing: "Confirm that you have counted all its errors (f)",
  savesStarted: false,
  unfinished: "The sheet holds only finished records, since a blank in it means no error. The rest is not saved.",
  advice: "Count something that was missed on any statement of the field where it belongs.",
  keys: [[["1", "2", "3", "4"], "Count one more error of that type", (key) => countChosen(key - 1, 1)]],
  searchable: (record) => [
    ...record.sources.map(({ text }) => text ?? ""),
    ...record.rows.map(({ value }) => value),
    ...record.rejected.map(({ quote }) => quote),
  ],
  warningOf: (row) => {
    const count = row.facts.filter(([kind]) => index.kinds[kind].labels.support === "none").length;
    return count > 0 && h("span.bad", null, `${count} unsupported`);
  },
  stops: () => noteAt(place.note).rows.flatMap((row, key) => (rowMatches(row) ? [key] : [])),
  draw: drawRecord,
  freshWork: (record) => ({
    finished: false,
    ratings: record.rows.map(() => ({ counts: index.sheet.counts.map(() => 0), explanation: "", comments: "" })),
  }),
  mayFinish: ({ rows }) => {
    if (!rows.length) say("This record has nothing to rate.");
    return rows.length > 0;
  },
  save: saveSheet,
  read: readSheet,
};
