// A note's text with marks on it. Offsets are code points, as in the results, and never UTF-16 units.

/**
 * A mark is {start, end, text, colour, owner}, and may be `filled`, `chosen`, `faint` or `dashed`.
 * Its `tag` follows it in the line, and its `caption` stands above it. CSS draws both, so that
 * the element's text is exactly the note's. Without a text, only the marks' own words show.
 */
function markedText({ id, text }, marks) {
  const characters = text == null ? quotedCharacters(marks) : Array.from(text);
  const all = [
    ...inLanes(marks.filter((mark) => mark.end > mark.start)),
    ...matchesIn(text, wordsPattern(filter.search)).map((span) => ({ ...span, hit: true })),
    ...(picked.span?.note === id ? [{ ...picked.span, hit: true, picked: true }] : []),
  ];
  const tables = matchesIn(text, TABLE);
  const starting = Map.groupBy(all, (mark) => mark.start);
  const edges = [...new Set([0, characters.length, ...[...all, ...tables].flatMap(({ start, end }) => [start, end])])];
  edges.sort((a, b) => a - b);

  const whole = h("div.text", { dir: "auto", "data-note": id });
  let element = whole;
  let open = [];
  edges.forEach((start, at) => {
    for (const { tag, colour, end, owner, faint, dashed } of open.toSorted((a, b) => b.start - a.start)) {
      if (!tag || end !== start) continue;
      const look = { style: { "--colour": colour }, "data-faint": faint, "data-dashed": dashed,
        "data-picked": owner === picked.span?.owner };
      element.append(h("span.tag", { "data-tag": tag, "data-owner": owner, onclick: () => chooseFromText(owner), ...look }));
    }
    open = [...open.filter((mark) => mark.end > start), ...(starting.get(start) ?? [])];
    if (at + 1 === edges.length) return;
    if (tables[0]?.end === start) {
      tables.shift();
      element = whole;
    }
    if (tables[0]?.start === start) element = whole.appendChild(h("span.table"));
    const words = characters.slice(start, edges[at + 1]).join("");
    element.append(open.length ? segment(words, start, open) : text == null ? h("span.gap") : words);
  });
  return whole;
}

// Two or more lines in a row that have columns. Two spaces after a full stop or a bullet make no column.
const TABLE = /(?:^(?=.*?(?:[^\s.?!](?<!^[ \t]*(?:[-*•·]|\(?\w{1,2}\)))(?: {2,}|\t)[ \t]*\S|\|.*\||[-=_]{4})).+(?:\r?\n|$)){2,}/gm;

/** Several notes, each under its name and date. A mark says by `note` which it is in. */
function markedNotes(notes, marks) {
  const byNote = Map.groupBy(marks, (mark) => mark.note);
  return notes.map((note) => h("section.source", null,
    note.id !== noteAt(place.note).id && h("header", null, h("h3", null, note.id), metaLine(note.meta)),
    markedText(note, byNote.get(note.id) ?? [])));
}

function textElement(id) {
  return [...document.querySelectorAll(".text")].find((element) => element.dataset.note === id);
}

function revealSpan({ note, start }) {
  reveal(textElement(note)?.querySelector(`[data-start="${start}"]`));
}

function quotedCharacters(marks) {
  const characters = [];
  for (const mark of marks) Array.from(mark.text).forEach((own, at) => (characters[mark.start + at] = own));
  return characters;
}

/** Marks that overlap get different lanes, so that each keeps its own underline. */
function inLanes(marks) {
  const laneEnds = [];
  return marks.toSorted((a, b) => a.start - b.start || b.end - a.end).map((mark) => {
    const free = laneEnds.findIndex((end) => end <= mark.start);
    const lane = free < 0 ? laneEnds.length : free;
    laneEnds[lane] = mark.end;
    return { ...mark, lane };
  });
}

/** Finds the words in any letter case, however they are spaced. */
function wordsPattern(words) {
  const escaped = words.trim().replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return escaped ? new RegExp(escaped.replace(/\s+/g, "\\s+"), "giu") : null;
}

function matchesIn(text, pattern) {
  let units = 0;
  let end = 0;
  return Array.from(text && pattern ? text.matchAll(pattern) : [], (found) => {
    const start = end + Array.from(text.slice(units, found.index)).length;
    end = start + Array.from(found[0]).length;
    units = found.index + found[0].length;
    return { start, end };
  });
}

const LANES = 4;

function segment(words, start, open) {
  const marks = open.filter((mark) => !mark.hit);
  const chosen = marks.find((mark) => mark.chosen);
  const filled = marks.find((mark) => mark.filled && mark.chosen) ?? marks.find((m) => m.filled && !m.faint);
  const owners = [...new Set(marks.map((mark) => mark.owner))];
  const captions = [...new Set(marks.filter((mark) => mark.start === start && mark.caption).map((m) => m.caption))];
  const onclick = () => {
    const next = owners[(owners.indexOf(place.chosen) + 1) % owners.length];
    if (owners.length && getSelection().isCollapsed) chooseFromText(next, owners);
  };
  return h("mark", {
    onclick,
    "data-start": start,
    "data-chosen": Boolean(chosen),
    "data-filled": Boolean(filled),
    "data-hit": marks.length < open.length,
    "data-picked": open.some((mark) => mark.picked),
    style: { "--colour": filled?.colour ?? "", "background-image": marks.map(underline).join(),
      "background-position": marks.map((m) => `0 calc(100% - ${3 * (LANES - 1 - (m.lane % LANES))}px)`).join() },
  }, h("span", null, captions.length > 0 && h("span.caption", { "data-tag": captions.join(" · ") }), words));
}

function underline({ colour, faint, dashed }) {
  const ink = faint ? `color-mix(in srgb, ${colour} 30%, transparent)` : colour;
  return `repeating-linear-gradient(90deg, ${ink} 0 4px, ${dashed ? "transparent" : ink} 4px 7px)`;
}

/** Once the text is laid out, moves the captions of each line clear of each other and of the edge. */
function spreadCaptions() {
  const captions = [...document.querySelectorAll(".caption")];
  for (const caption of captions) caption.style.left = "0";
  const boxes = captions.map((caption) => {
    const { top, left, width } = caption.getBoundingClientRect();
    return { caption, line: Math.round(top / 8), from: left, left, width };
  });
  const edge = $("#reading").getBoundingClientRect().left + $("#reading").clientWidth;
  for (const line of Map.groupBy(boxes, (box) => box.line).values()) {
    let free = -Infinity;
    for (const box of line) free = (box.left = Math.max(box.left, free)) + box.width + 6;
    free = line[0].caption.closest(".table") ? Infinity : edge;
    for (const box of line.reverse()) free = box.left = Math.min(box.left, free - box.width - 6);
  }
  for (const { caption, from, left } of boxes) caption.style.left = `${left - from}px`;
}
