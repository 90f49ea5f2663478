// Tables, charts and heat maps.

/** @param {Note} note */
function noteOf({ text, warns }) {
  return html("p", { class: warns ? "warning" : "quiet" }, [text]);
}

/** @param {Section} section */
function sectionOf({ title, header, rows, shades, curves, across, gives_times: times, misses, notes }) {
  const drawn = curves.some((curve) => curve[1].length > 0);
  if (rows.length === 0 && !drawn) return null;
  const cell = (/** @type {string} */ text, /** @type {number | undefined} */ badness) => {
    const element = html("td", {}, [text]);
    if (badness !== undefined)
      Object.assign(element.style, { background: shade(badness).fill, color: shade(badness).ink });
    return element;
  };
  const table = html("table", {}, [
    header.length > 0 &&
      html("thead", {}, [
        html(
          "tr",
          {},
          header.map((text) => html("th", { scope: "col" }, [text])),
        ),
      ]),
    html(
      "tbody",
      {},
      rows.map((row, down) =>
        html(
          "tr",
          {},
          row.map((text, along) => cell(text, shades[down]?.[along - 1])),
        ),
      ),
    ),
  ]);
  return html("section", { class: "card" }, [
    html("h2", {}, [title]),
    html("div", { class: drawn && rows.length > 0 ? "split" : "" }, [
      drawn && chart(title, curves, { width: rows.length > 0 ? 700 : 1000, height: 240, across, misses, times }),
      rows.length > 0 && html("div", { class: "scroll", tabindex: 0 }, [table]),
    ]),
    ...notes.map(noteOf),
  ]);
}
