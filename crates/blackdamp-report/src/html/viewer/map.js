// The dungeon's map, with pan and zoom.

/** @param {Point[]} points @returns {[Point, Point]} */
function corners(points) {
  const extreme = (/** @type {typeof Math.min} */ pick) =>
    points.reduce((a, b) => [pick(a[0], b[0]), pick(a[1], b[1])]);
  return [extreme(Math.min), extreme(Math.max)];
}

/** A point well inside an outline, and the width there: the middle of its widest span on one of a few lines. @param {Point[]} outline */
function heart(outline) {
  const [[left, top], [right, bottom]] = corners(outline);
  let best = { x: (left + right) / 2, y: (top + bottom) / 2, width: 0, height: bottom - top, length: right - left };
  for (const share of [0.5001, 0.37, 0.63, 0.2, 0.8]) {
    const y = top + share * (bottom - top);
    const cuts = outline.flatMap(([ax, ay], index) => {
      const [bx, by] = outline[(index + 1) % outline.length];
      return ay > y === by > y ? [] : [ax + ((y - ay) / (by - ay)) * (bx - ax)];
    });
    cuts.sort((a, b) => a - b);
    for (let at = 0; at + 1 < cuts.length; at += 2) {
      const width = cuts[at + 1] - cuts[at];
      if (width > best.width * 1.2) best = { ...best, x: cuts[at] + width / 2, y, width };
    }
  }
  return best;
}

class DungeonMap {
  /** @param {Dungeon} dungeon @param {(choice: Choice) => void} choose */
  constructor(dungeon, choose) {
    this.dungeon = dungeon;
    this.hearts = dungeon.rooms.map((room) => heart(room.outline));
    this.whole = corners(dungeon.levels.flatMap((level) => level[1]));
    const extent = Math.max(this.whole[1][0] - this.whole[0][0], (this.whole[1][1] - this.whole[0][1]) * 1.4);
    const sides = this.hearts.map((room) => Math.min(room.length, room.height)).sort((a, b) => a - b);
    /** The size of marks and letters, in feet. */
    this.unit = Math.min(extent / 34, sides[sides.length >> 1] / 2.6);
    this.view = { x: 0, y: 0, width: 1, height: 1 };
    this.dragged = false;

    const choosable = (/** @type {string} */ name, /** @type {Choice} */ choice) => ({
      tabindex: 0,
      role: "button",
      "aria-label": name,
      click: () => this.dragged || choose(choice),
      keydown: (/** @type {KeyboardEvent} */ event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        choose(choice);
      },
    });
    this.rooms = dungeon.rooms.map(({ name, outline }, room) =>
      svg("polygon", { class: "room", points: outline.join(" "), ...choosable(name, { room }) }, [
        svg("title", {}, [name]),
      ]),
    );
    this.labels = dungeon.rooms.map(({ name }, room) => {
      const { x, y, width, height } = this.hearts[room];
      const size = Math.min(this.unit, (width * 1.7) / name.length, height / 2.2);
      return svg("text", { transform: `translate(${x} ${y - this.unit * 0.15}) scale(${size / 10})` }, [name]);
    });
    const links = svg("g", { class: "links", "stroke-width": this.unit / 4 });
    this.vents = this.placeVents().map(({ at, from, to, drawn }, vent) => {
      const { name, loss, is_new: isNew } = dungeon.vents[vent];
      const link = svg("polyline", { points: [from, at, to].join(" ") });
      if (drawn) links.append(link);
      const [disc, sign] = [svg("circle", { r: 6 }), svg("path")];
      const transform = `translate(${at}) rotate(${(Math.atan2(to[1] - from[1], to[0] - from[0]) * 180) / Math.PI}) scale(${this.unit / (loss || isNew ? 7 : 10)})`;
      const mark = svg("g", { class: isNew ? "vent new" : "vent", transform, ...choosable(name, { vent }) }, [
        disc,
        sign,
        svg("title", {}, [loss ? `${name}: ${loss[1]}` : name]),
      ]);
      if (loss) Object.assign(mark.style, { fill: shade(loss[0]).fill, color: shade(loss[0]).ink });
      return { mark, sign, link };
    });
    const titles = dungeon.levels.map(([name, [[, y]]]) =>
      svg(
        "text",
        {
          class: "level",
          transform: `translate(${this.whole[0][0] - this.unit} ${y + this.unit}) scale(${this.unit / 10})`,
        },
        [name],
      ),
    );
    this.things = svg("g", { class: "labels" });
    this.picture = svg(
      "svg",
      { class: "map", tabindex: 0, role: "group", "aria-label": "Map. Arrow keys pan; plus and minus zoom." },
      [
        links,
        svg("g", {}, this.rooms),
        svg("g", { class: "labels" }, [...this.labels, ...(titles.length > 1 ? titles : [])]),
        svg(
          "g",
          {},
          this.vents.map((vent) => vent.mark),
        ),
        this.things,
      ],
    );
    this.listen();
    this.fit(this.whole);
  }

  /** Where each vent's mark goes, and the line along which its air runs. */
  placeVents() {
    /** @type {Map<string, number>} */
    const seen = new Map();
    const outside = this.hearts.length;
    const middle = (this.whole[0][0] + this.whole[1][0]) / 2;
    return this.dungeon.vents.map(({ ends, at, kind }) => {
      const [low, high] = [Math.min(...ends), Math.max(...ends)];
      const nth = seen.get(`${low} ${high}`) ?? 0;
      seen.set(`${low} ${high}`, nth + 1);
      const aside = Math.ceil(nth / 2) * (nth % 2 ? 1 : -1) * this.unit * 1.7;
      const { x, y, height, length } = this.hearts[low];
      /** @type {Point[]} */
      let line;
      if (high === outside && kind === "Shaft" && !at) {
        // A shaft goes up through the roof, so its mark is inside its room, clear of the name.
        const under = y - Math.min(height / 2, this.unit * 1.8);
        line = [
          [x + aside, under + this.unit / 2],
          [x + aside, under],
          [x + aside, under - this.unit / 2],
        ];
      } else if (high === outside) {
        const along = x + aside + (x < middle ? -1 : 1) * Math.min(length / 4, this.unit * 3);
        const mouth = at ?? [along, y - height / 2 - this.unit * 1.4];
        line = at ? [[x, y], at, [2 * at[0] - x, 2 * at[1] - y]] : [[along, y], mouth, [along, mouth[1] - this.unit]];
      } else {
        const far = this.hearts[high];
        const [dx, dy] = [far.x - x, far.y - y];
        const leaves = (/** @type {typeof far} */ room) =>
          Math.min(room.length / 2 / Math.abs(dx), room.height / 2 / Math.abs(dy), 0.9);
        const [share, span] = [(leaves(this.hearts[low]) + 1 - leaves(far)) / 2, Math.hypot(dx, dy) || 1];
        line = [
          [x, y],
          at ?? [x + dx * share - (aside * dy) / span, y + dy * share + (aside * dx) / span],
          [far.x, far.y],
        ];
      }
      if (ends[0] !== low) line.reverse();
      return { from: line[0], at: line[1], to: line[2], drawn: !at };
    });
  }

  /** @param {[Point, Point]} box */
  fit([[left, top], [right, bottom]]) {
    const margin = this.unit * 3;
    const titles = this.dungeon.levels.length > 1 ? margin * 1.5 : 0;
    this.view = {
      x: left - margin - titles,
      y: top - margin,
      width: right - left + 2 * margin + titles,
      height: bottom - top + 2 * margin,
    };
    this.move(0, 0, 1);
  }

  /** Pans by shares of the view, and zooms about its middle. @param {number} across @param {number} down @param {number} zoom */
  move(across, down, zoom) {
    const { x, y, width, height } = this.view;
    const gained = (1 - 1 / zoom) / 2;
    this.view = {
      x: x + width * (across + gained),
      y: y + height * (down + gained),
      width: width / zoom,
      height: height / zoom,
    };
    this.picture.setAttribute("viewBox", Object.values(this.view).join(" "));
  }

  listen() {
    /** @type {Record<string, [number, number, number]>} */
    const keys = {
      ArrowLeft: [-0.1, 0, 1],
      ArrowRight: [0.1, 0, 1],
      ArrowUp: [0, -0.1, 1],
      ArrowDown: [0, 0.1, 1],
      "+": [0, 0, 1.3],
      "=": [0, 0, 1.3],
      "-": [0, 0, 1 / 1.3],
    };
    let [lastX, lastY, travelled] = [0, 0, 0];
    fill(
      this.picture,
      {
        keydown: (/** @type {KeyboardEvent} */ event) => {
          if (!keys[event.key] || event.ctrlKey || event.metaKey) return;
          event.preventDefault();
          this.move(...keys[event.key]);
        },
        wheel: (/** @type {WheelEvent} */ event) => {
          // A plain wheel scrolls the page, unless the map has been clicked.
          if (!event.ctrlKey && !this.picture.contains(document.activeElement)) return;
          event.preventDefault();
          this.move(0, 0, event.deltaY < 0 ? 1.15 : 1 / 1.15);
        },
        pointerdown: (/** @type {PointerEvent} */ event) => {
          [lastX, lastY, travelled, this.dragged] = [event.clientX, event.clientY, 0, false];
        },
        pointermove: (/** @type {PointerEvent} */ event) => {
          if (!event.buttons || !event.isPrimary) return;
          const [dx, dy, scale] = [lastX - event.clientX, lastY - event.clientY, this.picture.getScreenCTM()?.a ?? 1];
          [lastX, lastY, travelled] = [event.clientX, event.clientY, travelled + Math.hypot(dx, dy)];
          this.dragged = travelled > 5;
          this.move(dx / scale / this.view.width, dy / scale / this.view.height, 1);
        },
      },
      [],
    );
  }

  /** @param {Frame} frame @param {Quantity} quantity @param {Choice} chosen */
  show(frame, quantity, chosen) {
    const absent = new Set(frame.absent);
    const inks = this.rooms.map((shape, room) => {
      for (const part of [shape, this.labels[room]]) part.classList.toggle("absent", absent.has(room));
      const { fill, ink } = shade(quantity.badness(frame, room));
      shape.style.fill = fill;
      shape.classList.toggle("chosen", "room" in chosen && chosen.room === room);
      return (this.labels[room].style.fill = ink);
    });
    /** @type {Record<string, string>} */
    const signs = { B: "M-3-3 3 3M3-3-3 3", C: "M0-4V4" };
    this.vents.forEach(({ mark, sign, link }, vent) => {
      const [state, way] = [frame.vents[vent], Math.sign(frame.cfm[vent])];
      for (const part of [mark, link]) part.classList.toggle("absent", state === "-");
      sign.setAttribute(
        "d",
        signs[state] ?? (way ? `M${-3.5 * way} 0H${3.5 * way}M${0.5 * way}-3 ${3.5 * way} 0 ${0.5 * way} 3` : ""),
      );
      mark.setAttribute("data-state", state);
      mark.classList.toggle("chosen", "vent" in chosen && chosen.vent === vent);
    });
    /** @type {Map<number, number[]>} */
    const counts = new Map();
    const count = (/** @type {number} */ place, /** @type {number} */ kind) =>
      (counts.get(place) ?? counts.set(place, [0, 0, 0, 0]).get(place) ?? [])[kind]++;
    for (const [place, , , condition] of frame.creatures) if (place >= 0) count(place, [0, 1, 1, 2][condition]);
    for (const [place, lit] of frame.fires) if (lit) count(place, 3);
    this.things.replaceChildren();
    for (const [place, kinds] of counts) {
      const text = kinds
        .flatMap((number, kind) => (number ? [`${"●○✝▲"[kind]}${number > 1 ? number : ""}`] : []))
        .join(" ");
      const outdoors = place === this.hearts.length;
      const { x, y, height } = outdoors
        ? { x: this.whole[1][0], y: this.whole[1][1] + this.unit, height: Infinity }
        : this.hearts[place];
      const size = Math.min(this.unit, height / 2.2);
      const transform = `translate(${x} ${y + size * 0.9}) scale(${size / 10})`;
      this.things.append(
        svg("text", { transform, fill: inks[place] ?? "currentColor" }, [outdoors ? `outside: ${text}` : text]),
      );
    }
  }
}
