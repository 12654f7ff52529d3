// A note's text with marks on it. Offsets are code points, as in the results, and never UTF-16 units.

/**
 * A mark is {start, end, text, colour, owner}, and may be `filled`, `chosen`, `faint` or `dashed`.
 * Its `tag` follows it in the line, and its `caption` stands above it. CSS draws both, so that
 * the element's text is exactly the note's. Without a text, only the marks' own words show.
 */
function markedText(text, marks, choose) {
  const characters = text == null ? quotedCharacters(marks) : Array.from(text);
  const all = [...inLanes(marks.filter((mark) => mark.end > mark.start)), ...searchHits(text ?? "")];
  const starting = Map.groupBy(all, (mark) => mark.start);
  const edges = [...new Set([0, characters.length, ...all.flatMap((mark) => [mark.start, mark.end])])];
  edges.sort((a, b) => a - b);

  const element = h("div.text", { dir: "auto" });
  let open = [];
  edges.forEach((start, at) => {
    for (const { tag, colour, end, owner, faint, dashed } of open) {
      if (!tag || end !== start) continue;
      const look = { style: { "--colour": colour }, "data-faint": faint, "data-dashed": dashed };
      element.append(h("span.tag", { "data-tag": tag, onclick: () => choose(owner), ...look }));
    }
    open = [...open.filter((mark) => mark.end > start), ...(starting.get(start) ?? [])];
    if (at + 1 === edges.length) return;
    const words = characters.slice(start, edges[at + 1]).join("");
    element.append(open.length ? segment(words, start, open, choose) : text == null ? h("span.gap") : words);
  });
  return element;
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

function searchHits(text) {
  const pattern = searchPattern("giu");
  let units = 0;
  let end = 0;
  return Array.from(pattern ? text.matchAll(pattern) : [], (found) => {
    const start = end + Array.from(text.slice(units, found.index)).length;
    end = start + Array.from(found[0]).length;
    units = found.index + found[0].length;
    return { start, end, hit: true };
  });
}

const LANES = 4;

function segment(words, start, open, choose) {
  const marks = open.filter((mark) => !mark.hit);
  const chosen = marks.find((mark) => mark.chosen);
  const filled = marks.find((mark) => mark.filled && mark.chosen) ?? marks.find((m) => m.filled && !m.faint);
  const owners = [...new Set(marks.map((mark) => mark.owner))];
  const captions = [...new Set(marks.filter((mark) => mark.start === start && mark.caption).map((m) => m.caption))];
  const onclick = () => {
    const next = owners[(owners.indexOf(chosen?.owner) + 1) % owners.length];
    if (owners.length && getSelection().isCollapsed) choose(next);
  };
  return h("mark", {
    onclick,
    "data-start": start,
    "data-chosen": Boolean(chosen),
    "data-filled": Boolean(filled),
    "data-hit": marks.length < open.length,
    style: { "--colour": filled?.colour ?? "", "background-image": marks.map(underline).join(),
      "background-position": marks.map((m) => `0 calc(100% - ${3 * (LANES - 1 - (m.lane % LANES))}px)`).join() },
  }, h("span", null, captions.length > 0 && h("span.caption", { "data-tag": captions.join(" · ") }), words));
}

function underline({ colour, faint, dashed }) {
  const ink = faint ? `color-mix(in srgb, ${colour} 30%, transparent)` : colour;
  return `repeating-linear-gradient(90deg, ${ink} 0 4px, ${dashed ? "transparent" : ink} 4px 7px)`;
}

/** Once the text is laid out, moves each caption clear of the one before it. */
function spreadCaptions() {
  const captions = [...document.querySelectorAll(".caption")];
  const boxes = captions.map((caption) => caption.getBoundingClientRect());
  let last = { top: NaN };
  boxes.forEach((box, at) => {
    const shift = Math.abs(box.top - last.top) < 4 ? Math.max(0, last.right + 6 - box.left) : 0;
    captions[at].style.left = `${shift}px`;
    last = { top: box.top, right: box.right + shift };
  });
}

/** The span that the reader has selected in a marked text, less any space around it. */
function selectedSpan(element) {
  const selection = getSelection();
  if (!element || selection.isCollapsed || !selection.containsNode(element, true)) return null;
  const picked = selection.getRangeAt(0);
  const offsetOf = (node, offset, outside) => {
    if (!element.contains(node)) return outside;
    const before = new Range();
    before.setStart(element, 0);
    before.setEnd(node, offset);
    return Array.from(before.toString()).length;
  };
  const characters = Array.from(element.textContent);
  let start = offsetOf(picked.startContainer, picked.startOffset, 0);
  let end = offsetOf(picked.endContainer, picked.endOffset, characters.length);
  while (start < end && /\s/.test(characters[start])) start += 1;
  while (start < end && /\s/.test(characters[end - 1])) end -= 1;
  return start < end ? { start, end, text: characters.slice(start, end).join(""), match: "exact" } : null;
}
