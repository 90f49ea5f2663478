// The page: a bar, the verdict, and the map with its panel and lanes, all showing one moment of one trial.

const FRAME_MS = 100;
const LATEST_EVENTS = 3;
/** @type {Kind[]} */
const KINDS = ["room", "vent", "creature", "fire", "source"];
const NARROW = matchMedia("(max-width: 800px)");

class Viewer {
  /** @param {Host | null} host */
  constructor(host = null) {
    this.host = host;
    /** @type {Page | null} */
    this.page = null;
    /** @type {Trial | null} */
    this.trial = null;
    this.frame = 0;
    /** @type {Choice | null} */
    this.chosen = null;
    /** @type {number | null} */
    this.level = null;
    this.forPlayers = false;
    this.onlyVisited = false;
    /** The players' party, if the user has said which that is. */
    this.party = "";
    /** @type {HTMLImageElement | null} */
    this.picture = null;
    /** @type {Map<string, Loss>} */
    this.losses = new Map();
    this.timer = 0;
    this.drawsPanels = true;
    this.map = new DungeonMap((choice) => this.choose(choice));
    this.lanes = new Lanes((frame) => this.go(frame));
    this.panel = new Panel(this);
    this.bar = html("header", { class: "bar" });
    this.verdict = html("div", { class: "verdict", tabindex: host ? 0 : false });
    this.above = html("div", { class: "sections" });
    this.below = html("div", { class: "sections", id: "figures", tabindex: -1 });
    this.tools = html("div", { class: "tools" });
    this.tabs = html("div", { class: "tabs" });
    this.notices = html("div", { class: "notices" });
    this.corner = html("div", { class: "corner row" });
    this.key = html("ul");
    this.details = html("div", { class: "details", tabindex: 0, role: "group", "aria-label": "Details" });
    this.lately = html("div", { class: "lately" });
    this.matches = html("datalist", { id: "names" });
    const key = html("details", { class: "key", open: !NARROW.matches }, [html("summary", {}, ["Key"]), this.key]);
    this.stage = html("div", { class: "stage" }, [
      this.tools,
      html("div", { class: "map" }, [this.corner, this.map.surface, this.notices, key]),
      this.lanes.element,
      html("section", { class: "panel", "aria-label": "Chosen place" }, [this.tabs, this.details, this.lately]),
    ]);
    const screen = html("div", { class: "screen" }, [this.verdict, this.above, this.stage]);
    document.body.append(this.bar, html("main", {}, [screen, this.below]), this.matches);
    const measureBar = () => document.documentElement.style.setProperty("--bar", `${this.bar.offsetHeight}px`);
    new ResizeObserver(() => requestAnimationFrame(measureBar)).observe(this.bar);
    for (const query of [PREFERS_DARK, REDUCED_MOTION]) query.addEventListener("change", () => this.draw());
    document.addEventListener("keydown", (event) => {
      if (event.key !== "/" || (event.target instanceof Element && event.target.matches("input, textarea, select")))
        return;
      event.preventDefault();
      this.bar.querySelector("input")?.focus();
    });
  }

  /** @param {Page} page @param {"present" | "headline"} moment A game opens at its present. */
  load(page, moment = "headline") {
    const isFirst = !this.page;
    this.page = page;
    document.title = page.title;
    this.losses = new Map(page.losses.map((loss) => [loss.vent, loss]));
    const watch = (/** @type {number} */ play) => {
      this.watch(play);
      this.stage.scrollIntoView({ block: "end" });
      this.map.surface.focus({ preventScroll: true });
    };
    for (const side of /** @type {const} */ (["above", "below"]))
      this[side].replaceChildren(
        ...page[side].flatMap((section) => sectionOf(section, page.round_seconds, watch) ?? []),
      );
    if (page.picture) this.showPicture(page.picture);
    this.watch(page.opens, moment);
    if (isFirst) this.showLevel(null);
  }

  /** @param {string | null} address */
  async showPicture(address) {
    this.picture = null;
    const picture = address ? html("img", { src: address }) : null;
    // A picture that is damaged past its header is left out, and the rooms are drawn as usual.
    this.picture =
      (await picture?.decode().then(
        () => picture,
        () => null,
      )) ?? null;
    if (this.map.fitted && this.level === null) this.showLevel(null);
    this.draw();
  }

  /** Shows one of the page's trials, at the moment that it is about. @param {number} index @param {"present" | "headline"} moment */
  watch(index, moment = "headline") {
    if (!this.page) return;
    const trial = (this.trial = new Trial(this.page, index));
    this.frame = moment === "present" ? trial.moments.length - 1 : trial.opening();
    const now = trial.moments[this.frame];
    if (this.chosen && trial.indexOf(this.chosen) < 0) this.chosen = null;
    const foulest = () => {
      const foulness = trial.foulness(now);
      const worst = foulness.reduce((a, b) => Math.max(a, b), 0);
      const occupied = now.creatures.find((state) => state && state.place < trial.outside)?.place;
      return trial.choice("room", worst > 0 ? foulness.indexOf(worst) : (occupied ?? 0));
    };
    // Of those who have fled outside, what they fled from is the thing to see.
    const focus = trial.focusOf(trial.play.about, now);
    this.chosen = focus?.name === OUTSIDE.name ? foulest() : (focus ?? this.chosen ?? foulest());
    if ((this.level ?? 0) >= trial.map.levels.length) this.level = null;
    this.explain();
  }

  /** Makes the key and lanes afresh. */
  explain() {
    const scene = this.scene();
    if (!scene) return;
    this.lanes.load(scene.trial, scene.players, this.forPlayers);
    patch(this.key, keyOf(scene, this.forPlayers ? [scene.now] : scene.trial.moments).map(held));
    this.draw();
  }

  /** @returns {Scene | null} */
  scene() {
    const { trial, page, chosen, level, forPlayers } = this;
    if (!trial || !page) return null;
    const named = trial.setting.parties.indexOf(this.party);
    const [players, now] = [named < 0 ? trial.setting.players : named, trial.moments[this.frame]];
    const shared = { trial, level, forPlayers, players, picture: trial.map.picture && this.picture };
    if (!forPlayers) return { ...shared, now, chosen, losses: this.losses, newVents: page.new_vents };
    const known = trial.asKnownTo(now, players, this.onlyVisited);
    const theirRoom = trial.choice("room", known.creatures.find(Boolean)?.place ?? trial.outside);
    return {
      ...shared,
      now: known,
      chosen: chosen && isThere(trial, known, chosen) ? chosen : theirRoom,
      losses: new Map(),
      newVents: [],
    };
  }

  /** @param {Choice} choice @param {boolean} reveal Whether to move the map to it. */
  choose(choice, reveal = false) {
    const hadFocus = this.details.contains(document.activeElement);
    this.chosen = choice;
    this.draw();
    this.details.scrollTop = 0;
    if (hadFocus) this.details.querySelector("h2")?.focus({ preventScroll: true });
    // On a phone the panel is under the map, and both fit once the map is at the top.
    if (NARROW.matches) this.map.surface.scrollIntoView({ block: "start" });
    const { trial } = this;
    const room = trial?.map.rooms[trial.placeOf(choice, trial.moments[this.frame])];
    if (!reveal || !trial || !room) return;
    if (this.level !== null) this.showLevel(room.level);
    this.map.reveal(
      choice.kind === "vent" ? trial.map.vents[trial.indexOf(choice)].marks[0].at : room.heart,
      room.radius,
    );
  }

  /** Fits one level, or all, to the window. @param {number | null} level */
  showLevel(level) {
    this.level = level;
    this.draw();
    const { picture, levels, rooms, are_apart: areApart } = this.map.scenery.dungeon;
    const corners = [...(level === null ? this.map.scenery.bounds : levels[level].bounds)];
    // With no rooms yet, a picture is there to be traced.
    if (picture && this.picture && rooms.length === 0)
      corners.splice(
        0,
        2,
        picture.corner,
        stepFrom(picture.corner, [this.picture.naturalWidth, this.picture.naturalHeight], picture.feet_per_pixel),
      );
    // The names of levels stand above them.
    if (areApart) corners.push(stepFrom(corners[0], [0, -1], 0.06 * distance(corners[0], corners[1])));
    this.map.fit(boundsOf(corners));
  }

  /** @param {number} frame */
  go(frame) {
    this.frame = clamp(frame, 0, (this.trial?.moments.length ?? 1) - 1);
    if (this.forPlayers) this.explain();
    else this.draw();
  }

  /** @param {Line | undefined} line */
  jump(line) {
    if (!line || !this.trial) return;
    this.go(this.trial.frameAt(line.round));
    const focus = this.trial.focusOf(line.about, this.trial.moments[this.frame]);
    if (focus) this.choose(focus, true);
  }

  togglePlaying() {
    const last = (this.trial?.moments.length ?? 1) - 1;
    const step = () => {
      this.go(this.frame + 1);
      if (this.frame >= last) this.togglePlaying();
    };
    const wasPlaying = this.timer !== 0;
    clearInterval(this.timer);
    this.timer = wasPlaying ? 0 : setInterval(step, FRAME_MS);
    this.go(!wasPlaying && this.frame >= last ? 0 : this.frame);
  }

  /** The things whose names hold some text, exact matches first. @param {string} text */
  search(text) {
    const [scene, wanted] = [this.scene(), text.trim().toLowerCase()];
    if (!scene) return [];
    const all = [...KINDS.flatMap((kind) => scene.trial.things(kind).map(({ name }) => ({ kind, name }))), OUTSIDE];
    const isExact = (/** @type {Choice} */ { name }) => [wanted, `room ${wanted}`].includes(name.toLowerCase());
    const found = all.filter(({ name }) => name.toLowerCase().includes(wanted));
    const best = [...found.filter(isExact), ...found.filter((choice) => !isExact(choice))].slice(0, 30);
    return best.filter((choice) => !this.forPlayers || isThere(scene.trial, scene.now, choice));
  }

  searchBox() {
    const suggest = (/** @type {{ target: HTMLInputElement }} */ { target }) =>
      this.matches.replaceChildren(...this.search(target.value).map(({ name }) => html("option", { value: name })));
    const go = (/** @type {HTMLInputElement} */ box) => {
      const [found] = box.value ? this.search(box.value) : [];
      box.setCustomValidity(found || !box.value ? "" : "Nothing has that name.");
      if (box.reportValidity() && found) this.choose(found, true);
    };
    return html("input", {
      type: "search",
      list: "names",
      placeholder: "Find a room",
      "aria-label": "Find a room",
      focus: suggest,
      input: (/** @type {InputEvent & { target: HTMLInputElement }} */ event) => {
        event.target.setCustomValidity("");
        // To pick a suggestion is not to type.
        if (!event.inputType || event.inputType === "insertReplacementText") go(event.target);
        else suggest(event);
      },
      keydown: (/** @type {KeyboardEvent & { target: HTMLInputElement }} */ event) =>
        event.key === "Enter" && go(event.target),
    });
  }

  /** The controls that play a trial which has already been run. @param {Scene} scene @returns {Child[]} */
  playback({ trial, now }) {
    const { lines } = trial.play;
    const earlier = trial.moments[this.frame - 1]?.round ?? -1;
    const labels = this.page?.plays.map((play) => play.label) ?? [];
    return [
      button(this.timer ? "Pause" : this.host ? "Watch" : "Play", () => this.togglePlaying(), {
        class: "main",
        "data-key": "play",
      }),
      button("‹", () => this.jump(lines.findLast((line) => line.round <= earlier)), { "aria-label": "Event before" }),
      button("›", () => this.jump(lines.find((line) => line.round > now.round)), { "aria-label": "Event after" }),
      labels.length > 1 && !this.forPlayers && menu("Trial", labels, trial.index, (index) => this.watch(index)),
    ];
  }

  /** @param {Scene} scene @returns {Child[]} */
  viewControls({ trial, now, players }) {
    const { levels } = trial.map;
    const { parties } = trial.setting;
    const root = document.documentElement;
    const outdoors = now.creatures.filter((state) => state?.place === trial.outside).length;
    const setParty = (/** @type {number} */ party) => {
      this.party = parties[party];
      this.explain();
    };
    const switchView = () => {
      this.forPlayers = !this.forPlayers;
      root.classList.toggle("for-players", this.forPlayers);
      this.explain();
    };
    const switchFog = () => {
      this.onlyVisited = !this.onlyVisited;
      this.explain();
    };
    const switchTheme = () => {
      root.dataset.theme = isDark() ? "light" : "dark";
      this.draw();
    };
    return [
      levels.length > 1 &&
        menu("Level", ["All levels", ...levels.map((level) => level.name)], (this.level ?? -1) + 1, (index) =>
          this.showLevel(index ? index - 1 : null),
        ),

      button("+", () => this.map.move(0, 0, 1.5), { "aria-label": "Zoom in" }),
      button("−", () => this.map.move(0, 0, 1 / 1.5), { "aria-label": "Zoom out" }),
      button("Fit", () => this.showLevel(this.level)),
      button(outdoors ? `Outside: ${outdoors}` : "Outside", () => this.choose(OUTSIDE), { "data-key": "outside" }),
      button("◐", switchTheme, { "aria-label": "Light or dark" }),
      toggle("Players’ view", this.forPlayers, switchView),
      this.forPlayers && toggle("Explored only", this.onlyVisited, switchFog),
      this.forPlayers &&
        parties.length > 1 &&
        menu(
          "The players’ party",
          parties.map((_, party) => `Party ${party + 1}`),
          players,
          setParty,
        ),
      button("Save picture", () => this.map.savePicture(`${this.page?.title} at ${trial.clock(now.round)}`)),
    ];
  }

  /** @param {Trial} trial @param {Line[]} lines */
  eventList(trial, lines) {
    const item = (/** @type {Line} */ line) =>
      html("li", {}, [
        html("button", { type: "button", click: () => this.jump(line) }, [
          html("time", {}, [trial.clock(line.round)]),
          html("span", {}, [line.text]),
        ]),
      ]);
    return html("ol", { class: "events" }, lines.map(item));
  }

  /** @param {Trial} trial */
  showTimeline(trial) {
    const dialog = html(
      "dialog",
      { "aria-label": "Timeline", click: () => dialog.close(), close: () => dialog.remove() },
      [
        html("div", { class: "row" }, [html("h2", {}, ["Timeline"]), button("Close", () => {})]),
        this.eventList(trial, trial.play.lines),
      ],
    );
    document.body.append(dialog);
    dialog.showModal();
  }

  /** Makes several changes that would each draw the panels. The caller then draws once. @param {() => void} change */
  withoutPanels(change) {
    this.drawsPanels = false;
    try {
      change();
    } finally {
      this.drawsPanels = true;
    }
  }

  draw() {
    const [scene, { page, host }] = [this.scene(), this];
    if (!scene || !page) return;
    this.map.show(scene);
    if (!this.drawsPanels) return;
    const { trial, now, chosen, forPlayers } = scene;
    const { lines, facts } = trial.play;
    const past = forPlayers ? 0 : lines.findLastIndex((line) => line.round <= now.round) + 1;
    const latest = lines.slice(Math.max(0, past - LATEST_EVENTS), past).reverse();
    const hostControls = host?.controls() ?? [];
    this.lanes.show(this.frame);
    patch(this.bar, [
      html("output", { "aria-label": "Time shown", "aria-live": "off" }, [trial.clock(now.round)]),
      html("div", { class: "row steps" }, hostControls.length > 0 ? hostControls : this.playback(scene)),
      html("p", { class: "latest" }, [latest[0] && `${trial.clock(latest[0].round)}: ${latest[0].text}`]),
      html("div", { class: "row menus" }, [this.searchBox(), ...(host?.menus() ?? [])]),
    ]);
    const headline = host?.headline();
    const [, lead, rest] = (headline?.text ?? page.verdict).match(/^(.*?\.(?= [A-Z\d(]|$)|)(.*)$/s) ?? [];
    const hasFigures = this.below.childElementCount > 0 && !forPlayers;
    patch(this.verdict, [
      html(
        "h1",
        {
          tabindex: !host && page.verdict.length > 240 && 0,
          class: headline?.isStale ? "outdated" : "",
          "data-key": "verdict",
        },
        forPlayers ? [page.title] : [lead, html("span", {}, [rest])],
      ),
      !forPlayers &&
        html("p", { class: "facts" }, [
          headline?.note && html("span", {}, [`${headline.note} `]),
          facts && html("span", { class: "quiet" }, [`${page.title} · ${facts}. `]),
          ...page.notes.map(noteOf),
          hasFigures && button("Tables and charts ↓", () => this.below.focus(), { class: "link" }),
        ]),
    ]);
    patch(this.corner, this.viewControls(scene));
    patch(this.tools, host?.toolbar() ?? []);
    patch(this.tabs, host?.tabs() ?? []);
    patch(this.notices, host?.notices() ?? []);
    const details = chosen ? this.panel.details(scene, chosen) : [];
    patch(this.details, host?.panel(scene, details) ?? details);
    patch(
      this.lately,
      forPlayers
        ? []
        : [
            html("div", { class: "row" }, [
              html("h3", {}, ["Lately"]),
              lines.length > 0 && button("Whole timeline", () => this.showTimeline(trial), { class: "link" }),
            ]),
            latest.length > 0
              ? this.eventList(trial, latest)
              : html("p", { class: "quiet" }, ["Nothing has happened yet."]),
          ],
    );
  }
}

/** @param {Trial} trial @param {Moment} now @param {Choice} choice */
function isThere(trial, now, choice) {
  return (
    choice.name === OUTSIDE.name ||
    (now[/** @type {const} */ (`${choice.kind}s`)][trial.indexOf(choice)] ?? null) !== null
  );
}
