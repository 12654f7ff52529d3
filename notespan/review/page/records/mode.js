// What a page of records does in its own way. start.js says what each part is for.

const countSupport = (row, support) => row.facts.filter(([kind]) => index.kinds[kind].labels.support === support).length;

const mode = {
  name: "records",
  noteNoun: "record",
  factNoun: "statement",
  typeNoun: "section",
  finishing: "Confirm that you have read all of it, and counted or corrected its errors (f)",
  views: { overview: drawOverview },
  keys: [
    [["1", "2", "3", "4"], "Count one more error of that type", onChosen((key) => countChosen(key - 1, 1))],
    [["m"], "Write a comment", onChosen(() => $("[aria-label=Comments]")?.focus())],
    [["e"], "Edit the value", onChosen(focusValue)],
    [["a"], "Confirm the value", onChosen(() => (confirmChosen(), stepWithin(1)))],
    [["r"], "Remove the value, or restore it", onChosen(() => toggleRemoved(chosenCell().path))],
    ...recodeKey(),
  ],
  start: () =>
    !index.embedded &&
    $("#save").before(
      button("", "Export ratings", exportSheet, { title: "The counts of errors, as a CSV file for a spreadsheet" }),
    ),
  texts: sourcesOf,
  searchable: (record) => [
    ...sourcesOf(record).map(({ text }) => text ?? ""),
    ...leavesOf(record.record).map(valueText),
    ...record.rejected.map(({ quote }) => quote),
  ],
  summaryOf: (row) => [
    countSupport(row, "conflict") > 0 && h("span.bad", null, plural(countSupport(row, "conflict"), "conflict")),
    countSupport(row, "none") > 0 && h("span.bad", null, `${countSupport(row, "none")} unsupported`),
    factCount(row),
  ],
  alarms: () => [
    [
      index.rows.reduce((sum, row) => sum + countSupport(row, "conflict"), 0),
      "conflict",
      { labels: [labelKey("support", "conflict")] },
    ],
  ],
  draw: drawRecord,
  stops: () => shownCells().map(({ item }) => item),
  firstStop: () => shownCells().find(({ leaf }) => leaf && leaf.support !== "input")?.item,
  opensAtChosen: true,
  leadingSpan: () => chosenCell()?.leaf?.evidence[0],
  toSee: (record) =>
    cellsOf(record, answers())
      .filter((cell) => isListed(cell) && isRatable(cell))
      .map(({ item }) => item),
  flaw: faultyValue,
  offers: valueOffers,
  implied: (record, key) => (isRatingKey(key) ? noRating() : nodeAt(record.record, pathOf(key))),
  align: alignAddedEntries,
  combine: (key, ours, theirs) => (isRatingKey(key) ? combinedRatings(ours, theirs) : combinedEntries(ours, theirs)),
  showAnswer: showRecordAnswer,
  write: (record, own) => ({ ...writeCorrections(record, own.answers), ratings: sheetRows(record, own.answers) }),
  read: (record, saved) => ({ ...readCorrections(record, saved), ...readRatings(saved.ratings) }),
  readOther: readSheet,
};
