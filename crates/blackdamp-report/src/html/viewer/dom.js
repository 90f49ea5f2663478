// Building elements. Text goes only into text nodes and attribute values, so names stay text.

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number | boolean | ((event: any) => void)>} attributes Functions are listeners.
 * @param {Child[]} children
 * @returns {E}
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false) element.setAttribute(name, String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Parameters<typeof fill>[1]} attributes
 * @param {Child[]} children
 */
function html(tag, attributes = {}, children = []) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag
 * @param {Parameters<typeof fill>[1]} attributes
 * @param {Child[]} children
 */
function svg(tag, attributes = {}, children = []) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} label @param {() => void} click */
function button(label, click, disabled = false) {
  return html("button", { type: "button", click, disabled }, [label]);
}

/** @param {string} label @param {string[]} options @param {(index: number) => void} choose */
function menu(label, options, choose = () => {}, chosen = 0) {
  const items = options.map((option, index) => html("option", { selected: index === chosen }, [option]));
  const select = html("select", { "aria-label": label, change: () => choose(select.selectedIndex) }, items);
  return select;
}

/** The length of a round in the trial on show. The viewer sets it. */
const pace = { seconds: 60 };

/** Rounds as clock time. @param {number} rounds */
function clock(rounds) {
  const total = Math.round(rounds * pace.seconds);
  const days = total >= 3 * 86400 ? Math.floor(total / 86400) : 0;
  const [hours, minutes, seconds] = [Math.floor(total / 3600) - days * 24, Math.floor(total / 60) % 60, total % 60];
  const parts = [days && `${days} days`, hours && `${hours}h`, minutes && `${minutes}m`, seconds && `${seconds}s`];
  return parts.filter(Boolean).join(" ") || "0m";
}

/** @param {number} value */
function figure(value) {
  return value.toLocaleString("en", { maximumSignificantDigits: 3 });
}

/** @param {Unit} unit @param {number} value */
function convert({ size, offset }, value) {
  return (value - offset) / size;
}

/** A value in feet, cubic feet or °F, written in a unit. @param {Unit} unit @param {number} value */
function measure(unit, value) {
  return `${figure(convert(unit, value))} ${unit.symbol}`;
}

/** A fill that darkens steadily, so that it reads in grey and to the colour-blind, and ink to go on it. @param {number} badness */
function shade(badness) {
  const share = Math.min(1, Math.max(0, badness));
  return {
    fill: `oklch(${0.97 - 0.6 * share} ${0.02 + 0.13 * Math.sin(share * 2.6)} ${100 - 130 * share})`,
    ink: share > 0.55 ? "#fff" : "#1d1a16",
  };
}
