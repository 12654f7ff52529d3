// The file that holds the reviewer's work, in any mode. parsers/corrections.py reads it.

let reviewer = "";
/** The work as it is known to be in a file. A download proves nothing: the page is never told how it ended. */
let savedWork = null;

const isUnsaved = () => work.size > 0 && work !== savedWork;

/** Each name once, with this tab's own filled in. */
function named(names) {
  const all = (names.length ? names : [""]).map((name) => name || reviewer || "you");
  return [...Map.groupBy(all, (name) => name.toLowerCase()).values()].map(([first]) => first);
}

const byline = (names) => new Intl.ListFormat("en").format(named(names));

/** Resolves with whether there is now a name. */
async function askName() {
  const known = new Set([...work.values()].flatMap((own) => own.reviewers).filter(Boolean));
  const field = h("input", {
    "aria-label": "Your name",
    value: reviewer,
    required: true,
    pattern: "[^;]*[^;\\s][^;]*",
    autocomplete: "off",
  });
  const given = await ask(
    "Who is reviewing?",
    h(
      "p",
      null,
      "Saved files carry your name, so that your work can be told from another reviewer's. Write it the same way each time.",
    ),
    field,
    h(
      "footer",
      null,
      h("button", { value: ";" }, "OK"),
      [...known].map((name) => h("button", { value: name, formnovalidate: true }, `I am ${name}`)),
      h("button.quiet", { value: "", formnovalidate: true }, "Cancel"),
    ),
  );
  if (given) reviewer = (given === ";" ? field.value : given).trim().replace(/\s+/g, " ");
  drawProgress();
  drawNote();
  return Boolean(reviewer);
}

/** Each note that has work, in the order of the results. */
const workInOrder = () => [...work].sort(([a], [b]) => a - b).map(([position, own]) => [noteAt(position), own]);

function download(ending, content, type) {
  const name = `${index.stem}.${reviewer.replace(/[^\p{L}\p{N}]+/gu, "-")}.${ending}`;
  const href = URL.createObjectURL(new Blob([content], { type }));
  h("a", { href, download: name }).click();
  // The browser may first ask where to put it.
  setTimeout(() => URL.revokeObjectURL(href), 600_000);
  return name;
}

async function saveWork() {
  if (work.size === 0 || !(reviewer || (await askName()))) return;
  const notes = workInOrder().map(([note, own]) => ({
    id: note.id,
    finished: own.finished,
    reviewers: named(own.reviewers),
    changed: own.changed,
    ...mode.write(note, own),
    disputes: own.disputes.map((it) => ({ ...it, sides: it.sides.map((side) => ({ ...side, by: named(side.by) })) })),
  }));
  const content = JSON.stringify({ ...index.corrections, kind: mode.name, reviewer, ...mode.header?.(), notes }, null, 1);
  drawReceipt(download("corrections.json", `${content}\n`, "application/json"), content, work);
}

function drawReceipt(name, content, sent) {
  const unfinished = work.size - countProgress("finished");
  const confirmed = () => {
    savedWork = sent;
    fill($("#receipt"));
    drawProgress();
    afterLayout();
  };
  const byHand = () => {
    const text = h("textarea", { readonly: true, rows: 8, "aria-label": "The file's content" }, content);
    ask(
      "Save it by hand",
      h(
        "p",
        null,
        `Allow downloads for this page and save again. Or copy this text into a text editor,`,
        ` and save it as ${name}. It holds the notes.`,
      ),
      text,
      h("footer", null, h("button", null, "Close")),
    );
    text.select();
  };
  fill($("#receipt"), h("p.notice", null,
    h("span", null, "Is ", h("b", null, name), " in your downloads? The page cannot tell.",
      unfinished > 0 && ` It includes ${plural(unfinished, `unfinished ${mode.noteNoun}`)}, to go on with later.`),
    button("", "It is there", confirmed), button("", "It is not", byHand)));
}

/** A saved file belongs to other results than this page's. */
class Mismatch extends Error {}

async function openFiles(files) {
  const reports = [];
  for (const file of files) reports.push(openFile(file.name, await file.text().catch(() => "")));
  const disputed = place.listed.find((position) => progressOf(position) === "disputed");
  relist();
  if (disputed != null) openNote(disputed);
  drawProgress();
  say(reports.join(" "));
}

/** All of the file is merged, or none of it. Returns what to tell the reviewer. */
function openFile(name, content) {
  const merged = new Map(work);
  let opened;
  try {
    opened = content.trimStart().startsWith("{") ? readSaved(JSON.parse(content)) : mode.readOther(content);
    for (const [position, own] of opened) {
      const theirs = { ...own, file: name };
      merged.set(position, work.has(position) ? mergedWork(noteAt(position), work.get(position), theirs) : theirs);
    }
  } catch (error) {
    const unknown = "it is not a whole file that a review page saved.";
    return `${name} was not opened: ${error instanceof Mismatch ? error.message : unknown}`;
  }
  keepForUndo();
  if (work.size === 0) savedWork = merged;
  work = merged;
  const disputes = [...opened.keys()].flatMap((position) => openDisputes(work.get(position))).length;
  const toSettle = disputes ? `, with ${plural(disputes, "disagreement")} to settle` : "";
  return `Opened ${plural(opened.size, mode.noteNoun)} from ${name}${toSettle}.`;
}

function readSaved({ format, version, kind = "events", notes }) {
  if (format !== index.corrections.format) throw new TypeError();
  if (!(version <= index.corrections.version)) throw new Mismatch("a later version of notespan saved it.");
  if (kind !== mode.name) throw new Mismatch(`it was saved from a page of ${kind}.`);
  return new Map(notes.map((saved) => {
    const position = positionOf(saved.id);
    const { finished, reviewers = [], changed = null, disputes = [] } = saved;
    const answers = mode.read(noteAt(position), saved);
    const whole = mode.saysAll?.(noteAt(position), saved) ?? true;
    return [position, { finished: finished && whole, reviewers, changed, disputes, answers }];
  }));
}

let positionsById;

function positionOf(id) {
  positionsById ??= new Map(index.rows.map((row, position) => [row.id, position]));
  if (!positionsById.has(id)) throw new Mismatch(`it has ${id}, and this page does not.`);
  return positionsById.get(id);
}
