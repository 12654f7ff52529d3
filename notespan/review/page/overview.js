// The corpus in counts, as it was extracted. Each bar leads to its notes.

function drawOverview() {
  const count = (outcome) => index.rows.filter((row) => outcomeMatches(row, outcome)).length;
  const outcomes = [...new Set(index.rows.map((row) => row.outcome))];
  const types = [...census].sort(([, a], [, b]) => b.count - a.count);
  const total = types.reduce((sum, [, counted]) => sum + counted.count, 0);
  fill($("#view-overview"),
    h("div.tiles", null,
      tile(number(index.rows.length), `${mode.noteNoun}s`, () => showNotes({})),
      tile(number(total), `${mode.factNoun}s`, () => showNotes({})),
      tile(number(count(NOT_OK)), `${mode.noteNoun}s not ok`, () => showNotes({ outcome: NOT_OK })),
      tile(number(countRejected()), "rejected quotes", () => showNotes({ outcome: WITH_REJECTED })),
      (mode.alarms?.() ?? []).map(([count, noun, only]) => tile(number(count), `${noun}s`, () => showNotes(only)))),
    h("div.charts", null,
      chart(`By ${mode.typeNoun}`, bars(types.map(([type, { count }]) => [type, count, { type }, colourOf(type)]))),
      confidences.length > 0 && chart("By confidence", bars(confidenceBars())),
      chart("Outcomes", bars(outcomes.map((outcome) => [outcome, count(outcome), { outcome }])))),
    h("h2", null, "Labels"),
    h("div.charts", null, types.filter(([, counted]) => counted.arguments.size).map(labelChart)));
}

const countRejected = () => index.rows.reduce((sum, row) => sum + row.rejected, 0);

function tile(figure, words, onclick) {
  return h(onclick ? "button.tile" : "div.tile", { onclick }, h("b", null, figure), words);
}

function chart(title, ...content) {
  return h("figure.chart", null, h("figcaption", null, title), content);
}

function labelChart([type, counted]) {
  const groups = [...counted.arguments].map(([argument, counts]) => {
    const rows = [...counts].sort(([, a], [, b]) => b - a).map(([label, count]) =>
      [label, count, { type, labels: [labelKey(argument, label)] }, colourOf(type)]);
    return [h("h4", null, spaced(argument)), bars(rows, counted.count)];
  });
  return chart([spaced(type), h("span", null, plural(counted.count, mode.factNoun))], groups);
}

function confidenceBars() {
  const bins = Map.groupBy(confidences, (confidence) => Math.min(9, Math.floor(confidence * 10)));
  const lowest = Math.min(...bins.keys());
  return range(10).slice(lowest).reverse().map((bin) => {
    const only = { from: String(bin / 10), to: bin === 9 ? "1" : `0.${bin}99999` };
    return [`${(bin / 10).toFixed(1)} – ${((bin + 1) / 10).toFixed(1)}`, bins.get(bin)?.length ?? 0, only];
  });
}

/** Each row is its words, its count, the filter that it stands for, and perhaps a colour. */
function bars(rows, whole = Math.max(...rows.map(([, count]) => count))) {
  return rows.map(([words, count, only, colour]) =>
    h("button.bar", { title: spaced(words), onclick: () => showNotes(only) },
      h("span", null, spaced(words)),
      h("i", { style: { width: `${(100 * count) / whole}%`, "--colour": colour ?? "var(--soft)" } }),
      h("b", null, number(count))));
}
