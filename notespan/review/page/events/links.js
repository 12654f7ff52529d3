// Links between events: relations, and arguments that hold an event. A link is {kind, name, source, target}.
// Its ends are keys of decisions, so it follows an event that is moved or retyped. The answer on a link is
// whether it holds, under a key that says what it is. To change one is to reject it and add another.

const isLinkKey = (key) => String(key).startsWith("[");
const isSymmetric = ({ kind, name }) => kind === "relation" && Boolean(index.relations[name]?.symmetric);
const reversed = (link) => ({ ...link, source: link.target, target: link.source });

function linkKey(link) {
  const { kind, name, source, target } = isSymmetric(link) && link.source > link.target ? reversed(link) : link;
  return JSON.stringify([kind, name, source, target]);
}

function linkAt(key) {
  const [kind, name, source, target] = JSON.parse(key);
  return { kind, name, source, target };
}

/** Each kind and name of link that the guideline allows from an event of one type to one of another. */
function linksBetween(source, target) {
  const joins = (it, from, to) => it.from.includes(from) && it.to.includes(to);
  return [
    ...Object.entries(index.relations)
      .filter(([, it]) => joins(it, source, target) || (it.symmetric && joins(it, target, source)))
      .map(([name]) => ({ kind: "relation", name })),
    ...Object.entries(index.types[source].arguments)
      .filter(([, it]) => it.events?.includes(target))
      .map(([name]) => ({ kind: "argument", name })),
  ];
}

/** Those links between two of the decisions. */
function possibleLinks(all, source, target) {
  const ends = [all[source], all[target]];
  if (source === target || ends.some((end) => !end || end.verdict === "rejected")) return [];
  return linksBetween(...ends.map(({ event }) => event.type)).map((link) => ({ ...link, source, target }));
}

const isPossible = (all, link) => possibleLinks(all, link.source, link.target).some((it) => linkKey(it) === linkKey(link));

/** One for each link that was extracted or answered. `dropped` says why its ends keep it from holding for now. */
function linksOn(note, own) {
  const all = decisionsOn(note, own);
  const extracted = new Map((note.links ?? []).map((link) => [linkKey(link), link]));
  return [...new Set([...extracted.keys(), ...Object.keys(own.answers).filter(isLinkKey)])].map((key) => {
    const link = extracted.get(key) ?? linkAt(key);
    const holds = own.answers[key] ?? (own.finished || null);
    const [yes, no] = extracted.has(key) ? ["accepted", "rejected"] : ["added", "withdrawn"];
    const ends = [link.source, link.target];
    // What came with the results stays, even against the guideline, for as long as its ends keep their types.
    const asExtracted = extracted.has(key) && ends.every((end) => all[end].event.type === note.events[end].type);
    const dropped = ends.some((end) => all[end].verdict === "rejected") ? "an end is rejected"
      : !asExtracted && !isPossible(all, link) ? "it does not fit these types" : undefined;
    return { ...link, key, verdict: holds == null ? null : holds ? yes : no, dropped };
  });
}

/** The open note's, with those that only the gold has. Their ends are keys of entries. */
function links() {
  const note = noteAt(place.note);
  const own = linksOn(note, workOn(place.note)).filter(({ verdict }) => verdict !== "withdrawn");
  const missed = (note.missed ?? []).map((link) => ({ ...link, key: linkKey(link), onlyGold: true }));
  return [...own, ...missed.filter(({ key }) => !own.some((link) => link.key === key))];
}

const holds = (link) => !link.onlyGold && !link.dropped && link.verdict !== "rejected";
const chosenLink = () => (isLinkKey(place.chosen) ? links().find(({ key }) => key === place.chosen) : null);

function judgeLink(link, keep) {
  // One that was added goes for good, so the choice must not stay on it.
  if (!keep && link.verdict === "added" && isChosenLink(link)) place.chosen = link.source;
  if (!link.onlyGold) answer(link.key, keep);
  else if (keep && isPossible(decisions(), link)) answer(link.key, true);
  else if (keep) say("Only the gold has this link, and the events here cannot take it.");
}

function addLink(link, replaced) {
  edit((own) => Object.assign(own.answers, replaced && { [replaced.key]: false }, { [linkKey(link)]: true }));
  // After a new link the event stays chosen, since it often has another.
  if (replaced) choose(linkKey(link));
  else reveal(itemElement(linkKey(link)));
}

function reverseChosen() {
  const link = chosenLink();
  if (!link || !holds(link)) return;
  if (isSymmetric(link)) say(`${spaced(link.name)} says the same in both directions.`);
  else if (isPossible(decisions(), reversed(link))) addLink(reversed(link), link);
  else say(`The guideline has no ${spaced(link.name)} in the other direction.`);
}

/** What could join the chosen event to another, in either direction; or the chosen link with that as its target. */
function newLinks(others) {
  const [all, moved] = [decisions(), chosenLink()];
  const there = new Set(links().filter(holds).map(({ key }) => key));
  return others.map((other) => {
    const options = moved
      ? [{ ...moved, target: other }].filter((link) => holds(moved) && isPossible(all, link))
      : [...possibleLinks(all, place.chosen, other), ...possibleLinks(all, other, place.chosen).filter((it) => !isSymmetric(it))];
    return options.filter((link) => !there.has(linkKey(link)));
  });
}

/** Offers the events that fit, the nearest first. Those in other lines of the text, or on its own words, come later. */
function startLink() {
  const [all, note] = [decisions(), noteAt(place.note)];
  const from = all[chosenLink()?.source ?? place.chosen]?.event.trigger;
  const fitting = newLinks(range(all.length));
  const characters = charactersOf(note.id) ?? [];
  const distance = (span) => {
    const [first, last] = [Math.min(span.start, from.start), Math.max(span.start, from.start)];
    return last - first + characters.length * (overlap(span, from) || characters.slice(first, last).includes("\n"));
  };
  const among = all.flatMap(({ event }, owner) => (fitting[owner].length ? [{ ...event.trigger, note: note.id, owner }] : []));
  if (among.length) openPicker(among.sort((a, b) => distance(a) - distance(b)));
  else say("No other event here can be linked to this.");
}

function linkOffers(other) {
  const [all, moved] = [decisions(), chosenLink()];
  const end = (key) => `${spaced(all[key].event.type)} “${all[key].event.trigger.text}”`;
  return [...Map.groupBy(newLinks([other])[0], (link) => `${end(link.source)} → ${end(link.target)}`)]
    .map(([ends, own]) => [ends, own.map((link) => [linkWords(link), () => addLink(link, moved)])]);
}

const linkWords = ({ kind, name }) => (kind === "argument" ? `${spaced(name)} (argument)` : spaced(name));

/** Tells of the links that a change of an event has taken with it. */
function tellOfDropped(change) {
  const count = () => links().filter(({ dropped }) => dropped).length;
  const before = count();
  change();
  if (count() > before) say(`That drops ${plural(count() - before, "link")}, until you change the event back.`);
}

function writeLinks(note, own) {
  const all = decisionsOn(note, own);
  const inOrder = ({ event: a }, { event: b }) =>
    a.trigger.start - b.trigger.start || a.trigger.end - b.trigger.end || (a.type > b.type) - (a.type < b.type);
  const written = linksOn(note, own).map((link) => {
    const turned = isSymmetric(link) && inOrder(all[link.source], all[link.target]) > 0;
    const { kind, name, source, target, verdict, dropped, attributes } = turned ? reversed(link) : link;
    return { kind, name, source, target, verdict, dropped, attributes };
  });
  return written.length ? written : undefined;
}

function readLinks(note, { decisions, links: saved }) {
  if (!saved) return {};
  const extracted = saved.filter(({ verdict }) => !["added", "withdrawn"].includes(verdict));
  const fits = sameJson(...[extracted, note.links ?? []].map((all) => [...new Set(all.map(linkKey))].sort()))
    && saved.every(({ source, target }) => decisions[source] && decisions[target]);
  if (!fits) throw new Mismatch(`its note ${note.id} has other links than on this page.`);
  return Object.fromEntries(saved.filter(({ verdict }) => verdict)
    .map((link) => [linkKey(link), ["accepted", "added"].includes(link.verdict)]));
}
