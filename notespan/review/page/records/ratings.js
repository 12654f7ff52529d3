// A clinician's counts of errors, and the sheet that holds them. parsers/rating_sheet.py reads that sheet.

const errorName = (type) => index.sheet.counts[type].replace("- ", ": ").toLowerCase();

function countChosen(type, step) {
  if (place.chosen == null) return;
  edit(({ ratings }) => (ratings[place.chosen].counts[type] += step));
}

function ratingForm({ counts, ...words }) {
  const key = place.chosen;
  const counter = (count, type) => {
    const button = (sign, step, verb) => h("button", {
      "aria-label": `${verb} ${errorName(type)}`, "data-key": `${verb} ${type}`,
      disabled: count + step < 0, onclick: () => countChosen(type, step),
    }, sign);
    return h("div.counter", { "data-counted": count > 0 }, h("kbd", null, type + 1), h("span", null, errorName(type)),
      button("−", -1, "One fewer"), h("b", null, count), button("+", 1, "One more"));
  };
  const field = (name, label) => h("input", {
    value: words[name], placeholder: label, "aria-label": label, autocomplete: "off", spellcheck: "false",
    oninput: (event) => {
      // The field is not built anew, or it would lose its caret.
      remember(({ ratings }) => (ratings[key][name] = event.target.value));
      drawProgress();
    },
  });
  return h("div.rating", null, counts.map(counter),
    field("explanation", "Explanation of error"), field("comments", "Comments"));
}

function ratingSummary({ counts, explanation, comments }) {
  const parts = [...counts.map((count, type) => count && `${count} ${errorName(type)}`), explanation, comments];
  return parts.some(Boolean) && h("p.rated", null, parts.filter(Boolean).join(" · "));
}

function saveSheet(done) {
  const { columns, counts, guarded } = index.sheet;
  const lines = done.flatMap(([position, { ratings }]) => {
    const { id, rows } = noteAt(position);
    return rows.map(({ section, field, value, leaf }, key) => {
      const rating = ratings[key];
      const cells = {
        Id: id, Section: section, Field: field, Value: value, Support: leaf?.mark ?? "",
        "Explanation of Error": rating.explanation, Comments: rating.comments,
        ...Object.fromEntries(counts.map((name, type) => [name, String(rating.counts[type])])),
      };
      return columns.map((name) => cells[name]);
    });
  });
  // An apostrophe keeps a spreadsheet from running text as a formula.
  const guard = (cell) => (guarded.includes(cell.replace(/^ +/, "")[0]) ? `'${cell}` : cell);
  const csv = [columns, ...lines].map((cells) => cells.map((cell) => `"${guard(cell).replaceAll('"', '""')}"`));
  download(`${index.stem}.ratings.csv`, `\ufeff${csv.join("\r\n")}\r\n`, "text/csv");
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
  if (!index.sheet.columns.every((name) => header.includes(name))) throw new TypeError();
  const named = lines.map((cells) => Object.fromEntries(header.map((name, at) => [name, cells[at]])));
  return new Map([...Map.groupBy(named, (cells) => cells.Id)].map(([id, own]) => {
    const position = positionOf(id);
    const { rows } = noteAt(position);
    if (rows.length !== own.length || rows.some(({ value }, key) => value !== own[key].Value)) {
      throw new Mismatch(`its record ${id} has other statements than on this page.`);
    }
    const ratings = own.map((cells) => ({
      counts: index.sheet.counts.map((name) => Number(cells[name])),
      explanation: cells["Explanation of Error"],
      comments: cells.Comments,
    }));
    if (!ratings.every(({ counts }) => counts.every((count) => Number.isInteger(count) && count >= 0))) {
      throw new Mismatch(`a count in its record ${id} is not a whole number.`);
    }
    return [position, { finished: true, ratings }];
  }));
}
