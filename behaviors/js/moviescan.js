// Finds a movie's buttons. The pointer visits the middle of each shape, and a button turns the cursor into a hand.
// Buttons that draw nothing are found by a coarse scan. A point is visited again only when what is drawn there has changed.

/**
 * @typedef {object} Spot a place on the stage that may be pressed
 * @property {string} key the same whenever the movie shows it
 * @property {string} kind
 * @property {number} [content] of its shape
 * @property {Box} box in CSS pixels from the player's corner
 * @property {Point} point
 */

const maxShapeVisits = 400; // in one scan

/** @type {(box: Box, point: Point, margin?: number) => boolean} */
const boxHolds = (box, { x, y }, margin = 0) =>
  x >= box.left - margin && x <= box.right + margin && y >= box.top - margin && y <= box.bottom + margin;
/** @type {(box: Box, across?: number, down?: number) => Point} */
const pointInBox = (box, across = 0.5, down = 0.5) => ({
  x: Math.round(box.left + (box.right - box.left) * across),
  y: Math.round(box.top + (box.bottom - box.top) * down),
});
const boxArea = (/** @type {Box} */ box) => Math.max(0, box.right - box.left) * Math.max(0, box.bottom - box.top);
const isLargeBox = (/** @type {Box} */ box) => box.right - box.left > 200 && box.bottom - box.top > 150;

/**
 * @param {HTMLElement} canvas
 * @param {Point} point
 * @param {string[]} types
 */
function pointAt(canvas, { x, y }, ...types) {
  for (const type of types) {
    const event = new PointerEvent(type, { pointerId: 1, isPrimary: true });
    movieClock.callBegan = undefined;
    canvas.dispatchEvent(Object.defineProperties(event, { offsetX: { value: x }, offsetY: { value: y } })); // which need no layout
  }
}

/** @type {Set<HTMLElement>} The canvases that the pointer is in. */
const pointedCanvases = new native.Set();

/** Takes the pointer off the movies. Ruffle looks for what is under it at every frame, which is half of its work. */
function leaveMovies() {
  for (const canvas of moviePlayers().map(canvasOf)) if (canvas) pointAt(canvas, { x: 0, y: 0 }, "pointerleave");
  pointedCanvases.clear();
}

/** @type {(canvas: HTMLElement, point: Point) => boolean} */
function showsHand(canvas, point) {
  if (!pointedCanvases.has(canvas)) pointAt(canvas, point, "pointerenter");
  pointedCanvases.add(canvas);
  pointAt(canvas, point, "pointermove");
  return canvas.style.cursor === "pointer";
}

/**
 * Returns a spot for each shape, the smallest first. A large shape has one on each side too, as a gallery's picture does.
 * @param {HTMLCanvasElement} canvas
 * @returns {Spot[]}
 */
function shapeSpots(canvas) {
  const scale = canvas.clientWidth / canvas.width;
  const counts = new native.Map();
  const spots = (stages.get(canvas)?.shapes ?? []).flatMap(({ kind, content, box: drawn }) => {
    const box = transformBox(drawn, { ...noTransform, a: scale, d: scale });
    /** @type {(key: string, across: number) => Spot} */
    const spot = (key, across) => ({ key, kind, content, box, point: pointInBox(box, across) });
    const place = (/** @type {number} */ across) => Object.values(pointInBox(box, across)).map((n) => Math.round(n / 8));
    if (isLargeBox(box)) {
      const { clientWidth, clientHeight } = canvas;
      const { x, y } = pointInBox(box);
      const region = [Math.floor((x * 3) / clientWidth), Math.floor((y * 3) / clientHeight)]; // the next picture has another size
      return [0.85, 0.5, 0.15].map((across) => spot(`large ${region} ${across}`, across));
    }
    if (box.right - box.left < 3 || box.bottom - box.top < 3) return [];
    counts.set(content, (counts.get(content) ?? 0) + 1);
    // Figures are much alike, but pictures and words are known again when they have moved.
    return [spot(kind === "figure" ? `${content} at ${place(0.5)}` : `${content} number ${counts.get(content)}`, 0.5)];
  });
  return spots.sort((a, b) => Math.round(boxArea(a.box)) - Math.round(boxArea(b.box)));
}

/**
 * Returns points of the Halton sequence, which leaves out no box of some area, however thin it is.
 * @param {HTMLElement} canvas
 * @param {number} most
 */
function scatteredPoints({ clientWidth, clientHeight }, most) {
  const leastArea = 300; // square pixels for each point
  /** @type {(index: number, base: number) => number} */
  const share = (index, base) => (index === 0 ? 0 : ((index % base) + share(Math.floor(index / base), base)) / base);
  const length = Math.min(most, Math.floor((clientWidth * clientHeight) / leastArea));
  const point = (/** @type {number} */ i) => ({ x: Math.floor(share(i, 3) * clientWidth), y: Math.floor(share(i, 2) * clientHeight) });
  return numbersBelow(length).map((i) => point(i + 1));
}

/**
 * Returns a name for a point together with all that is drawn there.
 * @param {HTMLCanvasElement} canvas
 * @param {Point} point
 */
function pointState(canvas, { x, y }) {
  const scale = canvas.width / canvas.clientWidth;
  const drawn = { x: x * scale, y: y * scale };
  let hash = 0;
  for (const { box, kind, content } of stages.get(canvas)?.shapes ?? []) {
    if (boxHolds(box, drawn)) hash = hashNumbers(hash, kind === "picture" ? 0 : content);
  }
  return `${x >> 2},${y >> 2} ${hash}`;
}

/**
 * Returns how far the hand reaches from a point, to within a few pixels.
 * @param {HTMLElement} canvas
 * @param {Point} from
 * @returns {Box}
 */
function handBox(canvas, from) {
  /** @type {(dx: number, dy: number, room: number) => number} */
  const reach = (dx, dy, room) => {
    const holds = (/** @type {number} */ n) => n < room && showsHand(canvas, { x: from.x + dx * n, y: from.y + dy * n });
    let length = 0;
    let stride = 8;
    for (; holds(length + stride); stride = Math.min(stride * 2, 64)) length += stride;
    for (stride /= 2; stride >= 4; stride /= 2) if (holds(length + stride)) length += stride;
    return length;
  };
  return {
    left: from.x - reach(-1, 0, from.x), right: from.x + reach(1, 0, canvas.clientWidth - from.x),
    top: from.y - reach(0, -1, from.y), bottom: from.y + reach(0, 1, canvas.clientHeight - from.y),
  };
}

/**
 * Returns spots along an area that draws nothing of its own. It may be several buttons that touch.
 * @param {Box} box
 * @returns {Spot[]}
 */
function areaSpots(box) {
  const width = box.right - box.left;
  const height = box.bottom - box.top;
  const isRow = width > height * 2 || (isLargeBox(box) && width > height);
  const parts = Math.max(1, Math.min(isLargeBox(box) ? 3 : 12, Math.floor(isRow ? width / 50 : height / 20)));
  return numbersBelow(parts).map((i) => {
    const share = (i + 0.5) / parts;
    const point = isRow ? pointInBox(box, share, 0.5) : pointInBox(box, 0.5, share);
    return { key: `area at ${Math.round(point.x / 8)},${Math.round(point.y / 8)}`, kind: "area", box, point };
  });
}

/**
 * Returns the spots at which the cursor is a hand.
 * @param {HTMLCanvasElement} canvas
 * @param {Set<string>} plain the states of the points that had no hand, which this adds to
 * @param {Spot[]} known the buttons of earlier scans
 * @param {number} points how many to visit apart from the shapes
 */
function scanForButtons(canvas, plain, known, points) {
  let visits = 0;
  const isButton = (/** @type {Point} */ point) => {
    const state = pointState(canvas, point);
    if (plain.has(state)) return false;
    visits++;
    if (showsHand(canvas, point)) return true;
    plain.add(state);
    return false;
  };
  /** @type {Spot[]} */
  const found = [];
  const knownKeys = new native.Set(known.map(({ key }) => key));
  for (const spot of shapeSpots(canvas)) {
    const isSameButton = (/** @type {Spot} */ smaller) =>
      smaller.key === spot.key || (!isLargeBox(spot.box) && boxArea(intersectBoxes(smaller.box, spot.box)) > boxArea(smaller.box) / 2);
    if (found.some(isSameButton)) continue;
    if (knownKeys.has(spot.key) ? showsHand(canvas, spot.point) : visits < maxShapeVisits && isButton(spot.point)) found.push(spot);
  }
  const isCovered = (/** @type {Point} */ point) => found.some(({ box }) => boxHolds(box, point, 4));
  found.push(...known.filter(({ kind, point }) => kind === "area" && !isCovered(point) && showsHand(canvas, point)));

  /** @type {Box[]} */
  const measured = [];
  for (const point of scatteredPoints(canvas, points)) {
    if (isCovered(point) || measured.some((box) => boxHolds(box, point, 4)) || !isButton(point)) continue;
    const box = handBox(canvas, point);
    measured.push(box);
    if (!found.some((spot) => boxHolds(box, spot.point, 4))) found.push(...areaSpots(box));
  }
  return found;
}
