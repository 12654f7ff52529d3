// Links as arrows over the text, from one event's tag to another's. Each line of text gets as many lanes
// above it as its arrows need. An arrow between lines that are not neighbours goes round by the left margin.

const [LANE, FIRST_LANE, BEND] = [15, 14, 5];

function svg(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) if (value || value === 0) element.setAttribute(key, value);
  return fill(element, children);
}

/** It outlives the text, and its height holds the scroll position until the new text has its lanes. */
const arcLayer = svg("svg", { id: "arcs", "aria-hidden": true });
const ruler = new OffscreenCanvas(1, 1).getContext("2d");

function drawArcs() {
  if (!arcLayer.isConnected || !$("#reading").clientWidth) return;
  for (const strut of document.querySelectorAll(".strut")) strut.remove();
  const tags = new Map([...document.querySelectorAll(".tag")].map((tag) => [Number(tag.dataset.owner), tag]));
  const all = decisions();
  // Where the words of an argument lie within its event's own, the underlines already say so.
  const isPlain = ({ kind, source, target }) => kind === "argument" && overlap(all[source].event.trigger, all[target].event.trigger);
  const arcs = links().filter((link) => isChosenLink(link) || link.onlyGold || (holds(link) && (isLit(link) || !isPlain(link))))
    .map((link) => ({ link, ends: [link.source, link.target].map((key) => ({ tag: tags.get(key) })) }))
    .filter(({ ends }) => ends.every(({ tag }) => tag));
  const measure = () => {
    const origin = arcLayer.getBoundingClientRect();
    for (const end of arcs.flatMap(({ ends }) => ends)) {
      const { left, width, top, bottom } = end.tag.getBoundingClientRect();
      Object.assign(end, { left: left - origin.left, width, top: top - origin.top, bottom: bottom - origin.top });
    }
  };
  const text = $(".text");
  const margin = text.offsetLeft - 6;
  measure();
  spreadEnds(arcs);
  const { fontFamily, lineHeight } = getComputedStyle(text);
  const frame = { margin, width: $("#reading").clientWidth, lineHeight: parseFloat(lineHeight) };
  ruler.font = `600 10px ${fontFamily}`;
  const runs = arcs.flatMap((arc) => (arc.runs = runsOf(arc, frame)));
  for (const line of Map.groupBy(runs, ({ over }) => Math.round(over.top)).values()) {
    const lanes = assignLanes(line);
    line[0].over.tag.append(h("span.strut", { style: { "vertical-align": `${lanes * LANE + 2}px` } }));
  }
  assignLanes(arcs.filter(({ runs }) => runs.length > 1).map((arc) => {
    const [from, to] = arc.ends.map(({ top }) => top).sort((a, b) => a - b);
    return Object.assign(arc, { from, to });
  }));
  measure();
  const { offsetTop, offsetHeight } = arcLayer.previousElementSibling;
  arcLayer.style.height = `${offsetTop + offsetHeight + parseFloat(getComputedStyle($("#reading")).paddingBottom)}px`;
  fill(arcLayer, arcs.sort((a, b) => isLit(a.link) - isLit(b.link)).map((arc) => arrow(arc, margin)));
}

const isChosenLink = ({ key }) => key === place.chosen;
const isLit = (link) => [link.key, link.source, link.target].includes(place.chosen);

/** The arrows that meet at a tag stand side by side, in the order that keeps them from crossing. */
function spreadEnds(arcs) {
  const ends = arcs.flatMap(({ ends: [a, b] }) => [[a, b], [b, a]]);
  const order = ([end, other]) => 1 / (other.left - end.left || 1);
  for (const own of Map.groupBy(ends, ([{ tag }]) => tag).values()) {
    own.sort((a, b) => order(b) - order(a)).sort((a, b) => Math.sign(order(a)) - Math.sign(order(b)));
    own.forEach(([end], at) => (end.x = end.left + (end.width * (at + 1)) / (own.length + 1)));
  }
}

/** The level stretches of an arrow, each `over` the line of one end. Each is wide enough for its words. */
function runsOf({ link, ends }, { margin, width, lineHeight }) {
  const half = ruler.measureText(arcWords(link)).width / 2;
  const run = (over, a, b) => {
    const middle = Math.max(margin + half, Math.min((a + b) / 2, width - half));
    return { over, middle, from: Math.min(a, b, middle - half) - 3, to: Math.max(a, b, middle + half) + 3 };
  };
  const [upper, lower] = ends.toSorted((a, b) => a.top - b.top);
  if (lower.top - upper.top < 1.5 * lineHeight) return [run(lower, upper.x, lower.x)];
  return ends.map((end) => run(end, margin, end.x));
}

/** The shortest lie lowest. Returns how many lanes there are. */
function assignLanes(runs) {
  const lanes = [];
  for (const run of runs.toSorted((a, b) => a.to - a.from - (b.to - b.from))) {
    const free = lanes.findIndex((lane) => lane.every((other) => other.to < run.from || run.to < other.from));
    run.lane = free < 0 ? lanes.push([]) - 1 : free;
    lanes[run.lane].push(run);
  }
  return lanes.length;
}

const arcWords = (link) => [link.error && ERROR_WORDS[link.error.kind], spaced(link.name)].filter(Boolean).join(" ");

function arrow({ link, ends, runs, lane }, margin) {
  const height = (run) => run.over.top - FIRST_LANE - run.lane * LANE;
  const levels = [height(runs[0]), height(runs.at(-1))];
  const [from, to] = ends.map((end, at) => [end.x, levels[at] > end.top ? end.bottom + 1 : end.top - 1]);
  const side = Math.max(1, margin - 4 * lane);
  const round = runs.length > 1 ? levels.map((level) => [side, level]) : [];
  const head = ([x, y], level) => `M${x} ${y} l-3.5 ${6 * Math.sign(level - y)} h7 z`;
  const path = rounded([from, [from[0], levels[0]], ...round, [to[0], levels[1]], to]);
  const group = svg("g", {
    "data-kind": link.kind,
    "data-chosen": isLit(link),
    "data-error": Boolean(link.error),
    "data-absent": !holds(link),
  },
  svg("path", { class: "reach", d: path }),
  svg("path", { class: "line", d: path }),
  svg("path", { class: "head", d: head(to, levels[1]) + (isSymmetric(link) ? head(from, levels[0]) : "") }),
  runs.map((run) => svg("text", { x: run.middle, y: height(run) - 4 }, arcWords(link))));
  group.addEventListener("click", () => chooseFromText(link.key));
  return group;
}

/** A path through points that are level or plumb with each other, with its corners rounded. */
function rounded(points) {
  const toward = ([x, y], [otherX, otherY]) => {
    const step = (by) => Math.sign(by) * Math.min(BEND, Math.abs(by) / 2);
    return [x + step(otherX - x), y + step(otherY - y)];
  };
  const corners = points.slice(1, -1).map((it, at) => `L${toward(it, points[at])} Q${it} ${toward(it, points[at + 2])}`);
  return `M${points[0]} ${corners.join(" ")} L${points.at(-1)}`;
}
