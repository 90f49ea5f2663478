// The Play tab: doing things to what is chosen, and the players' own dice.

class Player {
  /** @param {Workbench} bench */
  constructor(bench) {
    this.bench = bench;
    this.action = "Move";
    /** What was last entered in each field of each action. @type {Record<string, Typed>} */
    this.entered = {};
    /** Whom orders are for. */
    this.who = "";
    /** The choice that the form was last filled in from. @type {Choice | null} */
    this.filledFrom = null;
    /** The choice of dice that has been sent, until it is answered. @type {{ own: boolean, players: string[] } | null} */
    this.sentDice = null;
  }

  /** The name that a field starts with: the chosen thing, or its room, if that is on its list. @param {string[]} list */
  likeliest(list) {
    const { chosen, trial } = this.bench.viewer;
    const room = chosen && trial?.choice("room", trial.placeOf(chosen, trial.moments[trial.moments.length - 1])).name;
    return (
      [chosen?.name, room].find((name) => name && list.includes(name)) ??
      (list.includes(this.who) ? this.who : (list[0] ?? ""))
    );
  }

  /** An action with its values as the form shows them. @param {Catalogue} catalogue @param {string} action @returns {Order} */
  order(catalogue, action = this.action) {
    const fields = catalogue.actions.find(({ name }) => name === action)?.fields ?? [];
    const values = fields.map(({ name, label, input, of, usual }) => {
      const entered = this.entered[action]?.[name];
      if (input !== "name") return [name, entered ?? plainly(catalogue, usual)];
      const list = catalogue.lists[of];
      return [
        name,
        entered === "" || list.includes(entered) ? entered : label.endsWith("?") ? "" : this.likeliest(list),
      ];
    });
    return { action, values: Object.fromEntries(values) };
  }

  /** A new choice on the map fills in the fields that can name it. The rest keep their values. @param {Catalogue} catalogue */
  follow(catalogue) {
    const { chosen } = this.bench.viewer;
    if (chosen?.name === this.filledFrom?.name) return;
    this.filledFrom = chosen;
    for (const { name: action, fields } of catalogue.actions) {
      const field = fields.find(
        ({ input, of }) => input === "name" && catalogue.lists[of].includes(chosen?.name ?? ""),
      );
      if (field) delete this.entered[action]?.[field.name];
    }
  }

  /** The form for any action, which the Ask tab uses too. @param {Catalogue} catalogue @param {Child} submit */
  form(catalogue, submit) {
    this.follow(catalogue);
    const { actions } = catalogue;
    const index = actions.findIndex(({ name }) => name === this.action);
    const { values } = this.order(catalogue);
    const choose = (/** @type {number} */ at) => {
      this.action = actions[at].name;
      this.bench.viewer.draw();
    };
    const inputs = actions[index].fields.map((field) => {
      const commit = (/** @type {string} */ value) => ((this.entered[this.action] ??= {})[field.name] = value);
      const mayBeEmpty = field.label.endsWith("?") || (field.input === "word" && !field.usual);
      return fieldOf(
        catalogue,
        { ...field, label: field.label.replace("?", ""), usual: "" },
        values[field.name],
        commit,
        { mayBeEmpty },
      );
    });
    return html("div", { class: "form" }, [
      menu(
        "Action",
        actions.map(({ label }) => label),
        index,
        choose,
      ),
      html("div", { class: "form", "data-key": this.action }, inputs),
      submit,
    ]);
  }

  /** Buttons for what is most often done to the chosen thing. @param {Catalogue} catalogue @param {Choice} chosen @returns {Child[]} */
  shortcuts(catalogue, { kind, name }) {
    const { who: all } = catalogue.lists;
    const who = () => (all.includes(this.who) ? this.who : all[0]);
    const does = (/** @type {string} */ label, /** @type {string} */ action, /** @type {() => Typed} */ values) =>
      button(label, () =>
        this.bench.act({ do: { action, values: { ...this.order(catalogue, action).values, ...values() } } }),
      );
    const orders = (/** @type {Child[]} */ ...buttons) =>
      all.length > 0 ? [menu("Who", all, all.indexOf(who()), (at) => (this.who = all[at])), ...buttons] : [];
    const vent = () => ({ vent: name });
    const amount = html("input", {
      class: "short",
      value: this.order(catalogue, "Damage").values.amount,
      "aria-label": "Hit points",
      change: (/** @type {Changed} */ { target }) => ((this.entered.Damage ??= {}).amount = target.value),
    });
    const points = () => ({ who: name, amount: this.order(catalogue, "Damage").values.amount });
    const byKind = {
      room: () => orders(does("Walk here", "Move", () => ({ who: who(), to: name }))),
      vent: () => [
        does("Open", "Open", vent),
        does("Shut", "Close", vent),
        does("Lock", "Lock", vent),
        does("Collapse", "CaveIn", () => ({ target: name, ...this.bench.tools.options("Cave-in") })),
        ...orders(
          does("Dig", "Dig", () => ({ who: who(), vent: name })),
          does("Stop digging", "StopDigging", () => ({ who: who() })),
        ),
      ],
      creature: () => [amount, does("Damage", "Damage", points), does("Heal", "Heal", points)],
      fire: () => [does("Light", "Light", () => ({ fire: name })), does("Put out", "Douse", () => ({ fire: name }))],
      source: () => [does("Start", "Start", () => ({ source: name })), does("Stop", "Stop", () => ({ source: name }))],
    };
    return byKind[kind]();
  }

  /** @param {boolean} own @param {string[]} players */
  async chooseDice(own, players) {
    const dice = (this.sentDice = { own, players });
    this.bench.viewer.draw();
    await this.bench.act({ dice });
    if (this.sentDice === dice) this.sentDice = null;
    this.bench.viewer.draw();
  }

  /** @param {TableState} state @param {Scene} scene @returns {Child[]} */
  dice({ due, results, ...state }, { trial, players: party }) {
    const { own, players } = this.sentDice ?? { own: state.own_dice, players: state.players };
    const { creatures } = trial.setting;
    const groups = [...new Set(creatures.map(({ group }) => group))];
    const theirs = [
      ...new Set(creatures.filter((one) => one.party === party && !one.monster).map(({ group }) => group)),
    ];
    const toggleOwn = tick("Players roll their own dice", own, (isOn) =>
      this.chooseDice(isOn, players.length > 0 ? players : theirs),
    );
    if (!own) return [toggleOwn];
    const flip = (/** @type {string} */ group, /** @type {boolean} */ isOn) =>
      this.chooseDice(own, isOn ? [...players, group] : players.filter((other) => other !== group));
    const needs = (/** @type {Check} */ { rule, called, sides, under, target }) =>
      `${called ?? rule}: after modifiers, the d${sides} needs ${target} or ${under ? "less" : "more"}`;
    const boxes = due.map((check) => {
      const { who, rule, nth, sides, entered } = check;
      const change = (/** @type {Changed} */ { target }) =>
        target.checkValidity() &&
        this.bench.act({ roll: { who, rule, nth, rolled: target.value === "" ? null : target.valueAsNumber } });
      const box = html("input", {
        type: "number",
        class: "roll",
        min: 1,
        max: sides,
        value: entered ?? "",
        "aria-label": `${who}'s roll for ${rule}`,
        change,
      });
      return html("label", { class: "tick", "data-key": `${who} ${rule} ${nth}` }, [
        box,
        html("span", {}, [html("b", {}, [who]), ` ${needs(check)}`]),
      ]);
    });
    const told = results.map((check) => {
      const [rolled, passed] = check.result ?? [];
      const how = check.entered === null ? "left it to the page, rolled" : "rolled";
      return html("li", { class: passed ? "" : "bad" }, [
        `${check.who} ${how} ${rolled} and ${passed ? "passed" : "failed"} (${needs(check)})`,
      ]);
    });
    return [
      toggleOwn,
      fold(this.bench.viewer, "Their characters", () =>
        html(
          "div",
          { class: "row" },
          groups.map((group) => tick(group, players.includes(group), (isOn) => flip(group, isOn))),
        ),
      ),
      html("div", { class: "form", "data-key": "due" }, [
        html("p", { class: "quiet" }, [
          due.length > 0
            ? "Due next round. An empty box is rolled for them."
            : "Time will stop before their next checks.",
        ]),
        ...boxes,
      ]),
      told.length > 0 && html("ul", { class: "results", "aria-label": "Results" }, told),
    ];
  }

  /** @param {TableState} state @param {Catalogue} catalogue @param {Scene} scene @param {Child[]} details @returns {Child[]} */
  panel(state, catalogue, scene, [heading, ...details]) {
    const { chosen, trial } = scene;
    const through = this.bench.asker.outlook?.digs.find(([vent]) => vent === chosen?.name)?.[1];
    const submit = button("Do it", () => this.bench.act({ do: this.order(catalogue) }), { class: "main" });
    return [
      heading,
      chosen && html("div", { class: "row shortcuts" }, this.shortcuts(catalogue, chosen)),
      fold(this.bench.viewer, "Spells, cures, rescue and all else", () => this.form(catalogue, submit)),
      trial.setting.creatures.length > 0 && html("div", { class: "form", "data-key": "dice" }, this.dice(state, scene)),
      through !== undefined &&
        through > trial.end &&
        html("p", { class: "dig" }, [
          `They dig through in ${trial.clock(through - trial.end)}, at ${trial.clock(through)}.`,
        ]),
      ...details,
    ];
  }
}
