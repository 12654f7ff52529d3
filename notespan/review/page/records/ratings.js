// A clinician's counts of errors, and the rating sheet that holds them.

const errorName = (type) => index.sheet.counts[type].replace("- ", ": ").toLowerCase();
const noRating = () => ({ counts: index.sheet.counts.map(() => 0), explanation: "", comments: "" });
const isCounted = (rating) => Boolean(rating?.counts.some(Boolean));
const isRated = (rating) => isCounted(rating) || Boolean(rating?.explanation || rating?.comments);
const isRatable = ({ field, was }) => (was ? was.support !== "input" : !field.column);

function rateChosen(change, typed) {
  const cell = chosenCell();
  const rating = cell.rating ?? noRating();
  if (isRatable(cell)) answer(ratingKey(cell.path), { ...rating, ...change(rating) }, typed);
}

function countChosen(type, step) {
  rateChosen(({ counts }) => ({ counts: counts.with(type, counts[type] + step) }));
}

function ratingForm({ counts, ...words } = noRating()) {
  const counter = (count, type) => {
    const step = (sign, by, verb) =>
      button("", sign, () => countChosen(type, by), {
        "aria-label": `${verb} ${errorName(type)}`,
        "data-key": `${verb} ${type}`,
        "data-repeats": true,
        disabled: count + by < 0,
      });
    return h("div.counter", { "data-counted": count > 0 }, h("kbd", null, type + 1), h("span", null, errorName(type)),
      step("−", -1, "One fewer"), h("b", null, count), step("+", 1, "One more"));
  };
  const field = (name, label) => h("textarea", {
    rows: 1, placeholder: label, "aria-label": label, spellcheck: "false",
    oninput: ({ target }) => rateChosen(() => ({ [name]: target.value }), `${name} ${place.chosen}`),
  }, words[name]);
  return h(
    "div.rating",
    null,
    counts.map(counter),
    field("explanation", "Explanation of error"),
    field("comments", "Comments"),
  );
}

function ratingWords({ counts, explanation, comments }) {
  return [...counts.map((count, type) => count && `${count} ${errorName(type)}`), explanation, comments]
    .filter(Boolean)
    .join(" · ");
}

function withWordsOfBoth(counts, ours, theirs) {
  const both = (name) => [...new Set([ours, theirs].flatMap((it) => (it[name] ? it[name].split("\n") : [])))].join("\n");
  return { counts, explanation: both("explanation"), comments: both("comments") };
}

const combinedRatings = (ours, theirs) =>
  sameJson(ours.counts, theirs.counts) ? withWordsOfBoth(ours.counts, ours, theirs) : undefined;

/** Whether what is counted on a cell has been put right. What was missed may have been added anywhere in its list. */
function isPutRight({ path, rating }, note, record) {
  const entry = entryPath(path);
  const changed = (at) => !sameValues(nodeAt(note.record, at), nodeAt(record, at));
  const list = Number.isInteger(entry.at(-1)) ? entry.slice(0, -1) : entry;
  return index.sheet.counts.every(
    (name, type) => !rating.counts[type] || changed(name.startsWith("Missed") ? list : entry),
  );
}

function cellsByField(note, answers) {
  return Map.groupBy(cellsOf(note, answers).filter(isRatable), ({ field }) => field.sheet.join("\n"));
}

/** The record as it was extracted, field by field: a row for each item or sentence, and for each blank that needs one. */
function sheetRows(note, answers) {
  const record = corrected(note, answers);
  return [...cellsByField(note, answers).values()].flatMap((cells) => {
    const needed = cells.filter(({ was, rating }) => was || isRated(rating));
    return (needed.length ? needed : cells.slice(0, 1)).flatMap((cell) => {
      const [section, field] = cell.field.sheet;
      const rating = cell.rating && { ...cell.rating, corrected: isPutRight(cell, note, record) };
      return (note.lines[cell.item]?.texts ?? [""])
        .map((value, at) => ({ section, field, value, path: cell.path, ...(at === 0 && rating) }));
    });
  });
}

function readRatings(rows) {
  return Object.fromEntries(rows.filter(({ counts }) => counts)
    .map(({ path, counts, explanation, comments }) => [ratingKey(path), { counts, explanation, comments }]));
}

async function exportSheet() {
  if (work.size === 0) return say("Nothing has been rated yet.");
  if (!(reviewer || (await askName()))) return;
  const { columns, counts, guarded, version } = index.sheet;
  const lines = workInOrder().flatMap(([note, own]) => sheetRows(note, own.answers).map((row) => {
    const cells = {
      Section: row.section,
      Field: row.field,
      Value: row.value,
      "Explanation of Error": row.explanation,
      Comments: row.comments,
      ...Object.fromEntries(counts.map((name, type) => [name, row.counts?.[type] ?? 0])),
      Support: note.lines[JSON.stringify(row.path)]?.mark,
      Id: note.id,
      Rater: named(own.reviewers).join("; "),
      Finished: own.finished && !openDisputes(own).length ? "yes" : "no",
      Changed: own.changed,
      Version: version,
    };
    return columns.map((name) => String(cells[name] ?? ""));
  }));
  // An apostrophe keeps a spreadsheet from running text as a formula.
  const guard = (cell) => (guarded.includes(cell.replace(/^ +/, "")[0]) ? `'${cell}` : cell);
  const csv = [columns, ...lines].map((cells) => cells.map((cell) => `"${guard(cell).replaceAll('"', '""')}"`));
  const name = download("ratings.csv", `\ufeff${csv.join("\r\n")}\r\n`, "text/csv");
  say(`Look for ${name} in your downloads. It has no corrections, so Save as well.`);
}

function csvRows(content) {
  const rows = [[]];
  for (const [, quoted, bare, end] of `${content}\n`.matchAll(/(?:"((?:[^"]|"")*)"|([^,\r\n]*))(,|\r?\n)/gy)) {
    rows.at(-1).push((quoted?.replaceAll('""', '"') ?? bare).replace(/^'/, ""));
    if (end !== ",") rows.push([]);
  }
  return rows.filter((cells) => cells.some(Boolean));
}

function readSheet(content) {
  const [header, ...lines] = csvRows(content);
  if (!["Section", "Field", "Value", "Id", ...index.sheet.counts].every((name) => header.includes(name)))
    throw new TypeError();
  const rows = lines.map((cells) => Object.fromEntries(header.map((name, at) => [name, cells[at]])));
  if (rows.some((row) => row.Version > index.sheet.version)) throw new Mismatch("a later version of notespan saved it.");
  return new Map([...Map.groupBy(rows, (row) => row.Id)].map(([id, own]) => {
    const [{ Rater = "", Finished = "yes", Changed }] = own;
    const position = positionOf(id);
    return [position, {
      ...NO_WORK, finished: Finished === "yes", reviewers: Rater.split("; ").filter(Boolean), changed: Changed || null,
      answers: ratingsInSheet(noteAt(position), own),
    }];
  }));
}

/** The sentences of one value share a rating on the page, so theirs are added up. */
function ratingsInSheet(note, rows) {
  const fields = cellsByField(note, {});
  const expected = sheetRows(note, {}).filter(({ value }) => value);
  const other = new Mismatch(`its record ${note.id} has other statements than on this page.`);
  const answers = {};
  for (const row of rows) {
    const cells = fields.get(`${row.Section}\n${row.Field}`);
    const at = expected.findIndex((it) => it.section === row.Section && it.field === row.Field && it.value === row.Value);
    if (!cells || (row.Value && at < 0)) throw other;
    const { path } = row.Value ? expected.splice(at, 1)[0] : (cells.find(({ was }) => !was) ?? cells[0]);
    const before = answers[ratingKey(path)] ?? noRating();
    const counts = index.sheet.counts.map((name, type) => before.counts[type] + Number(row[name]));
    if (!counts.every((count) => Number.isInteger(count) && count >= 0)) {
      throw new Mismatch(`a count in its record ${note.id} is not a whole number.`);
    }
    const rating = withWordsOfBoth(counts, before, { explanation: row["Explanation of Error"], comments: row.Comments });
    if (isRated(rating)) answers[ratingKey(path)] = rating;
  }
  if (expected.length) throw other;
  return answers;
}
