// The names of rooms and levels. They keep their size at any zoom, and one that would cover another is left out.

/** The names that `import` gives to what a map leaves unnamed. They are shown only where they fit. */
const UNNAMED = /^(lone )?(corridor|chamber) /;
const LEAST_TEXT_PX = 11;

/** @type {Map<string, number>} */
const textWidths = new Map();

/** The width of a label at a size of 1 pixel. @param {Pen} pen @param {string} text */
function labelWidth(pen, text) {
  if (!textWidths.has(text)) {
    pen.font = `bold 100px ${SERIF}`;
    textWidths.set(text, pen.measureText(text).width / 100);
  }
  return textWidths.get(text) ?? 0;
}

/** A name on two lines of about equal length, if it has a space. @param {string} name */
function twoLines(name) {
  const spaces = [...name.matchAll(/ /g)].map((space) => space.index);
  const [at] = spaces.sort((a, b) => Math.abs(a - name.length / 2) - Math.abs(b - name.length / 2));
  return at === undefined ? [name] : [name.slice(0, at), name.slice(at + 1)];
}

/** @param {Pen} pen @param {string} text @param {Point} at @param {number} size */
function paintLabel(pen, text, at, size, ink = "#1d1a16", halo = FLOOR) {
  Object.assign(pen, { font: `bold ${size}px ${SERIF}`, strokeStyle: halo, lineWidth: 3, fillStyle: ink });
  pen.strokeText(text, ...at);
  pen.fillText(text, ...at);
}

/** @param {Pen} pen @param {Scene} scene @param {Scenery} scenery @param {View} view @param {Map<number, number>} tops @returns {Box[]} Where they are. */
function paintLabels(pen, { trial, now, chosen, forPlayers }, scenery, view, tops) {
  const { rooms, levels, are_apart: areApart } = trial.map;
  const rank = (/** @type {number} */ room) =>
    rooms[room].name === chosen?.name ? 0 : UNNAMED.test(rooms[room].name) ? 3 : tops.has(room) ? 1 : 2;
  /** @type {Box[]} */
  const boxes = [];
  /** The squares of the window, of this many pixels, that a label covers. */
  const [taken, SQUARE] = [new Set(), 6];
  const claim = (/** @type {Point} */ [x, y], /** @type {number} */ width, /** @type {number} */ height) => {
    const squares = [];
    for (let across = Math.floor((x - width / 2) / SQUARE); across <= (x + width / 2) / SQUARE; across++)
      for (let down = Math.floor((y - height / 2) / SQUARE); down <= (y + height / 2) / SQUARE; down++) {
        if (taken.has(across * 4096 + down)) return false;
        squares.push(across * 4096 + down);
      }
    for (const square of squares) taken.add(square);
    boxes.push([x - width / 2, y - height / 2, width, height]);
    return true;
  };
  inPixels(pen);
  Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  for (const room of scenery.roomsIn(now, view).sort((a, b) => rank(a) - rank(b))) {
    const { name, heart, radius, outline, elevation } = rooms[room];
    const [low, high] = scenery.rooms[room].bounds;
    const space = (outline.length > 4 ? 2.4 * radius : high[0] - low[0]) * view.scale - 8;
    // Among thousands of specks, names would hide the map.
    if (radius * view.scale < 4 && rooms.length > 600 && rank(room) > 0) continue;
    const text = name.replace(/^Room (?=\d)/, "").replace(/^(.{40}).{2,}/su, "$1…");
    const isUnnamed = UNNAMED.test(name);
    const largest = isUnnamed
      ? LEAST_TEXT_PX
      : clamp(view.scale * (text.length < 5 ? 4.2 : 3), 13, text.length < 5 ? 24 : 18);
    const lines = labelWidth(pen, text) * Math.min(largest, 13) > space ? twoLines(text) : [text];
    const widest = Math.max(...lines.map((line) => labelWidth(pen, line)));
    if (isUnnamed && (Math.max(widest * LEAST_TEXT_PX, 60) > Math.min(space, 2 * radius * view.scale) || forPlayers))
      continue;
    const size = Math.floor(clamp(space / widest, LEAST_TEXT_PX, largest));
    if (levels.length > 1 && !areApart && radius * view.scale > 22)
      lines.unshift(`${elevation > 0 ? "▲" : elevation < 0 ? "▼" : ""} ${trial.length(Math.abs(elevation))}`.trim());
    const [x, y] = toScreen(view, heart);
    const height = lines.length * size * 1.1;
    const centre = (tops.get(room) ?? y + height / 2) - height / 2;
    if (!claim([x, centre], widest * size, height - 4)) continue;
    lines.forEach((line, nth) => {
      const isHeight = !text.includes(line);
      paintLabel(
        pen,
        line,
        [x, centre + (nth + 0.5 - lines.length / 2) * size * 1.1],
        isHeight ? LEAST_TEXT_PX : size,
        isUnnamed || isHeight ? "#4f483b" : undefined,
      );
    });
  }
  pen.textAlign = "left";
  const outdoors = tops.get(trial.outside);
  if (outdoors) paintLabel(pen, "Outside", [14, outdoors - 10], 13, FLOOR, WALL);
  for (const { name, bounds } of areApart ? levels : [])
    paintLabel(pen, name, stepFrom(toScreen(view, bounds[0]), [0, -1], 18 + 2 * view.scale), 14, FLOOR, WALL);
  return boxes;
}
