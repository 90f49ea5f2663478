// What smoke, gas, water, heat and failing air look like.

/** For gases that cannot be seen, by what they do. */
const GAS_COLOURS = /** @type {Record<string, string>} */ ({
  Poison: "#2fa84f",
  Noxious: "#a08a12",
  Irritant: "#dcb400",
  Knockout: "#d06bc0",
  Explosive: "#25b5a6",
  Inert: "#23506b",
});
/** A second gas of one colour takes one of these. */
const SPARE_COLOURS = ["#5fc46a", "#b85fe0", "#7a9a01", "#c2568c"];

/** @param {Gas[]} gases @param {number} gas */
function gasColour(gases, gas) {
  const own = (/** @type {Gas} */ { colour, effect }) => colour ?? GAS_COLOURS[effect] ?? "#a9c4d6";
  const isTaken = gases.slice(0, gas).some((other) => own(other) === own(gases[gas]));
  return isTaken ? SPARE_COLOURS[gas % SPARE_COLOURS.length] : own(gases[gas]);
}

/** @typedef {[colour: string | CanvasPattern, opacity: number]} Coat */

/** The coats of paint for so much of each trouble. `size` is the length that a texture's tile covers. */
const COATS = {
  /** @param {number} share @param {number} size @returns {Coat[]} */
  water: (share, size) => [
    ["#2a7fc4", 0.35 + 0.5 * Math.sqrt(share)],
    [ripples(size / 2), 0.6],
  ],
  /** @param {number} share @param {number} size @returns {Coat[]} */
  air: (share, size) => [
    ["#3c3478", 0.45 * share],
    [stripes("#2b2466", size / 3), 1.2 * (share - 0.4)],
  ],
  /** @param {number} share @param {number} size @returns {Coat[]} */
  haze: (share, size) => [
    ["#77757a", 0.4 * Math.sqrt(share)],
    [cloud("#55545a", 1, size), 0.55 * Math.sqrt(share)],
  ],
  /** @param {number} share @param {number} size @returns {Coat[]} */
  smoke: (share, size) => [
    ["#3a393e", 0.55 * Math.sqrt(share)],
    [cloud("#17161a", 2, size), 0.25 + 0.7 * Math.sqrt(share)],
  ],
};

/** @param {Gas[]} gases @param {number} gas @param {number} level @param {number} size @returns {Coat[]} */
function gasCoats(gases, gas, level, size) {
  const colour = gasColour(gases, gas);
  return [
    [colour, 0.3 * level],
    [cloud(colour, 3 + gas, size), 1.15 * level],
  ];
}

/** Heat glows from the walls, so that it shows through the thickest smoke. @param {Pen} pen @param {Path2D} floor @param {Path2D} walls @param {number} share @param {number} depth */
function paintHeat(pen, floor, walls, share, depth) {
  pen.save();
  pen.clip(floor);
  Object.assign(pen, { globalAlpha: 0.04 + 0.09 * share, lineCap: "butt" });
  for (const reach of [2, 1.65, 1.3, 1, 0.7, 0.45])
    strokeWith(pen, walls, reach > 1 ? "#ff8a1f" : "#ff4d0d", reach * depth);
  pen.restore();
}

/** @param {Pen} pen @param {Scene} scene @param {Scenery} scenery @param {View} view */
function paintAir(pen, { trial, now }, scenery, view) {
  const { gases } = trial.setting;
  const size = clamp(40 * view.scale, 110, 320) / view.scale;
  inFeet(pen, view);
  Object.assign(pen, { lineCap: "butt", lineJoin: "miter" });
  for (const room of scenery.roomsIn(now, view)) {
    const air = /** @type {Air} */ (now.rooms[room]);
    const troubles = trial.troubles(air, room);
    const { floor, walls, halls } = scenery.rooms[room];
    const coats = Object.entries(COATS).flatMap(([name, coatsFor]) => {
      const share = troubles[/** @type {keyof COATS} */ (name)];
      return share > 0 ? coatsFor(share, size) : [];
    });
    coats.push(...air.gases.flatMap(([gas, strength]) => gasCoats(gases, gas, gasLevel(gases[gas], strength), size)));
    for (const [colour, opacity] of coats.filter((coat) => coat[1] > 0.02)) {
      pen.globalAlpha = clamp(opacity);
      pen.fillStyle = colour;
      pen.fill(floor);
      for (const [vent, path] of halls) if (now.vents[vent]) strokeWith(pen, path, colour, trial.map.vents[vent].width);
    }
    if (troubles.heat > 0) paintHeat(pen, floor, walls, troubles.heat, Math.min(trial.map.rooms[room].radius * 0.6, 6));
  }
  pen.globalAlpha = 1;
}

/** A draught of less than this is not drawn. */
const LEAST_CFM = 5;

/**
 * Arrowheads that drift through each vent, faster where more air does.
 * @param {Pen} pen @param {Scene} scene @param {Scenery} scenery @param {View} view @param {number} seconds
 * @returns {boolean} Whether there were any.
 */
function paintDraughts(pen, { trial, now }, scenery, view, seconds) {
  const vents = view.scale < 0.9 ? [] : scenery.ventsIn(now, view);
  const [reach, size] = [clamp(5 * view.scale, 11, 30), clamp(0.9 * view.scale, 2.5, 5)];
  const arrows = new Path2D();
  let count = 0;
  for (const vent of vents) {
    const { cfm } = /** @type {Passage} */ (now.vents[vent]);
    if (Math.abs(cfm) < LEAST_CFM) continue;
    const { marks, ends } = trial.map.vents[vent];
    const phase = (seconds * 0.2 * Math.log10(Math.abs(cfm)) + vent * 0.37) % 1;
    for (const { at, heading, floor_of: floor } of marks) {
      count++;
      // On a floor, air rises from the sign if it leaves that room, and falls to it if it enters.
      const leaves = (floor === ends[0]) === cfm > 0;
      const way = /** @type {Point} */ (
        floor === null ? heading.map((part) => part * Math.sign(cfm)) : [0, leaves ? -1 : 1]
      );
      const centre = stepFrom(toScreen(view, at), [0, -1], floor === null ? 0 : 9 + reach / 2);
      for (const lag of floor === null ? [0, 0.5] : [0]) {
        const tip = stepFrom(centre, way, (((phase + lag) % 1) - 0.5) * reach * (floor === null ? 2 : 1));
        const back = stepFrom(tip, way, -size);
        polyline([stepFrom(back, [way[1], -way[0]], size), tip, stepFrom(back, [-way[1], way[0]], size)], arrows);
      }
    }
  }
  inPixels(pen);
  Object.assign(pen, { lineCap: "round", lineJoin: "round" });
  strokeWith(pen, arrows, "#ffffffb0", 3.6);
  strokeWith(pen, arrows, "#1668a8", 1.7);
  return count > 0;
}
