// Building elements. A string child always becomes a text node, so no note is ever parsed as HTML.

const $ = (selector) => document.querySelector(selector);

/** `h("p.small", {title, onclick, style: {"--colour": c}}, ...children)`. Null and false are left out. */
function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (value == null || value === false) continue;
    if (name === "style") Object.entries(value).forEach((pair) => element.style.setProperty(...pair));
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

/** Replaces the children. A control with a `data-key` keeps the focus, though it is built anew. */
function fill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child != null && child !== false) element.append(child);
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
  return element;
}

/** Each choice is a value, its words and perhaps a tooltip. */
function dropdown(name, choices, value, choose) {
  const options = choices.map(([own, words, title]) =>
    h("option", { value: own, title, selected: own === value }, words));
  const onchange = (event) => choose(event.target.value);
  return h("select", { "aria-label": name, "data-key": name, onchange }, options);
}

const number = new Intl.NumberFormat("en").format;
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const spaced = (name) => name.replaceAll("_", " ").trim();
const range = (length) => Array.from({ length }, (_, position) => position);

function say(words) {
  fill($("#message"), words).hidden = !words;
}

function download(name, content, type) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
