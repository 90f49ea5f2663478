// Tiles for rock, clouds and water. Each is made once, and repeats without a seam.

const TILE = 128;
/** @type {Map<string, { pattern: CanvasPattern, size: number }>} */
const textures = new Map();

/** Numbers from 0 to 1 that are the same every time, so that a map always looks the same. @param {number} seed */
function scatter(seed) {
  return () => (seed = (seed * 16807) % 2147483647) / 2147483647;
}

/** @param {number} width @param {number} height */
function blank(width, height) {
  return /** @type {Pen} */ (html("canvas", { width, height }).getContext("2d"));
}

/**
 * @param {string} name @param {number} size The length that one tile covers.
 * @param {(pen: Pen) => void} paint It is called for the tile and for each neighbour, so that what overhangs wraps round.
 */
function texture(name, size, paint) {
  let known = textures.get(name);
  if (!known) {
    const pen = blank(TILE, TILE);
    for (let nth = 0; nth < 9; nth++) {
      pen.setTransform(1, 0, 0, 1, TILE * ((nth % 3) - 1), TILE * (Math.floor(nth / 3) - 1));
      paint(pen);
    }
    known = { pattern: /** @type {CanvasPattern} */ (pen.createPattern(pen.canvas, "repeat")), size: TILE };
    textures.set(name, known);
  }
  if (known.size !== size) known.pattern.setTransform(new DOMMatrix().scale(size / TILE));
  known.size = size;
  return known.pattern;
}

/** Little bundles of strokes, as round the walls of a drawn map. @param {string} colour @param {number} size */
function hatching(colour, size) {
  return texture(`hatching ${colour}`, size, (pen) => {
    const next = scatter(7919);
    Object.assign(pen, { strokeStyle: colour, lineWidth: 1.1, lineCap: "round" });
    for (let nth = 0; nth < 64; nth++) {
      pen.save();
      pen.translate(16 * (nth % 8) + 4 * next(), 16 * Math.floor(nth / 8) + 4 * next());
      pen.rotate(Math.PI * next());
      pen.stroke(new Path2D("M-6-4.5H6M-7.5 0H7.5M-6 4.5H6"));
      pen.restore();
    }
  });
}

/** Billows with thin places between, so that other things show through. @param {string} colour @param {number} seed @param {number} size */
function cloud(colour, seed, size) {
  return texture(`cloud ${colour} ${seed}`, size, (pen) => {
    const next = scatter(104729 + 7907 * seed);
    const { e: left, f: top } = pen.getTransform();
    const isOnTile = (/** @type {number} */ at, /** @type {number} */ radius) => at > -radius && at < TILE + radius;
    for (let nth = 0; nth < 44; nth++) {
      const [x, y, radius] = [TILE * next(), TILE * next(), 9 + 18 * next()];
      if (!isOnTile(left + x, radius) || !isOnTile(top + y, radius)) continue;
      const billow = pen.createRadialGradient(x, y, 0, x, y, radius);
      billow.addColorStop(0, "#000d");
      billow.addColorStop(1, "#0000");
      Object.assign(pen, { fillStyle: billow, globalCompositeOperation: "source-over" });
      pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
    }
    Object.assign(pen, { fillStyle: colour, globalCompositeOperation: "source-atop" });
    pen.fillRect(-TILE, -TILE, 3 * TILE, 3 * TILE);
  });
}

/** @param {number} size */
function ripples(size) {
  return texture("ripples", size, (pen) => {
    Object.assign(pen, { strokeStyle: "#eaf6ff", lineWidth: 2.4, lineCap: "round" });
    for (let nth = 0; nth < 8; nth++)
      pen.stroke(new Path2D(`M${64 * (nth % 2) + 32 * ((nth >> 1) % 2)} ${32 * (nth >> 1) + 16}q7-8 14 0t14 0t14 0`));
  });
}

/** @param {string} colour @param {number} size */
function stripes(colour, size) {
  return texture(`stripes ${colour}`, size, (pen) => {
    Object.assign(pen, { strokeStyle: colour, lineWidth: 4 });
    for (let at = 0; at < TILE; at += 32) pen.stroke(new Path2D(`M${at} 0l${-TILE} ${TILE}`));
  });
}
