// The details of whatever is chosen.

const THICKNESSES = ["", "seen", "stings", "chokes"];
const STATES = { O: "open", C: "shut", L: "locked", B: "blocked", W: "dug through, as a crawlway" };
/** A longer list is folded away, and filled only when it is opened. */
const MOST_LISTED = 12;

/** @param {[Child, Child | 0][]} pairs Those with no value are left out. */
function facts(pairs) {
  const rows = pairs.map(
    ([name, value]) => value !== 0 && value && html("div", {}, [html("dt", {}, [name]), html("dd", {}, [value])]),
  );
  return html("dl", {}, rows);
}

class Panel {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    /** The charts of one room in one trial. @type {{ trial: Trial | null, room: number, charts: Chart[] }} */
    this.history = { trial: null, room: -1, charts: [] };
    /** The folded lists that are open. @type {Set<string>} */
    this.unfolded = new Set();
  }

  /** @param {Choice} choice */
  link(choice) {
    return button(choice.name, () => this.viewer.choose(choice, true), { class: "link" });
  }

  /** @template T @param {string} title @param {T[]} items @param {(item: T) => [Child, Child]} row @returns {Child[]} */
  list(title, items, row) {
    if (items.length === 0) return [];
    const [isLong, isOpen] = [items.length > MOST_LISTED, this.unfolded.has(title)];
    const fold = () => {
      if (!this.unfolded.delete(title)) this.unfolded.add(title);
      this.viewer.draw();
    };
    return [
      html("h3", {}, [title]),
      facts((isOpen ? items : items.slice(0, MOST_LISTED)).map(row)),
      isLong &&
        button(isOpen ? "Show fewer" : `Show all ${figure(items.length)}`, fold, { class: "link", "data-key": title }),
    ];
  }

  /** @param {Scene} scene @param {number} one */
  plight({ trial, now }, one) {
    const state = now.creatures[one];
    if (!state) return "not here";
    if (state.condition === "dead") return "dead";
    const hp = state.hp < state.full ? `${state.hp} of ${state.full} hp` : `${state.hp} hp`;
    const parts = [
      hp,
      state.condition,
      ...state.troubles.split(", "),
      this.viewer.host?.remark(trial.setting.creatures[one].name),
    ];
    return [...new Set(parts)].filter(Boolean).join(", ");
  }

  /** Everyone and everything in a place, and its ways. @param {Scene} scene @param {number} place @returns {Child[]} */
  contents(scene, place) {
    const { trial, now } = scene;
    const { vents } = trial.map;
    const here = (/** @type {({ place: number } | null)[]} */ states) =>
      [...states.keys()].filter((index) => states[index]?.place === place);
    const sources = [...now.sources.keys()].filter(
      (source) => now.sources[source] !== null && trial.setting.sources[source].room === place,
    );
    /** @type {[Choice, () => string][]} */
    const present = [
      ...here(now.creatures).map(
        (one) => /** @type {typeof present[0]} */ ([trial.choice("creature", one), () => this.plight(scene, one)]),
      ),
      ...here(now.fires).map(
        (fire) =>
          /** @type {typeof present[0]} */ ([
            trial.choice("fire", fire),
            () => (now.fires[fire]?.lit ? "burning" : "out"),
          ]),
      ),
      ...sources.map(
        (source) =>
          /** @type {typeof present[0]} */ ([
            trial.choice("source", source),
            () => (now.sources[source] ? "running" : "stopped"),
          ]),
      ),
    ];
    const ways = [...vents.keys()].filter((vent) => now.vents[vent] && vents[vent].ends.includes(place));
    return [
      ...this.list("Here", present, ([choice, state]) => [this.link(choice), state()]),
      ...this.list("Ways", ways, (vent) => {
        const far = vents[vent].ends[Number(vents[vent].ends[0] === place)];
        const beyond = far === trial.outside || now.rooms[far] ? this.link(trial.choice("room", far)) : "somewhere";
        return [
          this.link(trial.choice("vent", vent)),
          html("span", {}, [`${STATES[now.vents[vent]?.state ?? "O"]}, to `, beyond]),
        ];
      }),
    ];
  }

  /** A chart of each thing that changes in a room. @param {Trial} trial @param {number} room */
  chartsOf(trial, room) {
    const {
      units: [length, , degrees],
      gases,
      ...levels
    } = trial.setting;
    /** @type {[name: string, unit: string, value: (air: Air) => number, goal?: [string, number]][]} */
    const quantities = [
      ["air left", "%", (air) => 100 * air.oxygen, ["stale", 100 * levels.stale_air]],
      ["depth of smoke", length.symbol, (air) => convert(length, air.smoke)],
      ["haze", "%", (air) => (100 * air.haze) / levels.choking_haze, ["chokes", 100]],
      ["depth of water", length.symbol, (air) => convert(length, air.water)],
      [
        "heat",
        degrees.symbol,
        (air) => convert(degrees, air.temperature),
        ["harms", convert(degrees, levels.harmful_heat)],
      ],
      ...gases.map(({ name, danger }, index) => {
        const dose = (/** @type {Air} */ air) => 100 * (air.gases.find(([gas]) => gas === index)?.[1] ?? 0);
        return /** @type {typeof quantities[0]} */ ([
          `${name}, of a full dose`,
          "%",
          dose,
          ["dangerous", 100 * danger],
        ]);
      }),
    ];
    return quantities.flatMap(([name, unit, value, goal]) => {
      const points = trial.moments.flatMap(({ round, rooms }) =>
        rooms[room] ? [/** @type {Point} */ ([round, value(rooms[room])])] : [],
      );
      if (points.every((point) => point[1] === points[0][1])) return [];
      /** @type {ChartData} */
      const data = {
        across: { name: "time", unit: null },
        up: { name, unit },
        curves: [["", points]],
        steps: false,
        goals: goal ? [goal] : [],
        misses: [],
        all_met: [],
      };
      return [new Chart(name, data, levels.round_seconds, 110)];
    });
  }

  /** @param {Scene} scene @param {number} room @returns {Child[]} */
  room(scene, room) {
    const { trial, now, forPlayers } = scene;
    const air = now.rooms[room];
    if (room === trial.outside) return [html("p", { class: "aloud" }, [now.weather]), ...this.contents(scene, room)];
    if (!air)
      return [
        html("p", { class: "quiet" }, [forPlayers ? "Nothing is known of it." : "It is not there at this time."]),
      ];
    const seen = [html("p", { class: "aloud" }, [air.aloud]), sideView(scene, air, room)];
    if (forPlayers) return [...seen, ...this.contents(scene, room)];
    if (this.history.trial !== trial || this.history.room !== room)
      this.history = { trial, room, charts: this.chartsOf(trial, room) };
    const { charts } = this.history;
    for (const chart of charts) chart.mark(now.round);
    const { gases, units } = trial.setting;
    const smoke = [THICKNESSES[air.thickness], air.smoke > 0 && `${trial.length(air.smoke)} deep`]
      .filter(Boolean)
      .join(", ");
    const doses = air.gases.map(([gas, strength]) => {
      const grade = strength >= gases[gas].danger ? "dangerous" : "not dangerous";
      return /** @type {[Child, Child]} */ ([gases[gas].name, `${grade}, ${figure(100 * strength)}% of a dose`]);
    });
    const { note } = trial.map.rooms[room];
    return [
      ...seen,
      html("h3", {}, ["Air"]),
      facts([
        ["Air left", `${Math.round(100 * air.oxygen)}%`],
        ["Smoke", smoke || (air.haze > 0 && "a trace")],
        ...doses,
        ["Water", air.water && `${trial.length(air.water)} deep`],
        ["Heat", measure(units[2], air.temperature)],
      ]),
      html("p", { class: "why" }, [air.why]),
      ...this.contents(scene, room),
      note && html("p", { class: "quiet" }, [note]),
      charts.length > 0 && html("h3", {}, ["Over time"]),
      ...charts.map((chart) => held(chart.element)),
    ];
  }

  /** @param {Scene} scene @param {number} vent @returns {Child[]} */
  vent({ trial, now, losses, forPlayers }, vent) {
    const { name, symbol, ends, note } = trial.map.vents[vent];
    const [passage, loss] = [now.vents[vent], losses.get(name)];
    if (!passage) return [html("p", { class: "quiet" }, ["It is not there at this time."])];
    const [from, to] = ends.map((end) => (end === trial.outside || now.rooms[end] ? trial.choice("room", end) : null));
    const { state, cfm, rubble, dug } = passage;
    const play = loss?.play ?? null;
    return [
      facts([
        ["Kind", `${SYMBOL_NAMES[symbol]}, ${STATES[state]}`],
        ["From", from && this.link(from)],
        ["To", to && this.link(to)],
        [
          "Draught",
          cfm
            ? `${measure(trial.setting.units[1], Math.abs(cfm))} a minute, toward ${(cfm > 0 ? to : from)?.name ?? "the far side"}`
            : "none",
        ],
        ["Rubble", !forPlayers && rubble && `${trial.length(rubble)} to dig`],
        ["Dug", dug && trial.length(dug)],
      ]),
      rubble > 0 && !forPlayers && html("progress", { max: rubble + dug, value: dug, "aria-label": "Dug so far" }),
      loss && html("p", {}, [loss.words]),
      play !== null && button("Watch it fall", () => this.viewer.watch(play)),
      note && !forPlayers && html("p", { class: "quiet" }, [note]),
    ];
  }

  /** @param {Scene} scene @param {Choice} chosen @returns {Child[]} */
  details(scene, chosen) {
    const { trial, now } = scene;
    const index = trial.indexOf(chosen);
    const { creatures, parties, sources, gases } = trial.setting;
    /** @type {[Child, Child]} */
    const place = ["In", this.link(trial.choice("room", trial.placeOf(chosen, now)))];
    const byKind = {
      room: () => this.room(scene, index),
      vent: () => this.vent(scene, index),
      creature: () => [facts([["Is", this.plight(scene, index)], place, ["Party", parties[creatures[index].party]]])],
      fire: () => [facts([["Is", now.fires[index]?.lit ? "burning" : "out"], place])],
      source: () => [
        facts([["Gas", gases[sources[index].gas].name], ["Is", now.sources[index] ? "running" : "stopped"], place]),
      ],
    };
    const title = chosen.name === OUTSIDE.name ? "Outside" : chosen.name;
    return [html("h2", { tabindex: -1 }, [title]), ...byKind[chosen.kind]()];
  }
}
