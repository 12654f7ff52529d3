// Two reviewers' work on one note, merged. What they decided differently is a dispute until it is settled.
// A dispute is {key, settled, sides}, and a side is {by, answer}, where `by` lists names.

const openDisputes = (own) => own.disputes.filter((dispute) => !dispute.settled);

/** The one answer that two come to, or undefined if they clash. `mode.combine` may see more as the same. */
function combined(key, ours, theirs) {
  return sameJson(ours, theirs) ? ours : mode.combine?.(key, ours, theirs);
}

function mergedWork(note, ours, unaligned) {
  const theirs = aligned(note, ours, unaligned);
  const disputes = new Map([...ours.disputes, ...theirs.disputes].filter((it) => it.settled).map((it) => [it.key, it]));
  // A file's name stands for its reviewers where it has none, or has the same as the other side.
  const areAlike = byline(ours.reviewers) === byline(theirs.reviewers);
  const namesOf = (own) => (own.file && (areAlike || !own.reviewers.length) ? [own.file] : own.reviewers);
  const standing = (key, sides, other) => sides.filter((side) => !isOverruled(key, side, other));
  const merged = {};
  for (const key of new Set([ours, theirs].flatMap((own) => Object.keys(own.answers)))) {
    const [first, second] = [
      opinions(note, key, ours, theirs, namesOf(ours)),
      opinions(note, key, theirs, ours, namesOf(theirs)),
    ];
    const left = [...standing(key, first, theirs), ...standing(key, second, ours)];
    const sides = alike(key, left.length ? left : [...first, ...second]);
    merged[key] = sides[0].answer;
    if (sides.length > 1) disputes.set(key, { key, settled: false, sides });
  }
  const own = {
    finished: ours.finished || theirs.finished,
    reviewers: [...new Set([...ours.reviewers, ...theirs.reviewers])],
    changed: [ours.changed, theirs.changed].filter(Boolean).sort().at(-1) ?? null,
    answers: merged,
    disputes: [...disputes.values()],
  };
  own.finished &&= openDisputes(own).length > 0 || !mode.flaw(note, merged);
  return own;
}

/** What each reviewer added has keys of their own. `mode.align` gives a function from theirs to ours. */
function aligned(note, ours, theirs) {
  // What was settled as absent is still known by what one side had.
  const proposed = ({ answers, disputes }) => disputes.reduce(
    (all, { key, sides }) => ({ ...all, [key]: all[key] ?? sides.find((side) => side.answer)?.answer }), answers);
  const rekey = mode.align?.(note, proposed(ours), proposed(theirs)) ?? ((key) => key);
  return {
    ...theirs,
    answers: Object.fromEntries(Object.entries(theirs.answers).map(([key, value]) => [rekey(key), value])),
    disputes: theirs.disputes.map((dispute) => ({ ...dispute, key: rekey(dispute.key) })),
  };
}

/** Whoever finished a note has an opinion on all of it. Whoever only started has one on what they touched. */
function opinions(note, key, own, other, by) {
  const open = openDisputes(own).find((dispute) => dispute.key === key);
  if (open) return open.sides;
  if (Object.hasOwn(own.answers, key)) return [{ by, answer: own.answers[key] }];
  return own.finished ? [{ by, answer: mode.implied(note, key, other.answers[key]) }] : [];
}

/** An opinion that was weighed when a dispute was settled does not open it again. */
function isOverruled(key, { by, answer }, other) {
  const settled = other.disputes.find((dispute) => dispute.settled && dispute.key === key);
  return settled?.sides.some(
    (side) => byline(side.by) === byline(by) && combined(key, side.answer, answer) !== undefined,
  );
}

function alike(key, given) {
  const sides = [];
  for (const { by, answer } of given) {
    const side = sides.find((it) => combined(key, it.answer, answer) !== undefined);
    if (side) Object.assign(side, { by: [...new Set([...side.by, ...by])], answer: combined(key, side.answer, answer) });
    else sides.push({ by, answer });
  }
  return sides;
}

function disputePanel() {
  const open = openDisputes(workOn(place.note));
  return open.length > 0 && h("section.disputes", null,
    h("h3.warn", null, `${plural(open.length, "disagreement")} to settle`), open.map(disputeCard));
}

function disputeCard({ key, sides }) {
  const now = answers()[key];
  const { title, item } = mode.showAnswer(key, now);
  const isNew = sides.every(({ answer }) => combined(key, answer, now) === undefined);
  const side = (name, answer) =>
    h(
      "div.side",
      null,
      h("h4", null, name),
      mode.showAnswer(key, answer).content,
      button("", "Keep this", () => settle(key, answer), {
        "aria-label": `Keep the answer of ${name}`,
      }),
    );
  const lookUp = (event) => {
    if (event.target.closest("button")) return;
    const { scrollTop } = $("#panel");
    choose(item);
    $("#panel").scrollTop = scrollTop;
  };
  const card = h("div.dispute", { onclick: lookUp, title: "Click to see it in the note" }, h("h3", null, title),
    h("div.sides", null, sides.map(({ by, answer }) => side(byline(by), answer)), isNew && side("As edited below", now)));
  markDifferences([...card.querySelectorAll(".side")]);
  return card;
}

/** Marks each line of a side that another side lacks. */
function markDifferences(sides) {
  const lines = sides.map((side) => [...side.querySelectorAll("dd, p, header > *")]).filter((own) => own.length);
  for (const line of lines.flat()) {
    line.toggleAttribute(
      "data-differs",
      lines.some((own) => own.every((other) => other.textContent !== line.textContent)),
    );
  }
}

/** The words of the first disagreement show in the note, and its sides in the panel. */
function showFirstDispute() {
  const [first] = openDisputes(workOn(place.note));
  if (!first) return;
  choose(mode.showAnswer(first.key, answers()[first.key]).item);
  $("#panel").scrollTop = 0;
}

function settle(key, kept) {
  edit((own) => {
    own.answers[key] = kept;
    own.disputes.find((dispute) => dispute.key === key).settled = true;
  });
  showFirstDispute();
}
