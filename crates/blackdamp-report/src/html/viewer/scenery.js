// The parts of the map that time does not change: rock, floors, grid and walls.

const SQUARE_FT = 5;
const METRIC_SQUARE_FT = 1.5 / 0.3048;
const FLOOR = "#e9e0c9";
const WALL = "#0d0c0b";
const DAYLIGHT = "#bfe6ff";

function rock() {
  return isDark() ? { face: "#1c1e26", strokes: "#565b68" } : { face: "#47433d", strokes: "#8d8677" };
}

/** @param {Point[]} points @returns {Bounds} */
function boundsOf(points) {
  const extreme = (/** @type {typeof Math.min} */ pick) =>
    points.reduce((a, b) => [pick(a[0], b[0]), pick(a[1], b[1])]);
  return [extreme(Math.min), extreme(Math.max)];
}

/** @param {Point} from @param {Point} heading @param {number} length @returns {Point} */
function stepFrom([x, y], [east, south], length) {
  return [x + east * length, y + south * length];
}

/** @param {Point} a @param {Point} b */
function distance(a, b) {
  return Math.hypot(a[0] - b[0], a[1] - b[1]);
}

/** @param {Point} from @param {Point} to @returns {Point} */
function headingOf(from, to) {
  const length = distance(from, to) || 1;
  return [(to[0] - from[0]) / length, (to[1] - from[1]) / length];
}

/** @param {Point[]} points */
function polyline(points, path = new Path2D()) {
  points.forEach((point, index) => (index ? path.lineTo(...point) : path.moveTo(...point)));
  return path;
}

/** An outline's walls, without the seams that join it to its pillars. Those are the sides that it runs along twice. @param {Point[]} outline */
function wallsOf(outline) {
  const sides = outline.map((corner, index) => [corner, outline[(index + 1) % outline.length]]);
  const all = new Set(outline.length > 6 ? sides.map(String) : []);
  const path = new Path2D();
  for (const [start, end] of sides) if (!all.has(String([end, start]))) polyline([start, end], path);
  return path;
}

/** @param {View} view @param {Bounds} bounds @param {number} spare In pixels. */
function isInView({ x, y, scale, width, height }, [low, high], spare = 30) {
  const feet = spare / scale;
  return (
    high[0] > x - feet && high[1] > y - feet && low[0] < x + width / scale + feet && low[1] < y + height / scale + feet
  );
}

/** Has a pen draw in feet. @param {Pen} pen @param {View} view */
function inFeet(pen, { x, y, scale }) {
  const size = scale * devicePixelRatio;
  pen.setTransform(size, 0, 0, size, -x * size, -y * size);
}

/** @param {Pen} pen */
function inPixels(pen) {
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
}

/** @param {View} view @param {Point} point @returns {Point} */
function toScreen({ x, y, scale }, point) {
  return [(point[0] - x) * scale, (point[1] - y) * scale];
}

/** The thickness of a wall in pixels. @param {number} scale */
function wallWidth(scale) {
  return clamp(1.1 * scale, 1, 6);
}

/** @param {Pen} pen @param {Path2D} path @param {string | CanvasPattern} colour @param {number} width */
function strokeWith(pen, path, colour, width) {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.stroke(path);
}

class Scenery {
  /** @param {Dungeon} dungeon */
  constructor(dungeon, isMetric = false) {
    this.dungeon = dungeon;
    this.isMetric = isMetric;
    // A map that was drawn in feet keeps its own grid, whatever its answers are in.
    const isInFeet =
      dungeon.picture || dungeon.rooms.some(({ outline }) => outline.flat().every((feet) => feet % SQUARE_FT === 0));
    /** The side of a square of the grid. */
    this.square = isMetric && !isInFeet ? METRIC_SQUARE_FT : SQUARE_FT;
    this.rooms = dungeon.rooms.map(({ outline }) => ({
      floor: polyline([...outline, outline[0]]),
      walls: wallsOf(outline),
      bounds: boundsOf(outline),
      /** The near half of each of its corridors, which holds its air. @type {[vent: number, path: Path2D][]} */
      halls: [],
    }));
    this.vents = dungeon.vents.map(({ path, marks, ends }, vent) => {
      const bounds = boundsOf([...path, ...marks.map((mark) => mark.at)]);
      if (path.length === 0) return { bounds, line: null };
      const [last, middle] = [path.length - 1, marks[0].at];
      const detour = (/** @type {number} */ at) =>
        distance(path[at], middle) + distance(middle, path[at + 1]) - distance(path[at], path[at + 1]);
      const split =
        1 +
        Math.max(
          0,
          path.findIndex((_, at) => at < last && detour(at) < 0.1),
        );
      this.rooms[ends[0]]?.halls.push([vent, polyline([...path.slice(0, split), middle])]);
      this.rooms[ends[1]]?.halls.push([vent, polyline([middle, ...path.slice(split)])]);
      return { bounds, line: polyline(path) };
    });
    /** @type {Bounds} */
    this.bounds =
      dungeon.rooms.length > 0
        ? boundsOf([...this.rooms, ...this.vents].flatMap((thing) => thing.bounds))
        : [
            [0, 0],
            [140, 100],
          ];
  }

  /** The rooms that are there and in the window. @param {Moment} now @param {View} view */
  roomsIn(now, view) {
    return [...this.rooms.keys()].filter((room) => now.rooms[room] && isInView(view, this.rooms[room].bounds));
  }

  /** @param {Moment} now @param {View} view */
  ventsIn(now, view) {
    return [...this.vents.keys()].filter((vent) => now.vents[vent] && isInView(view, this.vents[vent].bounds));
  }

  /** The corridors in the window. A fan or a crack has only a pipe. @param {Moment} now @param {View} view */
  corridorsIn(now, view) {
    return this.ventsIn(now, view).flatMap((vent) => {
      const [way, { line }] = [this.dungeon.vents[vent], this.vents[vent]];
      return line ? [{ way, line, width: Math.max(way.width, 2.5 / view.scale) }] : [];
    });
  }

  /** @param {Pen} pen @param {Scene} scene @param {View} view */
  paintFloors(pen, scene, view) {
    const { scale } = view;
    const rooms = this.roomsIn(scene.now, view).map((room) => this.rooms[room]);
    const corridors = this.corridorsIn(scene.now, view);
    inFeet(pen, view);
    pen.lineJoin = "round";
    // From further off, the strokes in the rock would only be noise.
    if (scale > 0.9) {
      const [rim, strokes] = [
        clamp(4.5 * scale, 9, 26) / scale,
        hatching(rock().strokes, clamp(24 * scale, 96, 170) / scale),
      ];
      for (const { floor } of rooms) strokeWith(pen, floor, strokes, 2 * rim);
      for (const { line, width } of corridors) strokeWith(pen, line, strokes, width + 2 * rim);
    }
    pen.lineJoin = "miter";
    for (const { line, width } of corridors) strokeWith(pen, line, FLOOR, width);
    pen.fillStyle = FLOOR;
    for (const { floor } of rooms) pen.fill(floor);
    if (scale * this.square >= 7) for (const room of this.roomsIn(scene.now, view)) this.paintGrid(pen, room, view);
    const { picture: place } = this.dungeon;
    if (!place || !scene.picture) return;
    pen.save();
    if (scene.forPlayers) {
      // The picture would give away the rooms that they have not found.
      const known = new Path2D();
      for (const { floor } of rooms) known.addPath(floor);
      pen.clip(known);
    }
    const { naturalWidth, naturalHeight } = scene.picture;
    pen.imageSmoothingQuality = "high";
    pen.drawImage(
      scene.picture,
      ...place.corner,
      naturalWidth * place.feet_per_pixel,
      naturalHeight * place.feet_per_pixel,
    );
    pen.restore();
  }

  /** @param {Pen} pen @param {number} room @param {View} view */
  paintGrid(pen, room, view) {
    const { floor, bounds } = this.rooms[room];
    // A room that has no position has no place on the map's grid, so its squares start at its own corner.
    const origin = this.dungeon.rooms[room].is_loose ? bounds[0] : [0, 0];
    pen.save();
    pen.clip(floor);
    pen.translate(origin[0], origin[1]);
    pen.beginPath();
    const [low, high] = [
      [view.x, view.y],
      [view.x + view.width / view.scale, view.y + view.height / view.scale],
    ];
    const [from, to] = [Math.max, Math.min].map((pick, end) =>
      [0, 1].map((axis) => pick(bounds[end][axis], [low, high][end][axis]) - origin[axis]),
    );
    for (let x = Math.ceil(from[0] / this.square) * this.square; x < to[0]; x += this.square)
      pen.rect(x, from[1], 1 / view.scale, to[1] - from[1]);
    for (let y = Math.ceil(from[1] / this.square) * this.square; y < to[1]; y += this.square)
      pen.rect(from[0], y, to[0] - from[0], 1 / view.scale);
    pen.fillStyle = "#d2c6a6";
    pen.fill();
    pen.restore();
  }

  /** Walls go on a layer of their own, so that smoke lies under them. @param {Pen} pen @param {Scene} scene @param {View} view */
  paintWalls(pen, scene, view) {
    const wall = (wallWidth(view.scale) * (scene.picture ? 0.4 : 1)) / view.scale;
    const corridors = this.corridorsIn(scene.now, view);
    inFeet(pen, view);
    Object.assign(pen, { lineCap: "butt", lineJoin: "miter" });
    for (const { line, width } of corridors) strokeWith(pen, line, WALL, width + wall);
    pen.lineCap = "round";
    for (const room of this.roomsIn(scene.now, view)) strokeWith(pen, this.rooms[room].walls, WALL, wall);
    Object.assign(pen, { lineCap: "butt", globalCompositeOperation: "destination-out" });
    for (const { way, width } of corridors) {
      const path = [...way.path];
      for (const [end, next] of [
        [0, 1],
        [path.length - 1, path.length - 2],
      ])
        path[end] = stepFrom(way.path[end], headingOf(way.path[next], way.path[end]), wall / 2 + 0.5 / view.scale);
      strokeWith(pen, polyline(path), WALL, Math.max(width - wall, width / 2));
    }
    for (const vent of this.ventsIn(scene.now, view)) {
      const { marks, path, width, symbol } = this.dungeon.vents[vent];
      const [{ at, heading, floor_of: floor }] = marks;
      if (path.length > 0 || floor !== null || !["opening", "stairs", "door", "portcullis"].includes(symbol)) continue;
      strokeWith(
        pen,
        polyline([stepFrom(at, heading, -wall), stepFrom(at, heading, wall)]),
        WALL,
        Math.max(width - wall, width / 2),
      );
    }
  }
}
