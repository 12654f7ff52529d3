// Each event as a card. The chosen one can be edited, and with gold each stands beside its counterpart.

const ERROR_WORDS = {
  missed: "missed",
  spurious: "false",
  wrong_label: "wrong label",
  wrong_span: "wrong span",
  wrong_role: "wrong role",
  swapped: "swapped",
  wrong_code: "wrong code",
  wrong_value: "wrong value",
};

function eventPanel(note, all) {
  const shown = all.filter((entry) => entry.key === place.chosen || entry.links.some(isChosenLink) || entryMatches(entry));
  const nothing = note.outcome === "ok" ? "No events were found." : "Nothing is known of this note's events.";
  return [
    note.pairs && h("div.columns", null, h("h3", null, "Gold"), h("h3", null, "Predicted")),
    index.scores && !note.pairs && h("p.empty", null, "The gold lacks this note, so it is not scored."),
    shown.map((entry) => [
      h(
        "div.entry",
        {
          "data-item": entry.key,
          "data-chosen": entry.key === place.chosen,
          onclick: () => entry.key !== place.chosen && (picked.among ? pickOwner([entry.key]) : choose(entry.key)),
        },
        note.pairs && (entry.gold ? card(entry.gold) : absent(entry, "Not in the gold")),
        entry.event ? card(entry.event, entry) : absent(entry, "Not predicted"),
        errorList(entry.errors),
      ),
      entry.links.map((link) => linkRow(link, entry)),
    ]),
    hiddenNotice(all.length - shown.length),
    all.length === 0 && h("p.empty", null, nothing),
  ];
}

function absent({ errors }, words) {
  return h("div.absent", null, errors.length ? words : "Not scored");
}

function errorList(errors) {
  const own = errors.filter(({ sort }) => !sort.implied);
  const lines = own.map((error) => {
    const { sort, gold, predicted } = error;
    if (own.some((other) => isRenamed(other, error))) return null;
    const renamed = own.find((other) => isRenamed(error, other));
    if (renamed) {
      return h("li", null, h("b", null, "named differently"), ` The gold has this as ${sort.argument} and the results as`,
        ` ${renamed.sort.argument}, so it counts as missed and as false.`);
    }
    const quotes = [gold, predicted].filter((words) => words != null).map((words) => `“${words}”`);
    const labels = sort.labels.filter(Boolean).map(spaced);
    const [first, found] = error.answers ?? (labels.length && sort.kind !== "wrong_span" ? labels : quotes);
    const detail = found ? `${found}, where the gold has ${first}` : first;
    return h("li", null, h("b", null, ERROR_WORDS[sort.kind]), " ",
      sort.argument !== TRIGGER ? `${sort.argument}: ${detail}` : error.answers ? detail : "event");
  });
  return lines.length > 0 && h("ul.errors", null, lines);
}

/** The same label or the same words, as arguments of two names. */
function isRenamed(missed, extra) {
  const [label, other] = [missed.sort.labels[0], extra.sort.labels[1]];
  return missed.sort.kind === "missed" && extra.sort.kind === "spurious" && missed.sort.argument !== extra.sort.argument
    && label === other && (label != null || missed.gold === extra.predicted);
}

function showDecision(key, given) {
  if (isLinkKey(key)) return showLinkAnswer(key, given);
  const { verdict, event } = given;
  const extracted = noteAt(place.note).events[key];
  const { type, trigger } = extracted ?? event;
  return {
    title: [`${spaced(type)} `, quoted(trigger.text)],
    item: Number(key),
    content: verdict === "rejected" ? h("div.absent", null, extracted ? "Rejected" : "Not added") : card(event),
  };
}

/** Without an entry, a card that only shows. */
function card(event, entry) {
  const judged = entry && !index.embedded;
  const editable = judged && entry.key === place.chosen && entry.verdict !== "rejected";
  const types = typeNames.map((name) => [name, spaced(name), index.types[name].definition]);
  return h("div.card", { style: { "--colour": colourOf(event.type) }, "data-verdict": entry?.verdict },
    h("header", null,
      editable
        ? dropdown("Event type", types, event.type, retypeChosen)
        : h("b.type", { title: index.types[event.type]?.definition }, spaced(event.type)),
      h("span.trigger", null, quote(event.trigger, index.types[event.type], editable && recodeTrigger)),
      event.confidence != null && h("span.confidence", { title: "Confidence" }, event.confidence.toFixed(2)),
      judged && verdictButtons(entry)),
    h("dl", null, editable ? editableArguments(event) : argumentsOf(event).map(shownArgument)),
    editable && index.hasLinks && h("p.actions", null, button(".quiet", "+ Link", startLink, { title: "To another event (c)" })),
    verdictLine(entry?.verdict));
}

const verdictLine = (words) => words && words !== "accepted" && h("p.verdict", null, words);

const linkEnd = ({ type, trigger }) =>
  [h("span.end", { style: { "--colour": colourOf(type) } }, spaced(type)), " ", quoted(trigger.text)];

function linkRow(link, from) {
  const { key, to, error, verdict, dropped, onlyGold } = link;
  const chosen = isChosenLink(link);
  const editable = chosen && !index.embedded && holds(link);
  const all = editable && decisions();
  const kinds = editable && new Map([link, ...possibleLinks(all, link.source, link.target)].map((it) => [linkKey(it), it]));
  const properties = {
    "data-item": key, "data-chosen": chosen, "data-kind": link.kind, "data-only-gold": onlyGold,
    "data-absent": !holds(link) && !onlyGold,
    onclick: (event) => !chosen && !event.target.closest("button") && choose(dropped ? from.key : key),
  };
  return h("div.link", properties,
    h("div", null,
      h("p.says", { title: index.relations[link.name]?.definition },
        editable
          ? dropdown("Link type", [...kinds].map(([own, it]) => [own, linkWords(it)]), key, (own) => addLink(kinds.get(own), link))
          : h("b", null, spaced(link.name)),
        isSymmetric(link) ? " ↔ " : " → ", linkEnd(to.event ?? to.gold),
        Object.entries(link.attributes ?? {}).map(([name, value]) => ` (${value === true ? name : `${name}=${value}`})`)),
      editable && h("p.actions", null,
        !isSymmetric(link) && isPossible(all, reversed(link)) && button(".quiet", "⇄ Reverse", reverseChosen, { title: "Reverse (x)" }),
        button(".quiet", "Point elsewhere", startLink, { title: "At another event (c)" })),
      verdictLine(dropped ? `dropped: ${dropped}` : verdict),
      error && h("p.errors", null, h("b", null, ERROR_WORDS[error.kind]), link.inGold && `, where the gold has ${link.inGold}`)),
    link.confidence != null && h("span.confidence", { title: "Confidence" }, link.confidence.toFixed(2)),
    !index.embedded && !dropped && (onlyGold
      ? from.event && to.event && button(".quiet", "Add", () => judge(key, true))
      : verdictButtons(link)));
}

function showLinkAnswer(key, given) {
  const link = linkAt(key);
  const [source, target] = [link.source, link.target].map((end) => decisions()[end].event);
  return {
    title: [linkEnd(source), isSymmetric(link) ? " ↔ " : " → ", linkEnd(target)],
    item: links().some((it) => it.key === key) ? key : link.source,
    content: given ? h("div.card", null, h("p", null, linkWords(link))) : h("div.absent", null, `No ${spaced(link.name)}`),
  };
}

const recodeTrigger = (trigger) => changeChosen((old) => ({ ...old, trigger }));

/** With what its words come to. `part` is the type or the argument that it is a span of. */
function quote(span, part, recode) {
  const close = span.match === "fuzzy" && h("abbr", { title: "The model's quote was only close to this" }, "≈");
  const code = codeOf(span, part?.vocabulary, recode);
  return [h("q", { title: `${span.start}–${span.end}` }, span.text), close,
    "value" in span && (span.value == null
      ? h("span.warn", null, ` no value: ${span.doubt}`) : h("span.computed", null, ` = ${valueText(span)}`)),
    code && [" ", code]];
}

function shownArgument([name, value]) {
  const content = isLabel(value) ? [h("b.label", null, spaced(value.label)), value.span && quote(value.span)]
    : value.map((span) => h("span", null, quote(span)));
  return [h("dt", null, spaced(name)), h("dd", null, content)];
}

function editableArguments(event) {
  return Object.entries(index.types[event.type].arguments).map(([name, argument]) => {
    const value = event[name];
    const set = (to) => changeChosen((old) => ({ ...old, [name]: to }));
    const recode = (span) => Array.isArray(value) && ((coded) => set(value.map((it) => (it === span ? coded : it))));
    const removable = (span, without) =>
      h("span", null, quote(span, argument, recode(span)),
        h("button.remove", { "aria-label": `Remove this ${name}`, onclick: () => set(without) }, "×"));
    const term = h("dt", { title: argument.definition }, spaced(name));
    if (!isLabelled(argument) || (Array.isArray(value) && value.length)) {
      const spans = (value ?? []).map((span) => removable(span, value.filter((other) => other !== span)));
      return spans.length > 0 && [term, h("dd", null, spans)];
    }
    const labels = Object.entries(argument.labels).map(([label, meaning]) => [label, spaced(label), meaning]);
    if (!isLabel(value) || !(argument.required || argument.default)) labels.unshift(["", "–"]);
    const relabel = (label) => set(label ? { label, span: value?.span ?? null } : null);
    return [term, h("dd", { "data-needed": argument.required && !value },
      dropdown(`${name} label`, labels, value?.label ?? "", relabel),
      value?.span && argument.cue && removable(value.span, { ...value, span: null }))];
  });
}

function verdictButtons({ key, verdict }) {
  const verdictButton = (keep, sign, words) => h("button", {
    title: `${words} (${words[0].toLowerCase()})`,
    "aria-label": words,
    "aria-pressed": String(verdict != null && keep === (verdict !== "rejected")),
    "data-key": `${words} ${key}`,
    onclick: () => judge(key, keep),
  }, sign);
  return h("span.verdicts", null, verdictButton(true, "✓", "Accept"), verdictButton(false, "✕", "Reject"));
}
