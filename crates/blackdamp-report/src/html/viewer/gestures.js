// Moving about the map with a mouse, fingers or keys.

/** @typedef {{ move(point: Point): void, drop(point: Point): void, cancel(): void }} Drag Its points are in feet. */

/** A press that moves fewer pixels than this is a click. */
const CLICK_PX = 6;
/** @type {Record<string, [number, number, number]>} */
const MAP_KEYS = {
  ArrowLeft: [60, 0, 1],
  ArrowRight: [-60, 0, 1],
  ArrowUp: [0, 60, 1],
  ArrowDown: [0, -60, 1],
  "+": [0, 0, 1.3],
  "=": [0, 0, 1.3],
  "-": [0, 0, 1 / 1.3],
};

/** @param {DungeonMap} map */
function listenForGestures(map) {
  const surface = map.surface;
  /** Each finger or button that is down. @type {Map<number, Point>} */
  const pressed = new Map();
  /** @type {Point | null} Where the press began, for as long as it could be a click. */
  let start = null;
  /** @type {Drag | null} */
  let drag = null;
  const pointOf = (/** @type {MouseEvent} */ event) => {
    const { left, top } = surface.getBoundingClientRect();
    return /** @type {Point} */ ([event.clientX - left, event.clientY - top]);
  };
  const abandon = () => {
    drag?.cancel();
    start = drag = null;
  };
  surface.addEventListener("pointerdown", (event) => {
    surface.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, pointOf(event));
    abandon();
    if (pressed.size === 1 && event.button === 0) start = pointOf(event);
  });
  surface.addEventListener("pointermove", (event) => {
    const [before, point] = [pressed.get(event.pointerId), pointOf(event)];
    if (!before) return map.hover(point);
    if (start && distance(start, point) < CLICK_PX) return;
    if (start) [drag, start] = [map.dragFrom(start), null];
    pressed.set(event.pointerId, point);
    const other = [...pressed.values()].find((finger) => finger !== point);
    if (drag) drag.move(map.toFeet(point));
    // Holding the other finger's spot still and following this one is both a pinch and a pan.
    else if (other) map.pinch(other, before, point);
    else map.move(point[0] - before[0], point[1] - before[1], 1);
  });
  surface.addEventListener("pointerup", (event) => {
    pressed.delete(event.pointerId);
    if (start) map.click(start);
    drag?.drop(map.toFeet(pointOf(event)));
    start = drag = null;
  });
  surface.addEventListener("pointercancel", (event) => {
    pressed.delete(event.pointerId);
    abandon();
  });
  // One finger scrolls the page, unless it has hold of something. Two belong to the map.
  const keepTouch = (/** @type {TouchEvent} */ event) => {
    if (event.cancelable && (event.touches.length > 1 || drag || (start && map.dragFrom(start))))
      event.preventDefault();
  };
  surface.addEventListener("touchmove", keepTouch, { passive: false });
  surface.addEventListener("wheel", (event) => {
    // A plain wheel scrolls the page, unless the map has been clicked or there is nothing to scroll.
    const canScroll = document.documentElement.scrollHeight > innerHeight + 1;
    if (canScroll && !event.ctrlKey && document.activeElement !== surface) return;
    event.preventDefault();
    map.move(0, 0, event.deltaY < 0 ? 1.15 : 1 / 1.15, pointOf(event));
  });
  surface.addEventListener("keydown", (event) => {
    if (event.key === "Escape") abandon();
    if (!MAP_KEYS[event.key] || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    map.move(...MAP_KEYS[event.key]);
  });
}
