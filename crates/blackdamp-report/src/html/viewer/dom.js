// Building and updating elements. Text goes only into text nodes and attribute values, so names stay text.

/** @typedef {Record<string, string | number | boolean | ((event: any) => void)>} Attributes Functions are listeners. */

/** @type {WeakMap<Node, Record<string, (event: Event) => void>>} */
const listeners = new WeakMap();
/** For each placeholder that `held` made, the element that it stands for. @type {WeakMap<Node, Element>} */
const standsFor = new WeakMap();
/** @type {WeakSet<Node>} */
const heldElements = new WeakSet();

/** The listener is looked up when the event comes, so that `patch` can change it. @param {Event} event */
function dispatch(event) {
  listeners.get(/** @type {Node} */ (event.currentTarget))?.[event.type]?.(event);
}

/** @param {Element} element @param {Record<string, (event: Event) => void>} byType */
function listen(element, byType) {
  listeners.set(element, byType);
  for (const type of Object.keys(byType)) element.addEventListener(type, dispatch);
}

/** @template {Element} E @param {E} element @param {Attributes} attributes @param {Child[]} children @returns {E} */
function fill(element, attributes, children) {
  /** @type {Record<string, (event: Event) => void>} */
  const byType = {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") byType[name] = value;
    else if (value !== false) element.setAttribute(name, String(value));
  }
  listen(element, byType);
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @template {keyof HTMLElementTagNameMap} T @param {T} tag @param {Attributes} attributes @param {Child[]} children */
function html(tag, attributes = {}, children = []) {
  return fill(document.createElement(tag), attributes, children);
}

/** @template {keyof SVGElementTagNameMap} T @param {T} tag @param {Attributes} attributes @param {Child[]} children */
function svg(tag, attributes = {}, children = []) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Stands in for an element that looks after itself, which `patch` puts in its place untouched. @param {Element} element */
function held(element) {
  const placeholder = html("template");
  standsFor.set(placeholder, element);
  heldElements.add(element);
  return placeholder;
}

/** @param {Node} node */
function identity(node) {
  return `${node.nodeName} ${node instanceof Element ? (node.getAttribute("data-key") ?? node.getAttribute("class")) : ""}`;
}

/** Makes a node that is on the page like a new one. What the user is typing is left alone. @param {Node} old @param {Node} next */
function morph(old, next) {
  if (!(old instanceof Element && next instanceof Element)) {
    if (old.nodeValue !== next.nodeValue) old.nodeValue = next.nodeValue;
    return;
  }
  if (old instanceof HTMLInputElement && next instanceof HTMLInputElement) {
    const isBeingTyped = old === document.activeElement && old.value !== old.defaultValue;
    if (old.defaultValue !== next.defaultValue && !isBeingTyped) old.value = next.defaultValue;
    old.checked = next.checked;
  }
  const chosen = next instanceof HTMLSelectElement ? next.selectedIndex : -1;
  // Whether a `details` is open is the user's business.
  for (const { name } of [...old.attributes])
    if (!next.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  for (const { name, value } of next.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  listen(old, listeners.get(next) ?? {});
  patch(old, [...next.childNodes]);
  if (old instanceof HTMLSelectElement) old.selectedIndex = chosen;
}

/**
 * Gives an element new children, but keeps each old one that has the same tag and `data-key`, or else class.
 * So controls keep their focus and what is typed in them, and lists keep their scroll.
 * @param {Element} parent @param {Child[]} children
 */
function patch(parent, children) {
  const reusable = Map.groupBy(
    [...parent.childNodes].filter((node) => !heldElements.has(node)),
    identity,
  );
  const wanted = children.flatMap((child) => {
    if (!child) return [];
    const next = typeof child === "string" ? new Text(child) : child;
    const old = standsFor.has(next) ? undefined : reusable.get(identity(next))?.shift();
    if (old) morph(old, next);
    else if (next instanceof Element)
      for (const inner of next.querySelectorAll("template")) inner.replaceWith(standsFor.get(inner) ?? "");
    return [old ?? standsFor.get(next) ?? next];
  });
  const kept = new Set(wanted);
  for (const node of [...parent.childNodes]) if (!kept.has(node)) node.remove();
  let place = parent.firstChild;
  for (const node of wanted) {
    if (node === place) place = place.nextSibling;
    else parent.insertBefore(node, place);
  }
}

/** @param {string} label @param {() => void} click @param {Attributes} attributes */
function button(label, click, attributes = {}) {
  return html("button", { type: "button", "data-key": label, click, ...attributes }, [label]);
}

/** A button that stays down. @param {string} label @param {boolean} isDown @param {() => void} click @param {Attributes} attributes */
function toggle(label, isDown, click, attributes = {}) {
  return button(label, click, { "aria-pressed": String(isDown), ...attributes });
}

/** @param {string} label @param {string[]} options @param {number} chosen @param {(index: number) => void} choose */
function menu(label, options, chosen, choose) {
  const items = options.map((option, index) => html("option", { selected: index === chosen }, [option]));
  const change = (/** @type {{ target: HTMLSelectElement }} */ event) => choose(event.target.selectedIndex);
  return html("select", { "aria-label": label, "data-key": label, change }, items);
}

/** Offers the user a file to keep. @param {string} name @param {Blob} contents */
function download(name, contents) {
  const href = URL.createObjectURL(contents);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const PREFERS_DARK = matchMedia("(prefers-color-scheme: dark)");

function isDark() {
  const { theme } = document.documentElement.dataset;
  return theme ? theme === "dark" : PREFERS_DARK.matches;
}
