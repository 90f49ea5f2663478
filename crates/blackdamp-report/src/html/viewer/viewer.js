// The page: verdict, map, scrubber, panel and timeline, all showing one moment of one trial.

const FRAME_MS = 80;

class Viewer {
  /** @param {(viewer: Viewer) => Child[]} [actions] What the workbench adds to the panel. */
  constructor(actions) {
    this.actions = actions;
    /** @type {Choice} */
    this.chosen = { room: -1 };
    this.shadeBy = "";
    this.timer = 0;
    this.heading = html("header");
    this.above = html("div");
    this.below = html("div");
    this.tools = html("div", { class: "row controls" });
    this.stage = html("div");
    this.legend = html("div", { class: "row quiet" });
    this.panel = html("aside", { class: "card", "aria-label": "Chosen room or vent" });
    this.timeline = html("ol", { class: "timeline scroll" });
    this.time = html("output");
    this.weather = html("span", { class: "quiet" });
    this.player = button("Play", () => this.toggle());
    this.scrubber = html("input", { type: "range", min: 0, "aria-label": "Time", input: () => this.draw() });
    const scrubbing = html("div", { class: "row scrubbing" }, [this.player, this.scrubber, this.time]);
    const map = html("section", { class: "card" }, [this.tools, this.stage, this.legend, scrubbing, this.weather]);
    const timeline = html("section", { class: "card" }, [html("h2", {}, ["Timeline"]), this.timeline]);
    this.element = html("main", {}, [
      this.heading,
      this.above,
      html("div", { class: "split" }, [html("div", {}, [map, timeline]), this.panel]),
      this.below,
    ]);
  }

  /** @param {Page} page */
  load(page) {
    document.title = page.title;
    pace.seconds = page.round_seconds;
    this.heading.replaceChildren(
      html("p", { class: "quiet" }, [page.title]),
      html("h1", {}, [page.verdict]),
      ...page.notes.map(noteOf),
    );
    for (const side of /** @type {const} */ (["above", "below"]))
      this[side].replaceChildren(...page[side].map(sectionOf).filter((section) => section !== null));
    this.watch(page, 0);
  }

  /** The map of a trial, which keeps the view and the choice if it is the one on show. @param {Dungeon} dungeon @param {Play} play */
  mapOf(dungeon, play) {
    if (this.map && JSON.stringify(this.map.dungeon) === JSON.stringify(dungeon)) return this.map;
    this.map = new DungeonMap(dungeon, (choice) => {
      this.chosen = choice;
      this.draw();
    });
    this.stage.replaceChildren(this.map.picture);
    const places = [
      ...play.frames[play.frames.length - 1].creatures.map((creature) => creature[0]),
      ...play.lines.map((line) => line.room ?? Infinity),
    ];
    this.chosen = { room: places.find((place) => place >= 0 && place < dungeon.rooms.length) ?? 0 };
    return this.map;
  }

  /** Shows one of the page's trials: a game at its present, and a report at its worst. @param {Page} page @param {number} index */
  watch(page, index) {
    const play = page.plays[index];
    pace.seconds = play.round_seconds;
    const dungeon = play.map ?? page.map;
    const map = this.mapOf(dungeon, play);
    const all = quantities(dungeon, play);
    const worst = all.map((quantity) =>
      play.frames.reduce(
        (most, frame) => dungeon.rooms.reduce((most, _, room) => Math.max(most, quantity.badness(frame, room)), most),
        0,
      ),
    );
    const chosen = all.findIndex((quantity) => quantity.name === this.shadeBy);
    const state = { play, all, quantity: all[chosen >= 0 ? chosen : worst.indexOf(Math.max(...worst))], map };
    this.state = state;
    const shadeBy = (/** @type {number} */ at) => {
      [state.quantity, this.shadeBy] = [all[at], all[at].name];
      this.draw();
    };
    const levels = dungeon.levels;
    this.tools.replaceChildren();
    fill(this.tools, {}, [
      page.plays.length > 1 &&
        menu(
          "Trial",
          page.plays.map((other) => other.label),
          (at) => this.watch(page, at),
          index,
        ),
      menu(
        "Shade by",
        all.map((quantity) => `Shade by ${quantity.name}`),
        shadeBy,
        all.indexOf(state.quantity),
      ),
      levels.length > 1 &&
        menu("Level", ["All levels", ...levels.map((level) => level[0])], (at) =>
          map.fit(levels[at - 1]?.[1] ?? map.whole),
        ),
      button("Zoom in", () => map.move(0, 0, 1.5)),
      button("Zoom out", () => map.move(0, 0, 1 / 1.5)),
      button("Fit", () => map.fit(map.whole)),
    ]);
    this.timeline.replaceChildren();
    for (const { round, text, room } of play.lines) {
      const jump = () => {
        if (room !== null && room < dungeon.rooms.length) this.chosen = { room };
        this.scrubber.value = String(play.frames.findIndex((frame) => frame.round >= round));
        this.draw();
      };
      this.timeline.append(
        html("li", {}, [
          html("button", { type: "button", click: jump }, [html("time", {}, [clock(round)]), html("span", {}, [text])]),
        ]),
      );
    }
    if (play.lines.length === 0) this.timeline.append(html("p", { class: "quiet" }, ["Nothing has happened."]));
    const foulness = play.frames.map((frame) =>
      dungeon.rooms.reduce((sum, _, room) => sum + state.quantity.badness(frame, room), 0),
    );
    this.scrubber.max = String(play.frames.length - 1);
    this.scrubber.value = this.actions ? this.scrubber.max : String(foulness.lastIndexOf(Math.max(...foulness)));
    this.draw();
  }

  toggle() {
    const playing = this.timer !== 0;
    clearInterval(this.timer);
    this.player.textContent = playing ? "Play" : "Pause";
    if (!playing && this.scrubber.value === this.scrubber.max) this.scrubber.value = "0";
    const step = () => {
      this.scrubber.stepUp();
      this.draw();
      if (this.scrubber.value === this.scrubber.max) this.toggle();
    };
    this.timer = playing ? 0 : setInterval(step, FRAME_MS);
  }

  draw() {
    if (!this.state) return;
    const { play, all, quantity, map } = this.state;
    const [frame, chosen, dungeon] = [play.frames[this.scrubber.valueAsNumber], this.chosen, map.dungeon];
    map.show(frame, quantity, chosen);
    this.time.textContent = clock(frame.round);
    this.scrubber.setAttribute("aria-valuetext", clock(frame.round));
    this.weather.textContent = frame.weather;
    const ramp = html("span", { class: "ramp" });
    ramp.style.background = `linear-gradient(to right, ${[0, 0.25, 0.5, 0.75, 1].map((badness) => shade(badness).fill)})`;
    const keys = [
      "● awake",
      "○ fallen",
      "✝ dead",
      "▲ fire",
      "→ draught",
      "| shut",
      "✕ blocked",
      ...(dungeon.vents.some((vent) => vent.loss) ? ["darker vents are worse to lose"] : []),
    ];
    this.legend.replaceChildren(
      html("span", {}, [quantity.ends[0], ramp, quantity.ends[1]]),
      ...keys.map((key) => html("span", {}, [key])),
    );
    const [name, details] =
      "room" in chosen
        ? [dungeon.rooms[chosen.room].name, roomPanel(dungeon, play, all, frame, chosen.room)]
        : [dungeon.vents[chosen.vent].name, ventPanel(dungeon, play, frame, chosen.vent)];
    this.panel.replaceChildren();
    fill(this.panel, {}, [html("h2", {}, [name]), ...(this.actions?.(this) ?? []), ...details]);
    const past = play.lines.findLastIndex((line) => line.round <= frame.round);
    play.lines.forEach((_, index) => this.timeline.children[index].classList.toggle("future", index > past));
    const latest = this.timeline.children[past];
    this.timeline.scrollTop = latest instanceof HTMLElement ? latest.offsetTop - this.timeline.clientHeight / 2 : 0;
  }
}
