// Creatures, flames and sources of gas, set out in rows in the most open part of each room.

/** The players are blue. None is red, which means bad. */
const PLAYERS = "#2f6fd0";
const OTHER_PARTIES = ["#7a3e9d", "#1f7a58", "#8a5a14", "#55616e"];
const BAD = "#e5484d";
const DANGER = "#f08c1a";
const FLAME = new Path2D("M1-11C2-5 8-3 8 3A8 8 0 0 1-8 3C-8 0-6-2-5-4-4-2-3-1-2-1-3-5-2-8 1-11z");
const CROSS = new Path2D("M-4-4 4 4M4-4-4 4");

/** @typedef {{ choice: Choice, paint(radius: number): void }} Token */

/** @param {{ party: number, monster: boolean }} creature @param {number} players */
function partyColour({ party, monster }, players) {
  return party === players && !monster ? PLAYERS : OTHER_PARTIES[party % OTHER_PARTIES.length];
}

/** "Brom" is B, and on a token that has room, "Porter 2" is P2. @param {string} name @param {number} radius */
function initials(name, radius) {
  return ([...name][0] ?? "").toUpperCase() + ((radius >= 11 && name.match(/ (\d)$/)?.[1]) || "");
}

/** @param {CreatureState} state */
function isInDanger({ troubles }) {
  return troubles.split(", ").some((trouble) => !["", "asleep", "trapped"].includes(trouble));
}

/** @param {Pen} pen @param {string} text @param {string} colour @param {CreatureState} state @param {number} radius */
function paintCreature(pen, text, colour, state, radius) {
  if (state.condition === "dead") {
    outlined(pen, disc(radius), "#17171a", BAD, 2);
    return /^\d/.test(text) ? letter(pen, text, "#ff9ea1") : strokeWith(pen, CROSS, BAD, 2.2);
  }
  outlined(pen, disc(radius), state.condition ? "#6b6b70" : colour, isInDanger(state) ? DANGER : "#fff", 2.2);
  if (state.hp < state.full) {
    const lost = new Path2D();
    lost.arc(0, 0, radius, -Math.PI / 2, 2 * Math.PI * clamp(1 - state.hp / state.full) - Math.PI / 2);
    strokeWith(pen, lost, BAD, 3);
  }
  letter(pen, text, "#fff", text.length > 2 ? 11 : Math.round(clamp(radius * 1.1, 11, 14)));
  if (!state.condition && !state.troubles.includes("asleep")) return;
  pen.translate(radius * 0.85, -radius * 0.85);
  outlined(pen, disc(6), state.condition ? BAD : "#fff", WALL, 1);
  letter(pen, state.condition ? "!" : "z", WALL);
}

/** @param {Pen} pen @param {number} size In small fires. @param {boolean} isLit @param {number} radius */
function paintFire(pen, size, isLit, radius) {
  const grown = (radius / 11) * clamp(0.9 + 0.25 * Math.log10(size), 0.65, 1.35);
  pen.scale(grown, grown);
  if (isLit) {
    const glow = pen.createRadialGradient(0, 0, 4, 0, 0, 30);
    glow.addColorStop(0, "#ff9a2ee0");
    glow.addColorStop(1, "#ff7a1a00");
    pen.fillStyle = glow;
    pen.fill(disc(30));
  }
  outlined(pen, FLAME, isLit ? "#ffd66b" : "#9a958c", isLit ? "#b4470c" : "#4b4741", 1.5);
}

/** @param {Pen} pen @param {string} colour @param {boolean} isRunning @param {number} radius */
function paintSource(pen, colour, isRunning, radius) {
  const bubbles = new Path2D();
  for (const [size, x, y] of [
    [0.5, -0.25, 0.35],
    [0.34, 0.45, -0.2],
    [0.22, -0.1, -0.65],
  ])
    disc(size * radius, x * radius, y * radius, bubbles);
  outlined(pen, bubbles, isRunning ? colour : "#9a958c");
}

/** A token for each creature, or if that makes more than `most`, for each set of those who are alike. @param {Pen} pen @param {Scene} scene @param {number[]} members @param {number} most @returns {Token[]} */
function creatureTokens(pen, { trial, now, players }, members, most) {
  const { creatures } = trial.setting;
  const state = (/** @type {number} */ one) => /** @type {CreatureState} */ (now.creatures[one]);
  /** @type {((one: number) => unknown)[]} */
  const likenesses = [
    (one) => one,
    (one) => `${creatures[one].group} ${state(one).condition}`,
    (one) => `${creatures[one].party} ${state(one).condition}`,
  ];
  const ways = likenesses.map((likeness) => [...Map.groupBy(members, likeness).values()]);
  return (ways.find((sets) => sets.length <= most) ?? ways[2].slice(0, 12)).map((set) => {
    const [first] = set;
    const text = (/** @type {number} */ radius) =>
      set.length === 1 ? initials(creatures[first].name, radius) : set.length > 999 ? "1k+" : String(set.length);
    return {
      choice: { ...trial.choice("creature", first), all: set.map((one) => creatures[one].name) },
      paint: (radius) => paintCreature(pen, text(radius), partyColour(creatures[first], players), state(first), radius),
    };
  });
}

/** The flames and sources of gas in each place. @param {Pen} pen @param {Scene} scene */
function fixtureTokens(pen, { trial, now }) {
  const { fires, sources, gases } = trial.setting;
  const flames = now.fires.flatMap((state, fire) => {
    if (!state || (fires[fire].carried && !state.lit)) return [];
    const paint = (/** @type {number} */ radius) => paintFire(pen, fires[fire].size, state.lit, radius);
    return [{ place: state.place, choice: trial.choice("fire", fire), paint }];
  });
  const seeps = now.sources.flatMap((isRunning, source) => {
    if (isRunning === null) return [];
    const paint = (/** @type {number} */ radius) =>
      paintSource(pen, gasColour(gases, sources[source].gas), isRunning, radius);
    return [{ place: sources[source].room, choice: trial.choice("source", source), paint }];
  });
  return Map.groupBy([...flames, ...seeps], (token) => token.place);
}

/**
 * @param {Pen} pen @param {Scene} scene @param {Scenery} scenery @param {View} view
 * @returns {{ targets: Target[], tops: Map<number, number> }} `tops` is where each room's tokens start, for its name to go above.
 */
function paintTokens(pen, scene, scenery, view) {
  const { trial, now, chosen } = scene;
  const present = [...now.creatures.keys()].filter((one) => now.creatures[one]);
  const crowds = Map.groupBy(present, (one) => now.creatures[one]?.place ?? 0);
  const fixtures = fixtureTokens(pen, scene);
  const radius = clamp(2.1 * view.scale, 8, 15);
  const pitch = 2 * radius + 3;
  /** @type {Target[]} */
  const targets = [];
  const tops = new Map();
  inPixels(pen);
  for (const place of new Set([...crowds.keys(), ...fixtures.keys()])) {
    const room = trial.map.rooms[place];
    if (room && !(now.rooms[place] && isInView(view, scenery.rooms[place].bounds))) continue;
    // The outside has no one place, so those who are there stand in a corner of the window.
    const [x, y] = room ? toScreen(view, room.heart) : [10 + 2 * pitch, view.height - pitch];
    const [low, high] = room ? scenery.rooms[place].bounds : scenery.bounds;
    const space = room
      ? [0, 1].map(
          (axis) => Math.min(high[axis] - low[axis], (room.outline.length > 4 ? 2.6 : 9) * room.radius) * view.scale,
        )
      : [4.5 * pitch, pitch];
    const columns = Math.max(1, Math.floor(space[0] / pitch));
    const fitting = Math.min(8, columns * Math.max(1, Math.floor((space[1] - 8) / pitch)));
    const things = (fixtures.get(place) ?? []).slice(0, Math.max(1, Math.min(4, fitting - 1)));
    const tokens = [...things, ...creatureTokens(pen, scene, crowds.get(place) ?? [], fitting - things.length)];
    const rows = Math.ceil(tokens.length / Math.max(columns, 2));
    const [perRow, top] = [
      Math.ceil(tokens.length / rows),
      y - (rows * pitch) / 2 + (space[1] > rows * pitch + 12 ? 8 : 0),
    ];
    tops.set(place, top);
    tokens.forEach(({ choice, paint }, nth) => {
      const row = Math.floor(nth / perRow);
      const inRow = Math.min(perRow, tokens.length - row * perRow);
      /** @type {Point} */
      const at = [x + ((nth % perRow) - (inRow - 1) / 2) * pitch, top + (row + 0.5) * pitch];
      if (chosen?.kind === choice.kind && (choice.all ?? [choice.name]).includes(chosen.name))
        outlined(pen, disc(radius + 4, ...at), CHOSEN);
      paintAt(pen, at, [1, 0], () => paint(radius));
      targets.push({ at, radius: radius + 1, choice });
    });
  }
  return { targets, tops };
}
