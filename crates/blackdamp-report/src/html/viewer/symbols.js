// The usual map symbols for vents. Each is drawn in pixels about the origin, with the way through it along x.

const WOOD = "#b98544";
const IRON = "#8e3b2e";
const CHOSEN = "#f2b33d";
const SERIF = '"Iowan Old Style", Georgia, "DejaVu Serif", serif';
const SANS = "system-ui, sans-serif";

/** @param {Pen} pen @param {Path2D} path @param {string} colour */
function outlined(pen, path, colour, ink = WALL, width = 1.3) {
  pen.fillStyle = colour;
  pen.fill(path);
  strokeWith(pen, path, ink, width);
}

/** @param {number} radius */
function disc(radius, x = 0, y = 0, path = new Path2D()) {
  path.moveTo(x + radius, y);
  path.arc(x, y, radius, 0, 2 * Math.PI);
  return path;
}

/** @param {number} thickness @param {number} width */
function slab(thickness, width) {
  return new Path2D(`M${-thickness / 2} ${-width / 2}h${thickness}v${width}h${-thickness}z`);
}

/** Text that is never turned. @param {Pen} pen @param {string} text @param {string} colour */
function letter(pen, text, colour, size = 11) {
  const { e, f } = pen.getTransform();
  pen.save();
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, e, f);
  Object.assign(pen, {
    font: `bold ${size}px ${SANS}`,
    textAlign: "center",
    textBaseline: "middle",
    fillStyle: colour,
  });
  pen.fillText(text, 0, 0.5);
  pen.restore();
}

/** @type {Record<Way["symbol"], (pen: Pen, width: number, state: Passage["state"]) => void>} */
const IN_WALLS = {
  opening(pen, width, state) {
    if (state === "C" || state === "L") IN_WALLS.door(pen, width, state);
  },
  door(pen, width, state) {
    const thickness = clamp(width * 0.36, 3, 9);
    if (state === "O" || state === "W") {
      pen.translate(0, -width * 0.42);
      pen.rotate(-1.25);
      pen.translate(0, width * 0.36);
      return outlined(pen, slab(thickness * 0.6, width * 0.72), WOOD, WALL, 1);
    }
    outlined(pen, slab(thickness, width * 0.86), state === "L" ? IRON : WOOD);
    if (state === "L" && width > 10) outlined(pen, disc(thickness * 0.3), "#ffe9a8", WALL, 0.8);
  },
  secret(pen, width, state) {
    if (state !== "O") outlined(pen, slab(2, width), WALL);
    outlined(pen, disc(7), state === "O" ? FLOOR : WALL, state === "O" ? WALL : FLOOR, 1);
    letter(pen, "S", state === "O" ? WALL : FLOOR);
  },
  portcullis(pen, width, state) {
    const [bars, count] = [new Path2D(), Math.round(clamp(width / 5, 3, 9))];
    for (let bar = 0; bar < count; bar++) disc(clamp(width / 12, 1, 2.2), 0, ((bar + 0.5) / count - 0.5) * width, bars);
    outlined(pen, bars, state === "O" ? FLOOR : WALL, WALL, 0.8);
  },
  window(pen, width, state) {
    outlined(pen, slab(clamp(width * 0.3, 3, 6), width), state === "O" ? FLOOR : DAYLIGHT);
  },
  stairs(pen, width, state) {
    const [treads, run] = [new Path2D(), clamp(width / 4.5, 2.5, 6)];
    for (const nth of [0, 1, 2, 3])
      polyline(
        [-1, 1].map((side) => [(nth - 1.5) * run, side * width * (0.4 - 0.08 * nth)]),
        treads,
      );
    strokeWith(pen, treads, WALL, 1.4);
    IN_WALLS.opening(pen, width, state);
  },
  shaft: (pen, _, state) => paintSign(pen, "shaft", state, false, 7),
  fan: (pen, _, state) => paintSign(pen, "fan", state, false, 7),
  cracks: (pen, _, state) => paintSign(pen, "cracks", state, false, 7),
};

/** Each is 20 across. @type {Partial<Record<Way["symbol"], Path2D>>} */
const SIGNS = {
  shaft: new Path2D("M-5-5H5V5H-5zM-5-5 5 5M5-5-5 5"),
  fan: new Path2D("M0 0Q-5-7 1-7zM0 0Q8-1 6 4zM0 0Q-4 8-7 2z"),
  cracks: new Path2D("M-6-4-1-1-2 2 3 3 5 6M-1-1 3-5"),
  stairs: new Path2D("M-6 5H-2V1H2V-3H6V-6"),
  secret: new Path2D("M4-4C-6-9-6 0 0 0S6 9-4 4"),
};
const ARCH = new Path2D("M-4 6V-1A4 4 0 0 1 4-1V6");

/** A vent on a room's floor. One that reaches the open air is the colour of the sky. @param {Pen} pen @param {Way["symbol"]} symbol @param {Passage["state"]} state @param {boolean} isOut @param {number} radius */
function paintSign(pen, symbol, state, isOut, radius) {
  outlined(pen, disc(radius), state === "C" ? WOOD : state === "L" ? IRON : isOut ? DAYLIGHT : "#fffaf0");
  pen.scale(radius / 10, radius / 10);
  strokeWith(pen, SIGNS[symbol] ?? ARCH, WALL, 13 / radius);
}

const RUBBLE = [
  ["M-9-2-5-9 2-8 3-1-3 3z", "#7d6a58"],
  ["M1-5 7-8 10-1 6 4 1 2z", "#94826e"],
  ["M-8 3-2 0 5 3 4 9-5 9z", "#6a5949"],
];

/** @param {Pen} pen @param {number} radius @param {boolean} isDug */
function paintRubble(pen, radius, isDug) {
  pen.scale(radius / 10, radius / 10);
  for (const [stone, colour] of RUBBLE) outlined(pen, new Path2D(stone), colour, WALL, 11 / radius);
  if (isDug) outlined(pen, slab(22, 5), FLOOR, WALL, 8 / radius);
}

/** An arrow into the daylight, with its tail at the origin. @param {Pen} pen @param {number} size */
function paintWayOut(pen, size) {
  outlined(pen, new Path2D(`M2 ${-size}l${1.4 * size} ${size}l${-1.4 * size} ${size}z`), DAYLIGHT);
}

/** @param {Pen} pen @param {Point} at @param {Point} heading @param {() => void} paint */
function paintAt(pen, at, heading, paint) {
  pen.save();
  pen.translate(...at);
  pen.rotate(Math.atan2(heading[1], heading[0]));
  paint();
  pen.restore();
}

/** @param {Pen} pen @param {Scene} scene @param {Scenery} scenery @param {View} view @returns {Target[]} */
function paintVents(pen, { trial, now, chosen, losses, newVents }, scenery, view) {
  const { rooms, vents } = trial.map;
  /** @type {Target[]} */
  const targets = [];
  inPixels(pen);
  Object.assign(pen, { lineCap: "round", lineJoin: "round" });
  for (const vent of scenery.ventsIn(now, view)) {
    const { name, symbol, marks, ends, path } = vents[vent];
    const { state } = /** @type {Passage} */ (now.vents[vent]);
    const [loss, isOut] = [losses.get(name), ends.includes(trial.outside)];
    const ring = chosen?.kind === "vent" && chosen.name === name ? CHOSEN : newVents.includes(name) ? "#19c37d" : null;
    // From far off, only those that have something to tell are drawn.
    if (view.scale < 0.7 && !ring && !loss?.badness && state !== "B") continue;
    const width = Math.max(vents[vent].width * view.scale, 7);
    const signRadius = clamp(1.8 * view.scale, 6, 11);
    // Treads narrow toward the foot of a stair.
    const climbs = (rooms[ends[1]]?.elevation ?? Infinity) > (rooms[ends[0]]?.elevation ?? Infinity);
    if (isOut && path.length > 0) {
      const [inner, outer] = ends[0] === trial.outside ? path.toReversed() : path;
      paintAt(pen, toScreen(view, outer), headingOf(inner, outer), () => paintWayOut(pen, clamp(width / 2, 5, 10)));
    }
    for (const { at, heading, floor_of: floor } of marks) {
      const centre = toScreen(view, at);
      const radius = floor === null ? clamp(width / 2, 7, 16) : signRadius;
      const facing = /** @type {Point} */ (
        floor !== null ? [1, 0] : symbol === "stairs" && climbs ? heading.map((part) => -part) : heading
      );
      if (loss)
        outlined(
          pen,
          disc(radius + (loss.badness ? 5 : 0), ...centre),
          loss.badness ? shade(loss.badness).fill : "#ffffff40",
          loss.badness ? "#fff" : "#0004",
          1.5,
        );
      paintAt(pen, centre, facing, () => {
        if (state === "B" || state === "W") paintRubble(pen, Math.max(radius, 9), state === "W");
        else if (floor !== null) paintSign(pen, symbol, state, isOut, radius);
        else IN_WALLS[symbol](pen, width, state);
      });
      if (ring)
        for (const [colour, thickness] of /** @type {const} */ ([
          [WALL, 5],
          [ring, 3],
        ]))
          strokeWith(pen, disc(radius + 6, ...centre), colour, thickness);
      targets.push({ at: centre, radius: radius + 2, choice: { kind: "vent", name } });
    }
  }
  return targets;
}
