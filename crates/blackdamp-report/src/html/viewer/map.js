// The map: what part of it is in the window, and painting it layer by layer.

/** Floors and walls are painted this far past each edge of the window, so that a pan only has to slide them. */
const SPARE_PX = 200;
/** They are painted afresh once the view has been still for this long, or has outrun them for this long. */
const SETTLE_MS = 150;
const REDUCED_MOTION = matchMedia("(prefers-reduced-motion: reduce)");

/** Clears a canvas, and gives it a size in the page's pixels. @param {Pen} pen @param {{ width: number, height: number }} size */
function wipe(pen, { width, height }) {
  const [wide, high] = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (pen.canvas.width !== wide || pen.canvas.height !== high) Object.assign(pen.canvas, { width: wide, height: high });
  pen.reset();
}

class DungeonMap {
  /** @param {(choice: Choice, point: Point) => void} choose It is told what was clicked, and where in feet. */
  constructor(choose) {
    this.choose = choose;
    /** What a drag from a point in feet does, if it is not to pan. @type {(point: Point, choice: Choice) => Drag | null} */
    this.grab = () => null;
    /** Paints over the map. @type {(pen: Pen, view: View) => void} */
    this.overlay = () => {};
    /** @type {Scene | null} */
    this.scene = null;
    this.scenery = new Scenery({ rooms: [], vents: [], levels: [], are_apart: false, picture: null });
    /** @type {View} */
    this.view = { x: 0, y: 0, scale: 1, width: 0, height: 0 };
    /** What to keep in the window as that changes size, until the user moves. @type {Bounds | null} */
    this.fitted = null;
    /** @type {Target[]} */
    this.targets = [];
    /** @type {Box[]} */
    this.labels = [];
    this.pen = blank(1, 1);
    this.draughtPen = blank(1, 1);
    this.layers = { floors: blank(1, 1), walls: blank(1, 1), view: this.view, key: "", paintedAt: 0 };
    this.isStale = false;
    this.request = 0;
    this.settling = 0;
    this.surface = html(
      "div",
      {
        class: "surface",
        tabindex: 0,
        role: "application",
        "aria-label": "Map. The arrow keys pan, and plus and minus zoom.",
      },
      [this.pen.canvas, this.draughtPen.canvas],
    );
    listenForGestures(this);
    new ResizeObserver(() => {
      this.view = { ...this.view, width: this.surface.clientWidth, height: this.surface.clientHeight };
      if (this.fitted) this.fit(this.fitted);
      this.redraw();
    }).observe(this.surface);
  }

  /** @param {Scene} scene */
  show(scene) {
    const isMetric = scene.trial.setting.units[0].size !== 1;
    if (scene.trial.map !== this.scenery.dungeon || isMetric !== this.scenery.isMetric) {
      this.scenery = new Scenery(scene.trial.map, isMetric);
      this.layers.key = "";
    }
    this.scene = scene;
    this.redraw();
  }

  /** @param {Bounds} bounds */
  fit(bounds) {
    const [[left, top], [right, bottom]] = (this.fitted = bounds);
    const { width, height } = this.view;
    const margin = Math.min(width, height) < 500 ? 44 : 72;
    const scale = clamp(Math.min((width - margin) / (right - left), (height - margin) / (bottom - top)), 1e-5, 18);
    this.view = { width, height, scale, x: (left + right - width / scale) / 2, y: (top + bottom - height / scale) / 2 };
    this.redraw();
  }

  /** Brings a point into the window, near enough to read. @param {Point} point @param {number} radius Of what is there. */
  reveal(point, radius) {
    const { width, height, scale } = this.view;
    const [x, y] = toScreen(this.view, point);
    if (isInView(this.view, [point, point], -20) && radius * scale >= 6) return;
    this.move(width / 2 - x, height / 2 - y, Math.max(1, Math.min(12 / radius, 6) / scale));
  }

  /** Pans by pixels, and then zooms about a point of the window. @param {number} across @param {number} down @param {number} zoom @param {Point} [about] */
  move(across, down, zoom, about = [this.view.width / 2, this.view.height / 2]) {
    const [x, y] = this.toFeet([about[0] - across, about[1] - down]);
    const scale = clamp(this.view.scale * zoom, 1e-5, 200);
    this.view = { ...this.view, scale, x: x - about[0] / scale, y: y - about[1] / scale };
    this.fitted = null;
    this.redraw();
  }

  /** One finger is still, and the other has moved. @param {Point} still @param {Point} from @param {Point} to */
  pinch(still, from, to) {
    const zoom = Math.max(distance(still, to), 1) / Math.max(distance(still, from), 1);
    this.move((to[0] - from[0]) / 2, (to[1] - from[1]) / 2, zoom, [(still[0] + to[0]) / 2, (still[1] + to[1]) / 2]);
  }

  /** @param {Point} pixels @returns {Point} */
  toFeet(pixels) {
    return stepFrom([this.view.x, this.view.y], pixels, 1 / this.view.scale);
  }

  /** The room at a point in feet, or -1. Where one lies within another, it is the smaller. @param {Point} point */
  roomAt(point) {
    const { rooms, dungeon } = this.scenery;
    this.pen.resetTransform();
    const under = [...rooms.keys()].filter(
      (room) => this.scene?.now.rooms[room] && this.pen.isPointInPath(rooms[room].floor, ...point),
    );
    return under.sort((a, b) => dungeon.rooms[a].radius - dungeon.rooms[b].radius)[0] ?? -1;
  }

  /** @param {Point} pixels @returns {Choice} */
  pick(pixels) {
    const near = this.targets.filter(({ at, radius }) => distance(at, pixels) <= radius);
    const [nearest] = near.sort((a, b) => distance(a.at, pixels) - distance(b.at, pixels));
    if (nearest || !this.scene) return nearest?.choice ?? OUTSIDE;
    const point = this.toFeet(pixels);
    const room = this.roomAt(point);
    const corridors = room < 0 ? this.scenery.corridorsIn(this.scene.now, this.view) : [];
    const under = corridors.find(({ line, width }) =>
      Object.assign(this.pen, { lineWidth: width }).isPointInStroke(line, ...point),
    );
    return under ? { kind: "vent", name: under.way.name } : this.scene.trial.choice("room", room);
  }

  /** @param {Point} pixels */
  click(pixels) {
    this.choose(this.pick(pixels), this.toFeet(pixels));
  }

  /** @param {Point} pixels */
  hover(pixels) {
    const { name } = this.pick(pixels);
    this.surface.title = name === OUTSIDE.name ? "" : name;
  }

  /** @param {Point} pixels */
  dragFrom(pixels) {
    return this.grab(this.toFeet(pixels), this.pick(pixels));
  }

  redraw() {
    this.isStale = true;
    this.request ||= requestAnimationFrame((time) => this.tick(time));
  }

  /** @param {number} time */
  tick(time) {
    this.request = 0;
    const { scene, scenery, view } = this;
    if (!scene || view.width === 0) return;
    if (this.isStale) this.paint(scene);
    this.isStale = false;
    wipe(this.draughtPen, view);
    const isStill = REDUCED_MOTION.matches;
    if (paintDraughts(this.draughtPen, scene, scenery, view, isStill ? 0 : time / 1000) && !isStill)
      this.request = requestAnimationFrame((next) => this.tick(next));
    // Names stay on top of the draughts too.
    for (const box of this.labels) this.draughtPen.clearRect(...box);
  }

  /** Paints floors and walls again if they no longer show the right things. @param {Scene} scene */
  refreshLayers(scene) {
    const { layers, view } = this;
    const absent = (/** @type {unknown[]} */ things) =>
      things.reduce((list, thing, index) => (thing ? list : `${list} ${index}`), "");
    const key = [
      absent(scene.now.rooms),
      absent(scene.now.vents),
      scene.picture?.src.length,
      scene.forPlayers,
      rock().face,
      view.width,
      view.height,
    ].join();
    const [left, top] = toScreen(view, [layers.view.x, layers.view.y]);
    const hasMoved =
      layers.view.scale !== view.scale || Math.abs(left + SPARE_PX) > SPARE_PX || Math.abs(top + SPARE_PX) > SPARE_PX;
    clearTimeout(this.settling);
    if (key === layers.key && !hasMoved) return;
    if (key === layers.key && performance.now() - layers.paintedAt < 4 * SETTLE_MS) {
      const settle = () => {
        layers.key = "";
        this.redraw();
      };
      this.settling = setTimeout(settle, SETTLE_MS);
      return;
    }
    const [x, y] = this.toFeet([-SPARE_PX, -SPARE_PX]);
    layers.view = { x, y, scale: view.scale, width: view.width + 2 * SPARE_PX, height: view.height + 2 * SPARE_PX };
    wipe(layers.floors, layers.view);
    wipe(layers.walls, layers.view);
    this.scenery.paintFloors(layers.floors, scene, layers.view);
    this.scenery.paintWalls(layers.walls, scene, layers.view);
    Object.assign(layers, { key, paintedAt: performance.now() });
  }

  /** @param {Pen} layer */
  lay({ canvas }) {
    const { x, y, scale } = this.layers.view;
    const zoom = this.view.scale / scale;
    // A copy that lands on whole pixels is sharp and quick.
    const [left, top] = toScreen(this.view, [x, y]).map((pixels) => Math.round(pixels * devicePixelRatio));
    this.pen.resetTransform();
    this.pen.drawImage(canvas, left, top, canvas.width * zoom, canvas.height * zoom);
  }

  /** @param {Scene} scene */
  paint(scene) {
    const { pen, scenery, view } = this;
    this.refreshLayers(scene);
    wipe(pen, view);
    pen.fillStyle = rock().face;
    pen.fillRect(0, 0, pen.canvas.width, pen.canvas.height);
    this.lay(this.layers.floors);
    paintAir(pen, scene, scenery, view);
    this.lay(this.layers.walls);
    inFeet(pen, view);
    const chosen =
      scene.chosen?.kind === "room" && !scene.forPlayers && scenery.rooms[scene.trial.indexOf(scene.chosen)];
    pen.lineCap = "round";
    if (chosen) strokeWith(pen, chosen.walls, CHOSEN, 3 / view.scale);
    const vents = paintVents(pen, scene, scenery, view);
    const { targets, tops } = paintTokens(pen, scene, scenery, view);
    this.targets = [...targets, ...vents];
    this.labels = paintLabels(pen, scene, scenery, view, tops);
    inFeet(pen, view);
    pen.globalAlpha = 0.72;
    pen.fillStyle = rock().face;
    for (const room of scene.level === null ? [] : scenery.roomsIn(scene.now, view))
      if (scene.trial.map.rooms[room].level !== scene.level) pen.fill(scenery.rooms[room].floor);
    pen.globalAlpha = 1;
    this.overlay(pen, view);
  }

  /** Saves what is in the window, with a caption. @param {string} caption */
  savePicture(caption) {
    const pen = blank(1, 1);
    wipe(pen, this.view);
    for (const layer of [this.pen, this.draughtPen]) pen.drawImage(layer.canvas, 0, 0);
    inPixels(pen);
    paintLabel(pen, caption, [14, 26], 16, FLOOR, WALL);
    pen.canvas.toBlob((blob) => blob && download(`${caption}.png`, blob));
  }
}
