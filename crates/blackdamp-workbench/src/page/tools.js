// The tools beside the map, and what a click or a drag does with each.

/**
 * @typedef {object} Tool
 * @property {string} hint
 * @property {Kind} [kind] What it adds, whose fields its options are.
 * @property {string} [action] Or the action whose fields they are.
 * @property {Typed} options What they start as.
 */

/** @type {Record<string, Tool>} */
const TOOLS = {
  Select: { hint: "", options: {} },
  Room: {
    hint: "Drag out a room on the grid. Another elevation starts another level.",
    kind: "room",
    options: { name: "", height: "10 ft", elevation: "" },
  },
  Door: {
    hint: "Click a wall, or drag from one room to another. In an outer wall it is a way out. For a hole, make it a Passage.",
    kind: "vent",
    options: { kind: "Door", width: "4 ft", state: "" },
  },
  Stairs: { hint: "Click a wall, or drag from one room to another.", kind: "vent", options: { width: "5 ft" } },
  Shaft: {
    hint: "Click a room for a shaft to the surface, or drag to a room above.",
    kind: "vent",
    options: { width: "1 ft", length: "30 ft" },
  },
  Fire: {
    hint: "Click a room, or someone who is to carry it.",
    kind: "fire",
    options: { kind: "Campfire", burns_for: "" },
  },
  Gas: {
    hint: "Click a room. With no flow, it fills with one dose at once.",
    kind: "source",
    options: { gas: "chlorine", cfm: "" },
  },
  Water: { hint: "Click a room to flood it. A flow of 0 stops that.", action: "Flood", options: { cfm: "50 cfm" } },
  Folk: {
    hint: "Click a room to put them in it.",
    kind: "creature",
    options: { name: "Delver", count: "4", species: "", hp: "12", party: "delvers", monster: "" },
  },
  "Cave-in": {
    hint: "Click a door, passage or room for the odds if it falls. To try them all, use Ask.",
    action: "CaveIn",
    options: { rubble: "4d10 ft" },
  },
};
/** A click this near a wall, in pixels, is on it. */
const WALL_PX = 14;
const HANDLE_PX = 9;

/** @param {Point} a @param {Point} b @returns {Point} */
function minus(a, b) {
  return [a[0] - b[0], a[1] - b[1]];
}

/** @param {number[]} numbers */
function tuple(numbers) {
  return `(${numbers.map((number) => Math.round(number * 100) / 100).join(", ")})`;
}

/** @param {Bounds} bounds @returns {Point[]} */
function cornersOf([[left, top], [right, bottom]]) {
  return [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ];
}

/** The nearest point on a wall, in the middle of a square if the wall is that long, and the way across it. @param {Point[]} outline @param {Point} point */
function nearestWall(outline, point) {
  const spots = outline.map((start, index) => {
    const end = outline[(index + 1) % outline.length];
    const [along, length, offset] = [headingOf(start, end), distance(start, end), minus(point, start)];
    const feet = clamp(offset[0] * along[0] + offset[1] * along[1], 0, length);
    const middle =
      length < SQUARE_FT
        ? length / 2
        : clamp((Math.floor(feet / SQUARE_FT) + 0.5) * SQUARE_FT, 0, length - SQUARE_FT / 2);
    return {
      gap: distance(stepFrom(start, along, feet), point),
      at: stepFrom(start, along, middle),
      across: /** @type {Point} */ ([along[1], -along[0]]),
    };
  });
  return spots.reduce((a, b) => (b.gap < a.gap ? b : a));
}

class Tools {
  /** @param {Workbench} bench */
  constructor(bench) {
    this.bench = bench;
    this.map = bench.viewer.map;
    this.name = "Select";
    /** What the user has changed of each tool's options. @type {Record<string, Typed>} */
    this.changed = {};
    /** The corners of what is being dragged out. @type {Point[]} */
    this.preview = [];
    this.map.choose = (choice, point) => this.click(choice, point);
    this.map.grab = (point, choice) => this.grab(point, choice);
    this.map.overlay = (pen, view) => this.paint(pen, view);
    this.map.surface.addEventListener("keydown", (event) => event.key === "Enter" && this.useOnChosen());
  }

  get rooms() {
    return this.map.scenery.dungeon.rooms;
  }

  /** The nearest corner of the grid. @param {Point} point @returns {Point} */
  snapped([x, y]) {
    const { square } = this.map.scenery;
    return [Math.round(x / square) * square, Math.round(y / square) * square];
  }

  /** @param {string} name @returns {Typed} */
  options(name = this.name) {
    const catalogue = this.bench.state?.catalogue;
    const usual = Object.entries(TOOLS[name].options).map(([field, value]) => [
      field,
      catalogue ? plainly(catalogue, value) : value,
    ]);
    return { ...Object.fromEntries(usual), ...this.changed[name] };
  }

  /** @param {string} name */
  take(name) {
    if (name !== "Select") this.bench.asker.close();
    this.name = name;
    this.map.surface.classList.toggle("drawing", name !== "Select");
    this.bench.viewer.draw();
  }

  buttons() {
    return Object.keys(TOOLS).map((name) => toggle(name, name === this.name, () => this.take(name)));
  }

  /** The options of a tool. @param {Catalogue} catalogue @param {string} name */
  fields(catalogue, name) {
    const { kind, action } = TOOLS[name];
    const all =
      catalogue.fields.find((entry) => entry[0] === kind)?.[1] ??
      catalogue.actions.find((form) => form.name === action)?.fields ??
      [];
    return Object.entries(this.options(name)).flatMap(([key, value]) => {
      const field = all.find((other) => other.name === key);
      const commit = (/** @type {string} */ typed) => ((this.changed[name] ??= {})[key] = typed);
      return field
        ? [
            fieldOf(catalogue, { ...field, usual: field.input === "sized" ? "" : field.usual }, value, commit, {
              mayBeEmpty: !TOOLS[name].options[key] || field.input === "value",
            }),
          ]
        : [];
    });
  }

  /** @param {Catalogue} catalogue @returns {Child[]} */
  panel(catalogue) {
    const { name } = this;
    const hint = `${TOOLS[name].hint} From the keyboard, press Enter on the map to use it on what is chosen.`;
    return [
      html("div", { class: "form", "data-key": name }, [
        html("h2", {}, [name]),
        html("p", {}, [hint]),
        ...this.fields(catalogue, name),
        button("Done", () => this.take("Select")),
      ]),
    ];
  }

  /** Where a point on the map is in the scenario, by the level of a room. @param {Point} point @param {Shape | undefined} room */
  unshifted(point, room) {
    return room ? minus(point, this.map.scenery.dungeon.levels[room.level].offset) : point;
  }

  /** @param {Kind} kind @param {string} name @param {Typed} drawn Fields as RON. @param {Typed} typed */
  async add(kind, name, drawn, typed) {
    const tool = this.name;
    const added = (await this.bench.act({ add: { kind, name, drawn: Object.entries(drawn), typed } }))?.added;
    if (!added) return;
    // The user may have taken another tool while this one was at work.
    if (this.name === tool && !["Room", "Door"].includes(tool)) this.take("Select");
    this.bench.chooseWritten(kind, added);
  }

  /** @param {Bounds} bounds */
  addRoom(bounds) {
    const [size, centre] = [minus(bounds[1], bounds[0]), stepFrom(bounds[0], minus(bounds[1], bounds[0]), 0.5)];
    if (size.some((side) => side <= 0)) return;
    const nearest = this.rooms.toSorted((a, b) => distance(a.heart, centre) - distance(b.heart, centre)).at(0);
    const { name, ...typed } = this.options();
    /** @type {Typed} */
    const drawn = { size: tuple([...size, 10]), position: tuple(this.unshifted(centre, nearest)) };
    if (nearest?.elevation) drawn.elevation = String(nearest.elevation);
    delete this.changed.Room?.name;
    this.add("room", name || "Room ", drawn, typed);
  }

  /** @param {number} from @param {number} to The outside is -1. @param {Point | null} at @param {Point} [outward] */
  addVent(from, to, at, outward) {
    const [first, second] = [this.rooms[from], this.rooms[to]];
    const rise = Math.abs(first.elevation - (second?.elevation ?? first.elevation));
    const isUpward = this.name !== "Shaft" || !second || second.elevation >= first.elevation;
    const ends = (isUpward ? [first, second] : [second, first]).map((room) =>
      JSON.stringify(room?.name ?? OUTSIDE.name),
    );
    const gap = second ? Math.round(nearestWall(first.outline, nearestWall(second.outline, first.heart).at).gap) : 0;
    const length = at || this.map.scenery.dungeon.are_apart ? 0 : gap;
    const kinds = {
      Door: `Door(width: 4, height: 7, length: ${length})`,
      Stairs: `Passage(width: 5, height: 7, length: ${Math.max(length, 1.5 * rise, second ? 0 : 20)})`,
      Shaft: "Shaft(width: 1, length: 30)",
    };
    /** @type {Typed} */
    const drawn = { from: ends[0], to: ends[1], kind: kinds[/** @type {keyof kinds} */ (this.name)] };
    if (this.name === "Stairs") drawn.stairs = "true";
    if (outward && !second)
      drawn.facing =
        ["East", "South", "West", "North"].at(Math.round(Math.atan2(outward[1], outward[0]) / (Math.PI / 2))) ?? "";
    if (at && !first.is_loose) drawn.position = tuple(this.unshifted(at, first));
    const typed = this.options();
    this.add("vent", `${(typed.kind ?? this.name).toLowerCase()} `, drawn, typed);
  }

  /** Puts a door or stairs in the wall at a point. @param {Point} point */
  pierce(point) {
    const walls = this.rooms.map((room) => nearestWall(room.outline, point));
    const wall = walls.reduce((a, b) => (b.gap < a.gap ? b : a), walls[0]);
    if (!wall || wall.gap * this.map.view.scale > WALL_PX)
      return this.bench.say("Click on a wall, or drag from one room to another.");
    const [behind, before] = [-1, 1].map((side) => this.map.roomAt(stepFrom(wall.at, wall.across, side)));
    if (behind === before) return;
    if (behind < 0) this.addVent(before, -1, wall.at, minus([0, 0], wall.across));
    else this.addVent(behind, before, wall.at, wall.across);
  }

  /** @param {Choice} choice @param {Point} point */
  click(choice, point) {
    const { bench, name } = this;
    const { trial } = bench.viewer;
    if (name === "Select" || !trial) return bench.viewer.choose(choice);
    if (name === "Room")
      return this.addRoom([this.snapped(minus(point, [10, 10])), this.snapped(minus(point, [-10, -10]))]);
    if (name === "Door" || name === "Stairs") return this.pierce(point);
    const index =
      choice.kind === "vent" ? this.map.roomAt(point) : trial.placeOf(choice, trial.moments[trial.moments.length - 1]);
    const room = this.rooms[index]?.name ?? OUTSIDE.name;
    const [typed, inRoom] = [this.options(), { room: JSON.stringify(room) }];
    const stage = (/** @type {string} */ action, /** @type {Typed} */ values) =>
      bench
        .act({ stage: { action, values: { room, ...values } } })
        .then(() => this.name === name && this.take("Select"));
    if (name === "Folk") {
      const { name: called, count, ...rest } = typed;
      const party = this.changed.Folk?.party ?? (typed.monster === "true" ? "monsters" : typed.party);
      return this.add("creature", called || "Creature", inRoom, { ...rest, party, count: count === "1" ? "" : count });
    }
    if (room === OUTSIDE.name && !(name === "Cave-in" && choice.kind === "vent"))
      return bench.say("That is solid rock. Click a room.");
    if (name === "Shaft") this.addVent(index, -1, point);
    else if (name === "Fire")
      this.add(
        "fire",
        typed.kind.toLowerCase(),
        { kind: "Torch", ...(choice.kind === "creature" ? { carried_by: JSON.stringify(choice.name) } : inRoom) },
        typed,
      );
    else if (name === "Gas" && typed.cfm) this.add("source", "seep ", { ...inRoom, gas: '"fog"', cfm: "1" }, typed);
    else if (name === "Gas") stage("Release", { gas: typed.gas });
    else if (name === "Water") stage("Flood", typed);
    else {
      this.take("Select");
      bench.viewer.choose(choice.kind === "vent" ? choice : { kind: "room", name: room });
      bench.asker.fall(choice.kind === "vent" ? choice.name : room);
    }
  }

  /** The same from the keyboard. A room goes east of the chosen one, and a door in its east wall. */
  useOnChosen() {
    const { trial, chosen } = this.bench.viewer;
    if (!trial || !chosen || this.name === "Select") return;
    const room = this.rooms[trial.placeOf(chosen, trial.moments[trial.moments.length - 1])];
    const [low, high] = room ? boundsOf(room.outline) : boundsOf([[0, 0]]);
    if (this.name === "Room")
      this.addRoom([
        [high[0], low[1]],
        [high[0] + 20, low[1] + 20],
      ]);
    else if (room)
      this.click(
        chosen,
        this.name === "Door" || this.name === "Stairs"
          ? nearestWall(room.outline, [high[0], room.heart[1]]).at
          : room.heart,
      );
  }

  /** The room that can be moved and resized, and its box. */
  handled() {
    const { viewer, tab, asker } = this.bench;
    const room =
      tab === "Edit" &&
      this.name === "Select" &&
      !asker.question &&
      this.rooms.find(({ name }) => name === viewer.chosen?.name);
    return room ? { room, bounds: boundsOf(room.outline) } : null;
  }

  /** @param {(point: Point) => Point[]} shape @param {(point: Point) => void} drop @returns {Drag} */
  drag(shape, drop) {
    const show = (/** @type {Point[]} */ corners) => {
      this.preview = corners;
      this.map.redraw();
    };
    return {
      move: (point) => show(shape(point)),
      cancel: () => show([]),
      drop(point) {
        show([]);
        drop(point);
      },
    };
  }

  /** @param {(point: Point) => Bounds} box @param {(bounds: Bounds) => void} drop */
  dragBox(box, drop) {
    return this.drag(
      (point) => cornersOf(box(point)),
      (point) => drop(box(point)),
    );
  }

  /** @param {Point} start @param {Choice} choice @returns {Drag | null} */
  grab(start, choice) {
    const { bench, name } = this;
    const from = this.map.roomAt(start);
    if (bench.asker.question) return null;
    if (name === "Room")
      return this.dragBox(
        (point) => boundsOf([this.snapped(start), this.snapped(point)]),
        (bounds) => this.addRoom(bounds),
      );
    if (TOOLS[name].kind === "vent" && from >= 0)
      return this.drag(
        (point) => [start, point],
        (point) => this.map.roomAt(point) !== from && this.addVent(from, this.map.roomAt(point), null),
      );
    if (name === "Select" && choice.kind === "creature") {
      const who = choice.all ?? [choice.name];
      const drop = (/** @type {Point} */ point) => {
        const to = this.map.roomAt(point);
        if (to !== from) bench.act({ put: { who, room: this.rooms[to]?.name ?? OUTSIDE.name } });
      };
      return this.drag((point) => [start, point], drop);
    }
    const handled = this.handled();
    if (!handled) return null;
    const { room, bounds } = handled;
    const reshape = (/** @type {Bounds} */ next) =>
      minus(next[1], next[0]).every((side) => side > 0) && bench.act({ reshape: { room: room.name, bounds: next } });
    const corners = cornersOf(bounds);
    const corner = corners.findIndex((at) => distance(at, start) * this.map.view.scale <= HANDLE_PX + 3);
    if (corner >= 0)
      return this.dragBox((point) => boundsOf([corners[(corner + 2) % 4], this.snapped(point)]), reshape);
    const moved = (/** @type {Point} */ point) => {
      // A box snaps to the grid. Any other shape moves by whole squares, and so keeps its place among them.
      const by =
        room.outline.length === 4
          ? minus(this.snapped(stepFrom(bounds[0], minus(point, start), 1)), bounds[0])
          : this.snapped(minus(point, start));
      return boundsOf(bounds.map((at) => stepFrom(at, by, 1)));
    };
    return this.rooms[from] === room ? this.dragBox(moved, reshape) : null;
  }

  /** @param {Pen} pen @param {View} view */
  paint(pen, view) {
    inPixels(pen);
    const square = this.map.scenery.square * view.scale;
    if ((this.name === "Room" || this.rooms.length === 0) && square >= 6) {
      const [left, top] = toScreen(view, this.snapped([view.x, view.y]));
      pen.fillStyle = "#ffffff22";
      for (let x = left; x < view.width; x += square) pen.fillRect(x, 0, 1, view.height);
      for (let y = top; y < view.height; y += square) pen.fillRect(0, y, view.width, 1);
    }
    const handled = this.handled();
    for (const corner of handled ? cornersOf(handled.bounds) : [])
      paintAt(pen, toScreen(view, corner), [1, 0], () => outlined(pen, slab(HANDLE_PX, HANDLE_PX), CHOSEN));
    const points = this.preview.map((point) => toScreen(view, point));
    if (points.length === 0) return;
    outlined(pen, polyline([...points, points[0]]), "#f2b33d40", CHOSEN, 3);
    const { trial } = this.bench.viewer;
    if (points.length === 2) outlined(pen, disc(9, ...points[1]), CHOSEN);
    else if (trial)
      paintLabel(
        pen,
        minus(this.preview[2], this.preview[0])
          .map((side) => trial.length(side))
          .join(" × "),
        stepFrom(points[0], [0, -1], 12),
        13,
        FLOOR,
        WALL,
      );
  }
}
