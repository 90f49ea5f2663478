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

/** A button that can be unavailable without losing the focus. @param {string} label @param {boolean} isAvailable @param {() => void} click */
function available(label, isAvailable, click) {
  return button(label, () => isAvailable && click(), { "aria-disabled": String(!isAvailable) });
}

/** A usual value such as "4d10 ft", without a unit that is shown beside it anyway. @param {Catalogue} catalogue @param {string} usual */
function plainly(catalogue, usual) {
  const [value, unit] = usual.split(" ");
  return catalogue.units.some(([, { symbol }]) => symbol === unit) ? value : usual;
}

/** @param {string} text */
function fromBase64(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < letters.length; at++) bytes[at] = letters.charCodeAt(at);
  return bytes;
}
