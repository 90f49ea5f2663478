// Line charts. They are drawn at the size that they are shown, so that their text never shrinks.

const DASHES = ["", "8 4", "2 4", "12 4 2 4", "5 5", "1 3"];

/** Round values from `low` to `high`. With `roundSeconds` they are round times. @param {number} low @param {number} high @param {number} most @param {number} [roundSeconds] */
function ticks(low, high, most, roundSeconds) {
  const rough = (high - low) / most;
  const day = roundSeconds ? 86400 / roundSeconds : 0;
  const minutes = [0.5, 1, 2, 5, 10, 15, 30, 60, 120, 240, 360, 720];
  const clockSteps = roundSeconds
    ? [1, ...minutes.map((size) => (size * 60) / roundSeconds).filter(Number.isInteger)]
    : [];
  const unit = day ? day * Math.max(1, 10 ** Math.floor(Math.log10(rough / day))) : 10 ** Math.floor(Math.log10(rough));
  const step = [...clockSteps, ...[1, 2, 5, 10].map((times) => times * unit)].find((size) => size >= rough) ?? rough;
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, index) => (first + index) * step);
}

class Chart {
  /** @param {string} title @param {ChartData} data @param {number} roundSeconds @param {number} height */
  constructor(title, data, roundSeconds, height) {
    this.data = data;
    this.roundSeconds = roundSeconds;
    this.height = height;
    const points = data.curves.flatMap((curve) => curve[1]);
    this.places = [...new Set([...points.map((point) => point[0]), ...data.misses, ...data.all_met])].sort(
      (a, b) => a - b,
    );
    this.left = data.across.unit === null ? 0 : this.places[0];
    this.right = Math.max(this.left + 1e-9, ...this.places) || 1;
    const values = [...points.map((point) => point[1]), ...data.goals.map((goal) => goal[1])];
    this.bottom = Math.min(0, ...values);
    this.top = Math.max(...values) > 0 ? Math.max(...values) : 1;
    this.margin = data.up.unit === null ? 70 : 56;
    this.width = 300;
    /** The place whose values are on show. @type {number | null} */
    this.pointed = null;
    /** @type {number | null} */
    this.now = null;
    this.cursors = svg("g");
    this.picture = svg("svg", { height, "aria-hidden": true });
    this.readout = html("div", { class: "readout", "aria-live": "polite" });
    const frame = html(
      "div",
      {
        class: "plot",
        tabindex: 0,
        role: "group",
        "aria-label": `Chart: ${title}. The arrow keys read its values.`,
        pointermove: (/** @type {PointerEvent} */ event) =>
          this.pointAt(event.clientX - frame.getBoundingClientRect().left),
        pointerleave: () => this.point(null),
        blur: () => this.point(null),
        keydown: (/** @type {KeyboardEvent} */ event) => {
          const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
          if (step) this.point(clamp((this.pointed ?? -1) + step, 0, this.places.length - 1));
        },
      },
      [this.picture, this.readout],
    );
    this.element = html("figure", { class: "chart" }, [frame, html("figcaption", { class: "row" }, this.key())]);
    new ResizeObserver(() => this.draw(frame.clientWidth)).observe(frame);
  }

  /** @param {Scale} scale @param {number} value */
  show({ unit }, value) {
    return unit === null ? clock(value, this.roundSeconds) : `${figure(value)}${unit === "%" ? "" : " "}${unit}`.trim();
  }

  /** @param {number} value */
  x(value) {
    return this.margin + ((value - this.left) / (this.right - this.left)) * (this.width - this.margin - 28);
  }

  /** @param {number} value */
  y(value) {
    return this.height - 24 - ((value - this.bottom) / (this.top - this.bottom)) * (this.height - 34);
  }

  /** @returns {Child[]} */
  key() {
    const { curves, goals, misses, all_met: allMet, across, up } = this.data;
    const entry = (/** @type {Child} */ sample, /** @type {string} */ name) =>
      html("span", {}, [svg("svg", { width: 26, height: 12, "aria-hidden": true }, [sample]), " ", name]);
    return [
      html("span", {}, [`↑ ${up.name}  → ${across.name}`]),
      ...curves.map(([name], index) => name && entry(curve("0,6 26,6", index), name)),
      ...goals.map(([name]) => entry(svg("path", { class: "goal", d: "M0 6H26" }), name)),
      allMet.length > 0 && entry(svg("rect", { class: "met", width: 26, height: 12 }), "every goal is met"),
      misses.length > 0 && html("span", { class: "bad" }, ["✗ goal missed"]),
    ];
  }

  /** @param {number} width */
  draw(width) {
    if (width === 0) return;
    this.width = width;
    const { curves, goals, misses, all_met: allMet, across, up, steps } = this.data;
    const timed = (/** @type {Scale} */ scale) => (scale.unit === null ? this.roundSeconds : undefined);
    const level = (/** @type {number} */ value) => `M${this.x(this.left)} ${this.y(value)}H${this.x(this.right)}`;
    const band = (/** @type {number} */ place) => {
      const at = this.places.indexOf(place);
      const [from, to] = [at - 1, at + 1].map((next) => this.x((place + (this.places[next] ?? place)) / 2));
      return svg("rect", {
        class: "met",
        x: from,
        width: Math.max(2, to - from),
        y: this.y(this.top),
        height: this.height - 34,
      });
    };
    const corners = (/** @type {Point[]} */ line) =>
      line.map(
        ([a, b], at) => `${steps && at > 0 ? `${this.x(a)},${this.y(line[at - 1][1])} ` : ""}${this.x(a)},${this.y(b)}`,
      );
    this.picture.setAttribute("width", String(width));
    this.picture.replaceChildren(
      ...allMet.map(band),
      ...ticks(this.bottom, this.top, this.height / 40, timed(up)).flatMap((value) => [
        svg("path", { class: "grid", d: level(value) }),
        svg("text", { x: this.margin - 6, y: this.y(value) + 4, "text-anchor": "end" }, [this.show(up, value)]),
      ]),
      ...ticks(this.left, this.right, width / 90, timed(across)).map((value) =>
        svg("text", { x: this.x(value), y: this.height - 6, "text-anchor": "middle" }, [this.show(across, value)]),
      ),
      ...goals.map(([, value]) => svg("path", { class: "goal", d: level(value) })),
      ...curves.map(([, line], index) => curve(corners(line).join(" "), index)),
      ...misses.map((value) =>
        svg("text", { class: "bad", x: this.x(value), y: this.y(this.bottom) - 4, "text-anchor": "middle" }, ["✗"]),
      ),
      this.cursors,
    );
    this.drawCursors();
  }

  drawCursors() {
    const places = { now: this.now, pointer: this.pointed === null ? null : this.places[this.pointed] };
    const lines = Object.entries(places).map(
      ([name, place]) =>
        place !== null &&
        svg("path", { class: name, d: `M${this.x(place)} ${this.y(this.bottom)}V${this.y(this.top)}` }),
    );
    patch(this.cursors, lines);
  }

  /** Marks the moment that the map shows. @param {number} round */
  mark(round) {
    this.now = round;
    this.drawCursors();
  }

  /** @param {number} pixels */
  pointAt(pixels) {
    const gaps = this.places.map((place) => Math.abs(this.x(place) - pixels));
    this.point(gaps.indexOf(Math.min(...gaps)));
  }

  /** Shows the values at one of its places. @param {number | null} index */
  point(index) {
    this.pointed = index;
    this.drawCursors();
    if (index === null) return this.readout.replaceChildren();
    const { curves, across, up, steps } = this.data;
    const place = this.places[index];
    const values = curves.map(([name, line]) => {
      const point = line.findLast(([at]) => (steps ? at <= place : at === place));
      return `${name || up.name}: ${point ? this.show(up, point[1]) : "never"}`;
    });
    this.readout.replaceChildren(...[this.show(across, place), ...values].map((text) => html("div", {}, [text])));
    this.readout.classList.toggle("left", this.x(place) > this.width / 2);
  }
}

/** @param {string} points @param {number} index */
function curve(points, index) {
  return svg("polyline", { points, stroke: `var(--series-${index})`, "stroke-dasharray": DASHES[index] });
}
