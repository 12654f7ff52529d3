// A patient's notes, and the questions beside them.

const PLAIN_NUMBER = /^-?(\d+\.?\d*|\.\d+)$/;

function isAllowed(name, given) {
  const { labels } = index.questions[name];
  return given === index.silent || (labels.length ? labels.some(([label]) => label === given) : PLAIN_NUMBER.test(given));
}

function drawChart({ notes }) {
  return notes.map((note) => h("section.source", { "data-earlier": note.earlier },
    h("header", null, h("h3", null, note.meta.date === "unknown" ? "Undated" : note.meta.date),
      h("p.meta", null, `Note ${note.id}`), note.earlier && h("p.warn", null, "Before the window: background only")),
    note.text ? markedText(note, []) : h("p.empty", null, "This note has no text.")));
}

function drawQuestions(chart) {
  const pattern = wordsPattern(filter.search);
  const hits = chart.notes.reduce((sum, { text }) => sum + matchesIn(text, pattern).length, 0);
  return [
    pattern && h("p.notice", { role: "status" }, `The search finds ${plural(hits, "place")} in this patient's notes.`),
    h("p.meta.brief", null, "Answer for the patient, not for a relative, as things stand at the end of these notes.",
      " A later note outranks an earlier one, and what was present and is later denied is past.",
      chart.meta.from && " Unless a question says otherwise, what only notes from before the window say is not documented."),
    questionNames.map(questionCard),
    button(".rest", `The rest are ${index.silent}`, answerTheRest, { title: "r", "data-key": "rest" }),
  ];
}

function questionCard(name) {
  const { definition, labels } = index.questions[name];
  const given = answers()[name];
  const choice = (label, key, title) =>
    button("", [h("kbd", { "aria-hidden": "true" }, key), label], () => answerAndGoOn(name, label),
      { title, "aria-pressed": String(given === label), "data-key": `${name}=${label}` });
  const onclick = ({ target }) => !target.closest("button, input") && choose(name);
  return h("section.question", { role: "group", "aria-label": spaced(name), onclick, "data-item": name, "data-chosen": name === place.chosen },
    h("h3", null, spaced(name)),
    h("div.choices", null,
      labels.length ? labels.map(([label, title], at) => choice(label, at < 9 ? at + 1 : "", title)) : numberField(name, given),
      choice(index.silent, "x", "No note says.")),
    name === place.chosen && h("div.meta", null, h("p", null, definition),
      labels.map(([label, words]) => words && h("p", null, h("b", null, label), ` ${words}`))));
}

function numberField(name, given) {
  const oninput = ({ target }) => {
    const typed = target.value.trim();
    // Two reviewers' 12.50 and 12.5 must be one answer.
    answer(name, PLAIN_NUMBER.test(typed) ? String(Number(typed)) : typed || null, name);
    target.nextElementSibling.ariaPressed = "false";
  };
  const onkeydown = (event) => {
    if (event.key !== "Enter" || !isAllowed(name, answers()[name])) return;
    event.target.blur();
    goOnFrom(name);
  };
  return h("input", {
    "aria-label": spaced(name), "data-key": name, placeholder: "Number", inputmode: "decimal", autocomplete: "off",
    value: given === index.silent ? "" : given, oninput, onkeydown,
  });
}

function answerByKey(key) {
  const { labels } = index.questions[place.chosen];
  if (labels.length) return labels[key - 1] && answerAndGoOn(place.chosen, labels[key - 1][0]);
  answer(place.chosen, key);
  const field = chosenInPanel().querySelector("input");
  field.focus();
  field.setSelectionRange(1, 1);
}

function answerAndGoOn(name, given) {
  answer(name, given);
  goOnFrom(name);
}

const goOnFrom = (name) => choose(questionNames[questionNames.indexOf(name) + 1] ?? name);

function answerTheRest() {
  edit((own) => questionNames.forEach((name) => (own.answers[name] ??= index.silent)));
}
