// The key to the map. Each sample is drawn by the code that draws the map, and only what occurs is listed.

const SAMPLE_PX = 22;
/** @type {Record<Way["symbol"], string>} */
const SYMBOL_NAMES = {
  opening: "opening",
  door: "door",
  secret: "secret door",
  portcullis: "portcullis",
  window: "window",
  stairs: "stairs",
  shaft: "shaft",
  fan: "fan",
  cracks: "cracks",
};

/** Entries that have been painted, by what they show. @type {Map<string, HTMLElement>} */
const keyEntries = new Map();

/** @param {string} name @param {(pen: Pen) => void} paint It paints about the origin. */
function keyEntry(name, paint) {
  const pen = blank(1, 1);
  wipe(pen, { width: SAMPLE_PX, height: SAMPLE_PX });
  inPixels(pen);
  pen.fillStyle = FLOOR;
  pen.fillRect(0, 0, SAMPLE_PX, SAMPLE_PX);
  paintAt(pen, [SAMPLE_PX / 2, SAMPLE_PX / 2], [1, 0], () => paint(pen));
  return html("li", {}, [pen.canvas, name]);
}

/** @param {Scene} scene @param {Moment[]} moments All that the key is to explain. */
function keyOf({ trial, losses, newVents, players }, moments) {
  const { gases, parties, creatures } = trial.setting;
  const square = slab(SAMPLE_PX, SAMPLE_PX);
  /** @type {Set<string | number>} */
  const seen = new Set();
  moments.forEach((now, index) => {
    const before = moments[index - 1];
    now.rooms.forEach((air, room) => {
      if (!air || air === before?.rooms[room]) return;
      for (const [name, share] of Object.entries(trial.troubles(air, room)))
        if (share > (name === "air" ? 0.05 : 0)) seen.add(name);
      for (const [gas] of air.gases) seen.add(gas);
    });
    now.vents.forEach((passage, vent) => {
      if (!passage || passage === before?.vents[vent]) return;
      const { symbol, ends, path } = trial.map.vents[vent];
      seen.add(symbol).add(passage.state);
      if (ends.includes(trial.outside) && symbol !== "window") seen.add(path.length > 0 ? "way out" : "sky");
      if (Math.abs(passage.cfm) >= LEAST_CFM) seen.add("draught");
    });
    now.creatures.forEach((state, one) => {
      if (!state || state === before?.creatures[one]) return;
      const { party, monster } = creatures[one];
      seen
        .add(monster && party === players ? "monster" : `party ${party}`)
        .add(state.condition ? (state.condition === "dead" ? "dead" : "down") : "");
      if (state.hp < state.full) seen.add("hurt");
      if (isInDanger(state)) seen.add("danger");
    });
  });
  const coated = (/** @type {Coat[]} */ coats) => (/** @type {Pen} */ pen) => {
    for (const [fillStyle, opacity] of coats)
      Object.assign(pen, { fillStyle, globalAlpha: clamp(opacity) }).fill(square);
  };
  const token =
    (/** @type {Partial<CreatureState>} */ state, colour = PLAYERS) =>
    (/** @type {Pen} */ pen) =>
      paintCreature(pen, "", colour, { place: 0, head: 0, hp: 2, full: 2, condition: "", troubles: "", ...state }, 8);
  const marked = (/** @type {string} */ colour) => (/** @type {Pen} */ pen) => outlined(pen, disc(8), colour);
  /** @type {[occurs: unknown, name: string, paint: (pen: Pen) => void][]} */
  const entries = [
    [seen.has("smoke"), "smoke", (pen) => coated(COATS.smoke(0.7, 60))(pen)],
    [seen.has("haze"), "haze", (pen) => coated(COATS.haze(0.5, 60))(pen)],
    ...gases.map(
      ({ name }, gas) =>
        /** @type {typeof entries[0]} */ ([seen.has(gas), name, (pen) => coated(gasCoats(gases, gas, 0.8, 60))(pen)]),
    ),
    [seen.has("water"), "water", (pen) => coated(COATS.water(0.4, 80))(pen)],
    [seen.has("heat"), "heat", (pen) => paintHeat(pen, square, square, 1, 7)],
    [seen.has("air"), "failing air", (pen) => coated(COATS.air(0.9, 90))(pen)],
    [seen.has("draught"), "draught", (pen) => strokeWith(pen, new Path2D("M-6-4-2 0-6 4M1-4 5 0 1 4"), "#1668a8", 1.7)],
    [losses.size, "its fall kills", marked(shade(0.8).fill)],
    [losses.size, "its fall traps", marked(shade(0.35).fill)],
    [losses.size, "its fall is harmless", marked("#fff")],
    [newVents.length, "to dig", (pen) => strokeWith(pen, disc(8), "#19c37d", 3)],
    ...parties
      .slice(0, 5)
      .map(
        (name, party) =>
          /** @type {typeof entries[0]} */ ([
            seen.has(`party ${party}`),
            name,
            token({}, partyColour({ party, monster: false }, players)),
          ]),
      ),
    [seen.has("monster"), "monster", token({}, partyColour({ party: players, monster: true }, players))],
    [seen.has("danger"), "in danger", token({ troubles: "in bad air" })],
    [seen.has("hurt"), "hurt", token({ hp: 1 })],
    [seen.has("down"), "fallen", token({ condition: "helpless" })],
    [seen.has("dead"), "dead", token({ condition: "dead" })],
    ...Object.entries(IN_WALLS).map(
      ([symbol, paint]) =>
        /** @type {typeof entries[0]} */ ([
          symbol !== "opening" && seen.has(symbol),
          SYMBOL_NAMES[/** @type {Way["symbol"]} */ (symbol)],
          (pen) =>
            paint(
              pen,
              18,
              symbol === "door" || symbol === "secret" || symbol === "portcullis" || symbol === "window" ? "C" : "O",
            ),
        ]),
    ),
    [seen.has("L"), "locked", (pen) => IN_WALLS.door(pen, 18, "L")],
    [seen.has("B") || seen.has("W"), "rubble", (pen) => paintRubble(pen, 9, false)],
    [seen.has("way out"), "way out", (pen) => paintAt(pen, [-6, 0], [1, 0], () => paintWayOut(pen, 7))],
    [seen.has("sky"), "to the open air", marked(DAYLIGHT)],
  ];
  const colours = [gases.map((_, gas) => gasColour(gases, gas)), players].join();
  return entries.flatMap(([occurs, name, paint], index) => {
    if (!occurs) return [];
    const key = `${index} ${name} ${colours}`;
    const entry = keyEntries.get(key) ?? keyEntry(name, paint);
    keyEntries.set(key, entry);
    return [entry];
  });
}
