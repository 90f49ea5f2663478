// The strip under the map: when there is each trouble, how each party fares, and the slider for the time.

const MOST_PARTY_LANES = 3;

/** For each lane, its name and its colour in each frame. @param {Trial} trial @param {number} players @returns {[string, string[]][]} */
function lanesOf(trial, players) {
  const { gases, parties, creatures, stale_air: stale, harmful_heat: harmful } = trial.setting;
  const anywhere = (/** @type {string} */ colour, /** @type {(air: Air) => boolean} */ test) =>
    trial.moments.map((now) => (now.rooms.some((air) => air && test(air)) ? colour : ""));
  const fares = (/** @type {number} */ party) =>
    trial.moments.map((now) => {
      const members = now.creatures.flatMap((state, one) => (state && creatures[one].party === party ? [state] : []));
      if (members.some((state) => state.condition === "dead")) return BAD;
      if (members.some((state) => state.condition || isInDanger(state))) return DANGER;
      return members.length > 0 ? partyColour({ party, monster: false }, players) : "";
    });
  /** @type {[string, string[]][]} */
  const lanes = [
    ["smoke", anywhere("#85838a", (air) => air.thickness > 0 || air.smoke > 0)],
    ...gases.slice(0, 2).map(({ name, danger }, index) => {
      const isFoul = (/** @type {Air} */ air) =>
        air.gases.some(([gas, strength]) => gas === index && strength >= danger);
      return /** @type {[string, string[]]} */ ([name, anywhere(gasColour(gases, index), isFoul)]);
    }),
    ["water", anywhere("#2a7fc4", (air) => air.water > 0)],
    ["heat", anywhere("#ff7a1a", (air) => air.temperature >= harmful)],
    ["stale air", anywhere("#7a70c9", (air) => air.oxygen <= stale)],
    ...[...new Set([players, ...parties.keys()])]
      .slice(0, Math.min(parties.length, MOST_PARTY_LANES))
      .map((party) => /** @type {[string, string[]]} */ ([parties[party], fares(party)])),
  ];
  return lanes.filter(([, colours]) => colours.some(Boolean));
}

class Lanes {
  /** @param {(frame: number) => void} go */
  constructor(go) {
    this.names = html("div", { class: "names" });
    this.bars = html("div", { class: "bars" });
    this.axis = html("div", { class: "axis" });
    /** @type {Trial | null} */
    this.trial = null;
    this.frame = 0;
    this.slider = html("input", {
      type: "range",
      min: 0,
      "aria-label": "Time",
      input: () => this.trial && go(this.trial.frameAt(this.slider.valueAsNumber)),
      // The slider counts rounds, but a key should go to the next moment that there is a frame of.
      keydown: (/** @type {KeyboardEvent} */ event) => {
        const step = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10 }[event.key];
        if (!step) return;
        event.preventDefault();
        go(this.frame + step);
      },
    });
    this.element = html("div", { class: "lanes" }, [
      this.names,
      html("div", { class: "track" }, [this.bars, this.axis, this.slider]),
    ]);
    new ResizeObserver(() => this.drawAxis()).observe(this.axis);
  }

  /** @param {Trial} trial @param {number} players @param {boolean} isBare The lanes would tell the players what is to come. */
  load(trial, players, isBare) {
    this.trial = trial;
    const lanes = isBare ? [] : lanesOf(trial, players);
    const at = (/** @type {number} */ frame) => (100 * (trial.moments[frame]?.round ?? trial.end)) / (trial.end || 1);
    const bar = (/** @type {string[]} */ colours) => {
      const starts = [...colours.keys()].filter((frame) => colours[frame] !== colours[frame - 1]);
      const spans = starts.map((frame, nth) => {
        const style = `left: ${at(frame)}%; width: ${at(starts[nth + 1] ?? Infinity) - at(frame)}%`;
        const span = html("span", { style });
        span.style.backgroundColor = colours[frame];
        return span;
      });
      return html("div", {}, spans);
    };
    this.names.replaceChildren(...lanes.map(([name]) => html("div", {}, [name])));
    this.bars.replaceChildren(...lanes.map(([, colours]) => bar(colours)));
    this.slider.max = String(trial.end);
    this.drawAxis();
  }

  drawAxis() {
    const { trial } = this;
    if (!trial || trial.end === 0) return this.axis.replaceChildren();
    const times = ticks(0, trial.end, Math.max(2, this.axis.clientWidth / 110), trial.setting.round_seconds);
    this.axis.replaceChildren(
      ...times.map((time) => {
        const share = (100 * time) / trial.end;
        return html("span", { style: `left: ${share}%; translate: -${share}%` }, [trial.clock(time)]);
      }),
    );
  }

  /** @param {number} frame */
  show(frame) {
    if (!this.trial) return;
    const { round } = this.trial.moments[(this.frame = frame)];
    this.slider.value = String(round);
    this.slider.setAttribute("aria-valuetext", this.trial.clock(round));
  }
}
