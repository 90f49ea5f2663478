// The workbench: the viewer, with buttons that ask the server to change the game.

const POLL_MS = 700;
const quote = JSON.stringify;

class Workbench {
  constructor() {
    this.version = "";
    this.ownDice = html("input", { type: "checkbox", change: () => this.showChecks() });
    this.undo = button("Undo", () => this.act("undo"));
    this.redo = button("Redo", () => this.act("redo"));
    this.error = html("pre", { class: "error", role: "alert" });
    this.odds = html("p", { class: "odds", role: "status" });
    this.checks = html("div");
    /** @type {Sitting["due"]} */
    this.due = null;
    /** Requests go one at a time, so that quick clicks keep their order. */
    this.queue = Promise.resolve();
    /** What each menu was last set to. @type {Record<string, string>} */
    this.picked = {};
    this.viewer = new Viewer((viewer) => this.actions(viewer));
    const advance = (/** @type {string} */ label, /** @type {string} */ by) =>
      button(label, () => this.act({ advance: { by, own_dice: this.ownDice.checked } }));
    const steps = [
      advance("+ round", "round"),
      advance("+ turn", "turn"),
      advance("+ hour", "hour"),
      advance("Next event", "event"),
    ];
    const bar = html("div", { class: "row controls" }, [
      ...steps,
      this.undo,
      this.redo,
      html("label", {}, [this.ownDice, " Players roll their own dice"]),
    ]);
    this.viewer.heading.after(html("section", { class: "card" }, [bar, this.odds, this.checks, this.error]));
    this.send("state");
    setInterval(() => this.poll(), POLL_MS);
  }

  /** @param {string} path @param {RequestInit} [options] */
  async ask(path, options) {
    try {
      return await (await fetch(path, options)).json();
    } catch {
      this.error.textContent = "The workbench has stopped. Start `blackdamp serve` again, and the game will go on.";
      this.version = "lost";
      return null;
    }
  }

  /** Reloads when the scenario's files have changed. */
  async poll() {
    const [before, version] = [this.version, await this.ask("version")];
    if (version !== null && before === this.version && version !== before) this.send("state");
  }

  /** @param {unknown} request */
  act(request) {
    this.send("act", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(request),
    });
  }

  /** @param {string} path @param {RequestInit} [options] */
  send(path, options) {
    this.queue = this.queue.then(async () => {
      /** @type {Sitting | null} */
      const sitting = await this.ask(path, options);
      if (!sitting) return;
      this.version = sitting.version;
      this.error.textContent = sitting.error ?? "";
      this.undo.disabled = !sitting.can_undo;
      this.redo.disabled = !sitting.can_redo;
      if (!sitting.page) return;
      this.due = sitting.due;
      this.viewer.load(sitting.page);
      this.showChecks();
      this.odds.classList.add("future");
      this.ask("odds").then((words) => {
        if (words === null || this.version !== sitting.version) return;
        this.odds.textContent = words;
        this.odds.classList.remove("future");
      });
    });
  }

  showChecks() {
    this.checks.replaceChildren();
    if (!this.ownDice.checked) return;
    const [round, checks] = this.due ?? [0, []];
    const entries = checks.map(({ who, rule, nth, sides, target, under, called, entered }) => {
      const enter = () =>
        input.value !== "" &&
        input.reportValidity() &&
        this.act({ roll: { who, rule, nth, rolled: input.valueAsNumber } });
      const input = html("input", {
        type: "number",
        min: 1,
        max: sides,
        value: entered ?? "",
        "aria-label": `${who}'s roll for ${rule}`,
        change: enter,
      });
      return html("label", {}, [
        input,
        ` ${who}: d${sides} for ${rule}${called ? ` (${called})` : ""}, ${under ? "at most" : "at least"} ${target}`,
      ]);
    });
    const lead =
      entries.length > 0
        ? `Checks due at ${clock(round)}. Any left blank are rolled for you.`
        : "No checks are coming up.";
    this.checks.append(html("p", {}, [lead]), html("div", { class: "row" }, entries));
  }

  /** What can be done, at the present moment, to the chosen room or vent. @param {Viewer} viewer @returns {Child[]} */
  actions({ chosen, state }) {
    if (!state) return [];
    const { rooms, vents, parties, gases } = state.map.dungeon;
    const does = (/** @type {string} */ label, /** @type {() => string} */ action) =>
      button(label, () => this.act({ action: action() }));
    const pick = (/** @type {string} */ label, /** @type {string[]} */ options) =>
      menu(
        label,
        options,
        (at) => (this.picked[label] = options[at]),
        Math.max(0, options.indexOf(this.picked[label])),
      );
    const row = (/** @type {Child[]} */ children) => html("div", { class: "row controls" }, children);
    const who = pick("Who", parties);
    const order = (/** @type {string} */ label, /** @type {string} */ action, /** @type {string} */ rest) =>
      does(label, () => `${action}(who: ${quote(who.value)}, ${rest})`);
    if ("vent" in chosen) {
      const vent = quote(vents[chosen.vent].name);
      const { symbol } = state.play.units[0];
      const inFeet = symbol === "ft";
      const rubble = html("input", {
        value: inFeet ? "4d10" : "6",
        size: 5,
        "aria-label": inFeet ? "Feet of rubble" : "Metres of rubble",
      });
      return [
        row([does("Open", () => `Open(vent: ${vent})`), does("Shut", () => `Close(vent: ${vent})`)]),
        row([
          does(
            "Collapse",
            () => `CaveIn(target: ${vent}, rubble: ${quote(inFeet ? rubble.value : `${rubble.value} ${symbol}`)})`,
          ),
          rubble,
          `${symbol} of rubble`,
        ]),
        parties.length > 0 && row([who, order("Dig here", "Dig", `vent: ${vent}`)]),
      ];
    }
    const [room, gas, now] = [
      quote(rooms[chosen.room].name),
      pick("Gas", gases),
      state.play.frames[state.play.frames.length - 1],
    ];
    const fires = now.fires.flatMap(([place, lit], index) => {
      const [verb, name] = [lit ? "Douse" : "Light", state.play.fires[index]];
      return place === chosen.room ? [does(`${verb} ${name}`, () => `${verb}(fire: ${quote(name)})`)] : [];
    });
    return [
      parties.length > 0 &&
        row([who, order("Move here", "Move", `to: ${room}`), order("Leave", "Move", 'to: "outside"')]),
      row([gas, does("Release", () => `Release(room: ${room}, gas: ${quote(gas.value)})`)]),
      row([...fires.slice(0, 8), does("Fill with smoke", () => `FillWithSmoke(room: ${room})`)]),
    ];
  }
}
