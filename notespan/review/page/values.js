// What words come to, in a span or a record's leaf: a number or a date, and a code.

/** As `Leaf.text` has it. */
function valueText({ value, unit, words }) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (value == null) return words ?? "";
  const { low, high, exclusive } = value;
  const bound = (sign, end) => `${sign}${exclusive ? "" : "="}${end}`;
  const text = typeof value !== "object" ? String(value)
    : low == null ? bound("<", high) : high == null ? bound(">", low) : `${low} to ${high}`;
  return unit ? `${text} ${unit}` : text;
}

const codeLabel = ({ code, term, system, score }) =>
  h("span.code", { title: [system, score != null && `fits the words ${score.toFixed(2)}`].filter(Boolean).join(", ") },
    h("b", null, code), term && ` ${term}`);

/** The code of a span or a leaf. With `recode`, which takes the same with another code or none, it can be changed. */
function codeOf(owner, vocabulary, recode) {
  const { concept } = owner;
  if (!recode || !(concept || vocabulary)) return concept && codeLabel(concept);
  const change = async () => {
    const given = await askCode(owner, vocabulary);
    if (given !== concept) recode({ ...owner, concept: given });
  };
  return button(".quiet.recode", concept ? codeLabel(concept) : "+ code", change, { title: "Change the code (o)" });
}

/** The page holds no vocabulary, so it suggests the codes that occur in these results. */
async function askCode(owner, vocabulary) {
  const { concept } = owner;
  const known = index.concepts.filter((it) => it.vocabulary === (vocabulary ?? null)).map((it) => it.concept);
  const field = h("input", { "aria-label": "Code", list: "codes", value: concept?.code, autocomplete: "off", spellcheck: "false" });
  const asked = ask(`The code of “${owner.text ?? valueText(owner)}”`,
    h("p", null, "Type a code. Typing a term lists the codes that these results have for it."),
    field, h("datalist", { id: "codes" }, known.map(({ code, term }) => h("option", { value: code }, term))),
    h("footer", null, h("button", { value: "set" }, "OK"), concept && h("button", { value: "clear" }, "No code"),
      h("button.quiet", { value: "" }, "Cancel")));
  field.select();
  const [action, typed] = [await asked, field.value.trim()];
  if (!action || (action === "set" && typed === concept?.code)) return concept;
  if (action === "clear" || !typed) return undefined;
  const named = known.filter(({ term }) => term?.toLowerCase() === typed.toLowerCase());
  const systems = new Set([concept, ...known].flatMap((it) => it?.system ?? []));
  return known.find(({ code }) => code === typed)
    ?? (named.length === 1 ? named[0] : { code: typed, system: systems.size === 1 ? [...systems][0] : undefined });
}

const recodeKey = () => (index.hasCodes ? [[["o"], "Change the code", onChosen(() => $("#panel .recode")?.click())]] : []);
