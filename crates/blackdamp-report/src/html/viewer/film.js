// One trial: its frames made whole, and questions about them.

const CONDITIONS = ["", "helpless", "unconscious", "dead"];
/** @type {Choice} */
const OUTSIDE = { kind: "room", name: "outside" };

/** @param {Moment} before @param {Frame} frame @param {string[]} words @returns {Moment} */
function advance(before, frame, words) {
  /** @template V, T @param {(T | null)[]} old @param {Changes<V> | undefined} changes @param {(view: V) => T} read */
  const changed = (old, changes, read) => {
    if (!changes) return old;
    const list = [...old];
    for (const [index, view] of changes) list[index] = view === null ? null : read(view);
    return list;
  };
  return {
    round: frame.round,
    weather: words[frame.weather],
    rooms: changed(
      before.rooms,
      frame.rooms,
      ([oxygen, haze, smoke, water, temperature, thickness, gases, aloud, why]) => ({
        oxygen: oxygen / 1000,
        haze: haze / 1000,
        smoke: smoke / 10,
        water: water / 10,
        temperature,
        thickness,
        gases: gases.map(([gas, level]) => /** @type {Point} */ ([gas, 10 ** (level / 100)])),
        aloud: words[aloud],
        why: words[why],
      }),
    ),
    vents: changed(before.vents, frame.vents, ([state, cfm, rubble, dug]) => ({
      state,
      cfm,
      rubble: rubble / 10,
      dug: dug / 10,
    })),
    creatures: changed(before.creatures, frame.creatures, ([place, head, hp, full, condition, troubles]) => ({
      place,
      head: head / 10,
      hp,
      full,
      condition: CONDITIONS[condition],
      troubles: words[troubles],
    })),
    fires: changed(before.fires, frame.fires, ([place, lit]) => ({ place, lit })),
    sources: changed(before.sources, frame.sources, (running) => running),
  };
}

class Trial {
  /** @param {Page} page @param {number} index */
  constructor(page, index) {
    this.index = index;
    /** @type {Play} */
    this.play = page.plays[index];
    this.setting = page.settings[this.play.setting];
    this.map = this.setting.map;
    /** The place that stands for the outside. */
    this.outside = this.map.rooms.length;
    /** @type {Moment} */
    let moment = { round: 0, weather: "", rooms: [], vents: [], creatures: [], fires: [], sources: [] };
    const first = page.plays.find((play) => play.setting === this.play.setting) ?? this.play;
    if (first !== this.play) moment = advance(moment, first.frames[0], page.words);
    this.moments = this.play.frames.map((frame) => (moment = advance(moment, frame, page.words)));
    this.end = moment.round;
  }

  /** @param {number} rounds */
  clock(rounds) {
    return clock(rounds, this.setting.round_seconds);
  }

  /** @param {number} feet */
  length(feet) {
    return measure(this.setting.units[0], feet);
  }

  /** @param {Kind} kind @returns {{ name: string }[]} */
  things(kind) {
    const { map, creatures, fires, sources } = this.setting;
    return { room: map.rooms, vent: map.vents, creature: creatures, fire: fires, source: sources }[kind];
  }

  /** @param {Kind} kind @param {number} index @returns {Choice} */
  choice(kind, index) {
    return { kind, name: this.things(kind)[index]?.name ?? OUTSIDE.name };
  }

  /** Its place in its list, or -1 if there is no such thing. @param {Choice} choice */
  indexOf({ kind, name }) {
    return name === OUTSIDE.name ? this.outside : this.things(kind).findIndex((thing) => thing.name === name);
  }

  /** The room that something is in, or for a vent, the first of its two. @param {Choice} choice @param {Moment} now */
  placeOf(choice, now) {
    const index = this.indexOf(choice);
    const places = {
      room: () => index,
      vent: () => Math.min(...this.map.vents[index].ends),
      creature: () => now.creatures[index]?.place,
      fire: () => now.fires[index]?.place,
      source: () => this.setting.sources[index].room,
    };
    return (index < 0 ? null : places[choice.kind]()) ?? this.outside;
  }

  /** The first frame at or after a time. @param {number} round */
  frameAt(round) {
    const index = this.moments.findIndex((moment) => moment.round >= round);
    return index < 0 ? this.moments.length - 1 : index;
  }

  /** How much of each trouble a room has, from 0 to 1. @param {Air} air @param {number} room */
  troubles(air, room) {
    const { choking_haze: choking, rock_temperature: rock, harmful_heat: harmful, gases } = this.setting;
    const { height } = this.map.rooms[room];
    return {
      air: 1 - air.oxygen,
      haze: clamp(air.haze / choking),
      smoke: clamp(air.smoke / height),
      water: clamp(air.water / height),
      heat: clamp((air.temperature - rock - 10) / Math.max(1, harmful - rock - 10)),
      gas: air.gases.reduce((most, [gas, strength]) => Math.max(most, gasLevel(gases[gas], strength)), 0),
    };
  }

  /** How foul each room is, all told. @param {Moment} now */
  foulness(now) {
    return now.rooms.map((air, room) => (air ? Object.values(this.troubles(air, room)).reduce((a, b) => a + b) : 0));
  }

  /** The frame that its headline is about, or else the last of the foulest. */
  opening() {
    if (this.play.opens !== null) return this.frameAt(this.play.opens);
    const totals = this.moments.map((moment) => this.foulness(moment).reduce((a, b) => a + b, 0));
    return totals.lastIndexOf(Math.max(...totals));
  }

  /** What to show of a subject: a vent itself, or the room that anything else is in. @param {Subject} subject @param {Moment} now */
  focusOf(subject, now) {
    if (!subject) return null;
    const choice = this.choice(...subject);
    return choice.kind === "vent" ? choice : this.choice("room", this.placeOf(choice, now));
  }

  /**
   * A moment as one party may see it: without secret doors that are shut and what lies behind them, without gas that
   * cannot be seen, and without anyone else.
   * @param {Moment} now @param {number} party @param {boolean} onlyVisited Whether to leave out the rooms that they have not been in or looked into.
   * @returns {Moment}
   */
  asKnownTo(now, party, onlyVisited) {
    const { creatures, fires, gases } = this.setting;
    const isOurs = (/** @type {number} */ one) => creatures[one].party === party && !creatures[one].monster;
    const isHidden = (/** @type {number} */ vent) =>
      this.map.vents[vent].symbol === "secret" && !["O", "W"].includes(now.vents[vent]?.state ?? "");
    const ours = now.creatures.map((state, one) => (isOurs(one) ? state : null));
    const theirPlaces = new Set(ours.flatMap((state) => (state ? [state.place] : [])));
    const inRooms = [...theirPlaces].filter((place) => place !== this.outside);
    const ends = this.map.vents.flatMap(({ ends: [a, b], symbol }, vent) =>
      isHidden(vent) || !now.vents[vent] || symbol === "fan" || symbol === "cracks"
        ? []
        : [
            [a, b, vent],
            [b, a, vent],
          ],
    );
    const next = Map.groupBy(ends, ([from]) => from);
    const known = new Set(inRooms.length > 0 ? inRooms : [next.has(this.outside) ? this.outside : 0]);
    for (const earlier of this.moments.filter(({ round }) => round <= now.round))
      earlier.creatures.forEach(
        (state, one) => state && isOurs(one) && state.place !== this.outside && known.add(state.place),
      );
    // A set's iterator also visits what is added on the way. Another mouth is no way that they know of.
    for (const place of onlyVisited ? [...known] : known)
      for (const [, there, vent] of next.get(place) ?? [])
        if (there !== this.outside && (!onlyVisited || now.vents[vent]?.state === "O")) known.add(there);
    const isSeen = (/** @type {Point} */ [gas, strength]) => gases[gas].colour !== null && strength >= SEEN_STRENGTH;
    return {
      ...now,
      rooms: now.rooms.map((air, room) =>
        air && known.has(room) ? { ...air, gases: air.gases.filter(isSeen), why: "" } : null,
      ),
      vents: now.vents.map((state, vent) =>
        isHidden(vent) || !this.map.vents[vent].ends.some((end) => known.has(end) && end !== this.outside)
          ? null
          : state,
      ),
      creatures: ours,
      fires: now.fires.map((state, fire) =>
        state && (fires[fire].carried ? theirPlaces : known).has(state.place) ? state : null,
      ),
      sources: now.sources.map(() => null),
    };
  }
}

/** A coloured gas can be seen from this share of a full dose. */
const SEEN_STRENGTH = 0.05;

/** From 0 to 1, with a jump where the gas becomes dangerous. @param {Gas} gas @param {number} strength */
function gasLevel(gas, strength) {
  const share = strength / gas.danger;
  return share < 1 ? 0.3 * Math.sqrt(share) : clamp(0.5 + Math.log10(share) / 5);
}
