// Tables, charts and heat maps.

/** @param {Note} note */
function noteOf({ text, warns }) {
  return html("span", { class: warns ? "warning" : "quiet" }, [`${text} `]);
}

/** @param {Section} section @param {(play: number) => void} watch */
function tableOf({ title, header, rows, plays, shades }, watch) {
  const cell = (/** @type {string} */ text, /** @type {number | undefined} */ badness) => {
    const colours = badness !== undefined && shade(badness);
    return html("td", { style: colours && `background: ${colours.fill}; color: ${colours.ink}` }, [text]);
  };
  const lines = rows.map(([name, ...cells], row) => {
    const play = plays[row] ?? null;
    const head =
      play === null ? name : button(name, () => watch(play), { class: "link", "aria-label": `Watch ${name}` });
    return html("tr", {}, [
      html("th", { scope: "row" }, [head]),
      ...cells.map((text, column) => cell(text, shades[row]?.[column])),
    ]);
  });
  const headings = header.map((text) => (text ? html("th", { scope: "col" }, [text]) : html("td")));
  return html("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": title }, [
    html("table", {}, [html("thead", {}, [html("tr", {}, headings)]), html("tbody", {}, lines)]),
  ]);
}

/** @param {Section} section @param {number} roundSeconds @param {(play: number) => void} watch */
function sectionOf(section, roundSeconds, watch) {
  const { title, rows, chart, plays, notes } = section;
  const hasChart = chart?.curves.some((curve) => curve[1].length > 0);
  if (rows.length === 0 && !hasChart) return null;
  return html("section", { class: "card" }, [
    html("h2", {}, [title]),
    html("div", { class: hasChart && rows.length > 0 ? "split" : "" }, [
      chart && hasChart && new Chart(title, chart, roundSeconds, 240).element,
      rows.length > 0 && tableOf(section, watch),
    ]),
    html("p", {}, [
      ...notes.map(noteOf),
      plays.length > 1 && noteOf({ text: "Choose a name to watch it on the map.", warns: false }),
    ]),
  ]);
}
