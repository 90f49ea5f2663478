// Inputs for the fields that the catalogue describes.

/** @typedef {{ target: HTMLInputElement }} Changed */

/** "NorthEast" as "North east". @param {string} word */
function spaced(word) {
  return word.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
}

/** The control alone. @param {Catalogue} catalogue @param {Field} field @param {string} value @param {(value: string) => void} commit @param {boolean} mayBeEmpty */
function controlOf(catalogue, { input, of, usual, label }, value, commit, mayBeEmpty) {
  if (input === "flag") {
    const change = (/** @type {Changed} */ { target }) => commit(String(target.checked));
    return html("input", { type: "checkbox", checked: (value || String(of)) === "true", change });
  }
  if (input === "word" || input === "name") {
    /** @type {string[]} */
    const known = input === "word" ? of : catalogue.lists[of];
    const own = known.find((option) => option.toLowerCase() === value.toLowerCase()) ?? value;
    const options = [...new Set([...(mayBeEmpty ? [""] : []), ...known, own])];
    const shown = options.map((option) =>
      option ? (input === "word" ? spaced(option) : option) : `(${spaced(usual) || "none"})`,
    );
    return menu(label, shown, options.indexOf(own), (index) => commit(options[index]));
  }
  const change = (/** @type {Changed} */ { target }) => commit(target.value);
  return html("input", {
    value,
    placeholder: usual,
    "aria-label": label,
    autocomplete: "off",
    spellcheck: "false",
    change,
  });
}

/**
 * A field with its label, its unit and any error.
 * @param {Catalogue} catalogue @param {Field} field @param {string} value @param {(value: string) => void} commit
 * @param {{ error?: string, mayBeEmpty?: boolean }} options
 */
function fieldOf(catalogue, field, value, commit, { error, mayBeEmpty = true } = {}) {
  const alert = error && html("span", { class: "bad", role: "alert" }, [error]);
  if (field.input === "words") {
    const ticked = value.split(", ").filter(Boolean);
    const flip = (/** @type {string} */ word) =>
      commit((ticked.includes(word) ? ticked.filter((other) => other !== word) : [...ticked, word]).join(", "));
    const boxes = /** @type {string[]} */ (field.of).map((word) =>
      tick(spaced(word), ticked.includes(word), () => flip(word)),
    );
    return html("fieldset", { class: "row" }, [html("legend", {}, [field.label]), ...boxes, alert]);
  }
  const control = controlOf(catalogue, field, value, commit, mayBeEmpty);
  if (error) control.setAttribute("aria-invalid", "true");
  const measured = field.input === "point" ? "length" : field.input === "sized" && field.of;
  const unit = catalogue.units.find(([name]) => name === measured)?.[1].symbol ?? "";
  return html("label", { class: "field", "data-key": field.name }, [
    html("span", {}, [field.label]),
    control,
    html("span", { class: "quiet" }, [unit]),
    alert,
  ]);
}

/** @param {string} label @param {boolean} checked @param {(checked: boolean) => void} change */
function tick(label, checked, change) {
  const box = html("input", {
    type: "checkbox",
    checked,
    change: (/** @type {Changed} */ { target }) => change(target.checked),
  });
  return html("label", { class: "tick", "data-key": label }, [box, label]);
}

/** The titles of the folds that are open. @type {Set<string>} */
const openFolds = new Set();

/** A part that is folded away. It is built only while it is open, since its lists can be long. @param {Viewer} viewer @param {string} title @param {() => Child} contents */
function fold(viewer, title, contents) {
  const isOpen = openFolds.has(title);
  const flip = (/** @type {{ target: HTMLDetailsElement }} */ { target }) => {
    if (target.open) openFolds.add(title);
    else openFolds.delete(title);
    viewer.draw();
  };
  return html("details", { "data-key": title, open: isOpen, toggle: flip }, [
    html("summary", {}, [title]),
    isOpen && contents(),
  ]);
}

/** A button that can be unavailable without losing the focus. @param {string} label @param {boolean} isAvailable @param {() => void} click */
function available(label, isAvailable, click) {
  return button(label, () => isAvailable && click(), { "aria-disabled": String(!isAvailable) });
}

/** The round metric figures that stand in for the usual values. @type {Typed} */
const IN_METRIC = {
  "1 ft": "0.3",
  "4 ft": "1.2",
  "5 ft": "1.5",
  "10 ft": "3",
  "30 ft": "9",
  "4d10 ft": "7",
  "50 cfm": "1.5",
  "100 cfm": "3",
};

/** A usual value such as "4d10 ft", in the unit that is shown beside it. @param {Catalogue} catalogue @param {string} usual */
function plainly(catalogue, usual) {
  const [value, unit] = usual.split(" ");
  return catalogue.units.some(([, { symbol }]) => symbol === unit) ? value : (IN_METRIC[usual] ?? usual);
}

/** @param {string} text */
function fromBase64(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < letters.length; at++) bytes[at] = letters.charCodeAt(at);
  return bytes;
}
