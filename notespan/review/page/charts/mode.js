// What a page of charts does in its own way. start.js says what each part is for.
// An answer is a label, a number as text, or `index.silent`.

const questionNames = Object.keys(index.questions);

const mode = {
  name: "charts",
  noteNoun: "patient",
  factNoun: "question",
  typeNoun: "question",
  finishing: "Confirm these answers, and go on (f)",
  views: {},
  searchesWithin: true,
  keys: [
    [[..."1234567890"], "Give the answer with this number, or start typing a number", onChosen(answerByKey)],
    [["x"], `Answer “${index.silent}”`, onChosen(() => answerAndGoOn(place.chosen, index.silent))],
    [["r"], `Answer “${index.silent}” to all the rest`, answerTheRest],
  ],
  texts: (chart) => chart.notes,
  summaryOf: (row) => h("span", null, plural(noteAt(positionOf(row.id)).notes.length, "note")),
  draw: (chart) => ({ reading: drawChart(chart), panel: drawQuestions(chart) }),
  stops: () => questionNames,
  toSee: () => questionNames,
  flaw: (chart, given) => {
    const item = questionNames.find((name) => !isAllowed(name, given[name]));
    if (!item) return null;
    return { item, words: `${spaced(item)} needs ${given[item] ? "a plain number, such as 12.5" : "an answer"}.` };
  },
  implied: () => null,
  combine: (name, ours, theirs) => (ours == null || theirs == null ? (ours ?? theirs) : undefined),
  showAnswer: (name, given) => ({ title: spaced(name), item: name, content: h("p", null, given ?? "No answer") }),
  write: (chart, own) => ({ chart: chart.chart, answers: own.answers }),
  read: (chart, saved) => {
    if (saved.chart !== chart.chart) throw new Mismatch(`${chart.id} had other notes or dates in it than here.`);
    return saved.answers;
  },
};
