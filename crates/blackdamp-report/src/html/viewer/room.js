// What the rooms can be shaded by, and the panel for one room.

const CONDITIONS = ["", "helpless", "unconscious", "dead"];

/** From 0 for clear air to 1 for haze that chokes. @param {Play} play @param {Frame} frame @param {number} room */
function haziness(play, frame, room) {
  return Math.min(1, frame.haze[room] / 1000 / play.choking_haze);
}

/** Oxygen, and whatever else is ever there. @param {Dungeon} dungeon @param {Play} play @returns {Quantity[]} */
function quantities(dungeon, play) {
  const [length, , temperature] = play.units;
  const depth = (/** @type {"smoke" | "water"} */ name) =>
    /** @type {Quantity} */ ({
      name,
      value: (frame, room) => convert(length, frame[name][room] / 10),
      badness: (frame, room) =>
        Math.max(
          frame[name][room] / 10 / dungeon.rooms[room].height,
          name === "smoke" ? haziness(play, frame, room) : 0,
        ),
      show: (deep) => `${figure(deep)} ${length.symbol} deep`,
      ends: ["none", "full"],
    });
  const gas = (/** @type {string} */ name, /** @type {number} */ index) =>
    /** @type {Quantity} */ ({
      name,
      value: (frame, room) => frame.gases[index][room] && 10 ** (frame.gases[index][room] / 100 - 4),
      // The shade jumps where the gas becomes dangerous.
      badness: (frame, room) => {
        const tenfolds = frame.gases[index][room] / 100 - 4 - Math.log10(play.dangers[index]);
        return frame.gases[index][room] && (tenfolds < 0 ? 0.25 * 10 ** tenfolds : 0.5 + tenfolds / 6);
      },
      show: (strength) => `strength ${strength.toLocaleString("en", { maximumSignificantDigits: 2 })}`,
      ends: ["none", "deadly"],
    });
  /** @type {Quantity} */
  const oxygen = {
    name: "air left",
    value: (frame, room) => frame.oxygen[room] / 10,
    badness: (frame, room) => 1 - frame.oxygen[room] / 1000,
    show: (percent) => `${Math.round(percent)}%`,
    ends: ["fresh", "spent"],
  };
  /** @type {Quantity} */
  const haze = {
    name: "haze",
    value: (frame, room) => frame.haze[room] / 1000,
    badness: (frame, room) => haziness(play, frame, room),
    show: (share) => share.toFixed(3),
    ends: ["none", "choking"],
  };
  const [rock, burning] = play.temperatures;
  /** @type {Quantity} */
  const heat = {
    name: "heat",
    value: (frame, room) => convert(temperature, frame.temperature[room]),
    badness: (frame, room) => Math.min(1, Math.max(0, frame.temperature[room] - Math.round(rock)) / (burning - rock)),
    show: (degrees) => `${figure(degrees)} ${temperature.symbol}`,
    ends: ["cool", "burning"],
  };
  const occurs = (/** @type {Quantity} */ quantity) =>
    play.frames.some((frame) => dungeon.rooms.some((_, room) => quantity.badness(frame, room) > 0));
  return [oxygen, ...[depth("smoke"), haze, heat, depth("water"), ...play.gases.map(gas)].filter(occurs)];
}

/**
 * The room from the side: its smoke, haze and water, against the heads in it.
 * @param {number} height @param {Play} play @param {Frame} frame @param {number} room
 */
function sideView(height, play, frame, room) {
  const y = (/** @type {number} */ tenths) => 104 - (tenths / 10 / height) * 100;
  const present = frame.creatures.filter((creature) => creature[0] === room && creature[3] < 3).slice(0, 14);
  const people = present.flatMap(([, head], index) => {
    const [x, top] = [60 + ((index + 0.5) * 270) / present.length, Math.min(y(head), 93)];
    return [
      svg("path", { d: head > 0 ? `M${x} ${top + 10}V104` : `M${x} 101h16` }),
      svg("circle", { cx: x, cy: top + 5, r: 5 }),
    ];
  });
  return svg("svg", { class: "side", viewBox: "0 0 360 110", role: "img", "aria-label": "The room from the side" }, [
    svg("rect", { class: "air", x: 46, y: 4, width: 300, height: 100 }),
    svg("rect", { class: "smoke", opacity: haziness(play, frame, room), x: 46, y: 4, width: 300, height: 100 }),
    svg("rect", { class: "smoke", x: 46, y: 4, width: 300, height: 104 - y(frame.smoke[room]) }),
    svg("rect", { class: "water", x: 46, y: y(frame.water[room]), width: 300, height: 104 - y(frame.water[room]) }),
    svg("g", { class: "people" }, people),
    svg("text", { x: 40, y: 12, "text-anchor": "end" }, [measure(play.units[0], height)]),
    svg("text", { x: 40, y: 104, "text-anchor": "end" }, ["floor"]),
  ]);
}

/** @param {Dungeon} dungeon @param {Play} play @param {Quantity[]} all @param {Frame} frame @param {number} room @returns {Child[]} */
function roomPanel(dungeon, play, all, frame, room) {
  const { height, note } = dungeon.rooms[room];
  const present = frame.creatures.flatMap(([place, , hp, condition], index) =>
    place === room ? [`${play.creatures[index]} (${CONDITIONS[condition] || `${hp} hp`})`] : [],
  );
  const sight = frame.sight.find((entry) => entry[0] === room);
  const here = all.filter(
    (quantity, index) => index === 0 || play.frames.some((other) => quantity.value(other, room) > 0),
  );
  return [
    note && html("p", { class: "quiet" }, [note]),
    sideView(height, play, frame, room),
    present.length > 0 &&
      html("p", {}, [present.slice(0, 8).join(", "), present.length > 8 && ` and ${present.length - 8} more`]),
    sight && html("p", {}, [`One can see ${measure(play.units[0], sight[1])}.`]),
    ...here.flatMap((quantity) => [
      html("h3", {}, [`${quantity.name}: ${quantity.show(quantity.value(frame, room))}`]),
      chart(quantity.name, [["", play.frames.map((other) => [other.round, quantity.value(other, room)])]], {
        width: 360,
        height: 96,
        now: frame.round,
      }),
    ]),
  ];
}

/** @param {Dungeon} dungeon @param {Play} play @param {Frame} frame @param {number} vent @returns {Child[]} */
function ventPanel(dungeon, play, frame, vent) {
  const { kind, ends, loss } = dungeon.vents[vent];
  const [from, to] = ends.map((end) => dungeon.rooms[end]?.name ?? "outside");
  const state = { O: "open", C: "shut", B: "blocked", W: "dug through, as a crawlway" }[frame.vents[vent]];
  const cfm = frame.cfm[vent];
  return [
    html("p", {}, [`${kind} between ${from} and ${to}: ${state}.`]),
    html("p", {}, [
      cfm
        ? `${measure(play.units[1], Math.abs(cfm))} a minute blows toward ${cfm > 0 ? to : from}.`
        : "No draught blows through it.",
    ]),
    loss && html("p", {}, [loss[1]]),
  ];
}
