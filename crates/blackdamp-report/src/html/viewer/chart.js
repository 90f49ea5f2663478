// Line charts.

const LINES = ["#0072b2", "#d55e00", "#009e73", "#1d1a16", "#cc79a7", "#e69f00"];
const DASHES = ["", "8 4", "2 4", "12 4 2 4", "5 5", "1 3"];

/** Round values from `low` to `high`. @param {number} low @param {number} high @param {boolean} time */
function ticks(low, high, time) {
  const rough = (high - low) / 6;
  const power = 10 ** Math.floor(Math.log10(rough));
  const [minute, day] = [60 / pace.seconds, 86400 / pace.seconds];
  const minutes = [0.5, 1, 2, 5, 10, 30, 60, 120, 240, 360, 720];
  const clockSteps = time ? [1, ...minutes.map((size) => size * minute).filter(Number.isInteger)] : [];
  const unit = time ? day * Math.max(1, 10 ** Math.floor(Math.log10(rough / day))) : power;
  const step = [...clockSteps, ...[1, 2, 5, 10].map((times) => times * unit)].find((size) => size >= rough) ?? rough;
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, index) => (first + index) * step);
}

/**
 * @param {string} title
 * @param {Section["curves"]} curves
 * @param {{ width: number, height: number, across?: string | null, now?: number, misses?: number[], times?: boolean }} options
 */
function chart(title, curves, { width, height, across, now, misses = [], times = false }) {
  const points = curves.flatMap((curve) => curve[1]);
  const xs = [...points.map((point) => point[0]), ...misses];
  const left = across ? Math.min(...xs) : 0;
  const right = Math.max(left + 1e-9, across ? left : 1, ...xs);
  const top = Math.max(...points.map((point) => point[1])) > 0 ? Math.max(...points.map((point) => point[1])) : 1;
  const margin = times ? 76 : 46;
  const x = (/** @type {number} */ value) => margin + ((value - left) / (right - left)) * (width - margin - 24);
  const y = (/** @type {number} */ value) => height - 24 - (value / top) * (height - 34);
  const marks = ticks(0, top, times).filter((_, index) => height > 150 || index % 2 === 0);
  const picture = svg("svg", { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title }, [
    ...marks.flatMap((value) => [
      svg("path", { class: "grid", d: `M${x(left)} ${y(value)}H${x(right)}` }),
      svg("text", { x: margin - 6, y: y(value) + 4, "text-anchor": "end" }, [times ? clock(value) : figure(value)]),
    ]),
    ...ticks(left, right, !across).map((value) =>
      svg("text", { x: x(value), y: height - 6, "text-anchor": "middle" }, [across ? figure(value) : clock(value)]),
    ),
    ...curves.map(([, line], index) =>
      svg("polyline", {
        points: line.map(([a, b]) => `${x(a)},${y(b)}`).join(" "),
        stroke: LINES[index],
        "stroke-dasharray": DASHES[index],
      }),
    ),
    ...misses.map((value) => svg("text", { class: "miss", x: x(value), y: y(0) - 4, "text-anchor": "middle" }, ["✗"])),
    now !== undefined && svg("path", { class: "now", d: `M${x(now)} ${y(0)}V${y(top)}` }),
  ]);
  const keys = curves.map(([name], index) => {
    const sample = svg("polyline", { points: "0,5 30,5", stroke: LINES[index], "stroke-dasharray": DASHES[index] });
    return name && html("span", {}, [svg("svg", { width: 30, height: 10 }, [sample]), " ", name]);
  });
  const caption = [
    ...keys,
    across && html("span", {}, [across]),
    misses.length > 0 && html("span", {}, ["✗ goal missed"]),
  ];
  return html("figure", {}, [picture, html("figcaption", { class: "row" }, caption)]);
}
