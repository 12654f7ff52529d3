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
const sameJson = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const quoted = (words) => h("q", null, words);
const button = (selector, words, onclick, properties) => h(`button${selector}`, { onclick, ...properties }, words);

function say(...words) {
  fill($("#message"), words).hidden = !words.some(Boolean);
}

/** Shows a dialog, and resolves once it is closed: with the value of the button that closed it, if one did. */
function ask(title, ...content) {
  const dialog = fill($("#dialog"), h("form", { method: "dialog" }, h("h2", null, title), content));
  dialog.ariaLabel = title;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
}

/** Not `scrollIntoView`, which would scroll a notebook's page as well. */
function reveal(element) {
  const pane = element?.closest("#reading, #panel");
  if (!pane) return;
  const [box, view] = [element.getBoundingClientRect(), pane.getBoundingClientRect()];
  const headroom = 10 + (element.closest(".source")?.querySelector("header")?.offsetHeight ?? 0);
  const table = element.closest(".table");
  if (table && (box.left < view.left || box.right > view.right)) table.scrollLeft += box.left - view.left - 80;
  if (box.top >= view.top + headroom && box.bottom <= view.bottom) return;
  pane.scrollTop += box.top - view.top - Math.max(headroom, (view.height - box.height) / 3);
}

/** Whether that share of it shows in its pane, or it fills most of the pane. */
function inSight(element, share = 0.98) {
  if (!element) return false;
  const [box, view] = [element, element.closest("#reading, #panel")].map((it) => it.getBoundingClientRect());
  const showing = Math.min(box.bottom, view.bottom) - Math.max(box.top, view.top);
  return showing > 0 && showing >= Math.min(share * box.height, 0.7 * view.height);
}
