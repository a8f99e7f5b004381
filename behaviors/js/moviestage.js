// Notes where a movie draws what, in place of drawing it. That is its geometry, in whatever scene and child movie.

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */
/** @typedef {{ a: number, b: number, c: number, d: number, e: number, f: number }} Matrix */

/**
 * @typedef {object} Shape something on the stage
 * @property {"figure" | "picture" | "text"} kind
 * @property {Box} box what can be seen of it, in the canvas's pixels
 * @property {number} content a hash of its outline or its pixels
 * @property {number} look a hash of its content, place and color
 */

/** @type {Box} */
const noBox = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
/** @type {Matrix} */
const noTransform = { a: 1, b: 0, c: 0, d: 1, e: 0, f: 0 };

/** @type {WeakMap<object, { box: Box, content: number }>} Of paths. */
const outlines = new WeakMap();
/** @type {WeakMap<object, number>} Of the canvases that hold bitmaps, and of the patterns made from them. */
const pixelHashes = new WeakMap();
/** @type {WeakMap<object, Stage>} By canvas, and by its context. */
const stages = new WeakMap();
/** @type {WeakMap<object, Array<[Path2D, Matrix]>>} See completePath. */
const missingParts = new WeakMap();
let drawsMovies = false;

// The libraries of Flash's time replace Array.from and an array's reduce and entries, so the movie scripts do without those.
const numbersBelow = (/** @type {number} */ count) => [...Array(count).keys()];

/** @param {number[]} numbers */
function hashNumbers(...numbers) {
  let hash = 17;
  for (const n of numbers) hash = (Math.imul(hash ^ (hash >>> 15) ^ n, 0x2c1b3c6d) + 1) | 0;
  return hash;
}

/** @type {(a: Box, b: Box) => Box} */
const joinBoxes = (a, b) => ({
  left: Math.min(a.left, b.left), top: Math.min(a.top, b.top), right: Math.max(a.right, b.right), bottom: Math.max(a.bottom, b.bottom),
});

/** @type {(a: Box, b: Box) => Box} */
const intersectBoxes = (a, b) => ({
  left: Math.max(a.left, b.left), top: Math.max(a.top, b.top), right: Math.min(a.right, b.right), bottom: Math.min(a.bottom, b.bottom),
});

/** @type {(box: Box, matrix: Matrix) => Box} */
function transformBox({ left, top, right, bottom }, { a, b, c, d, e, f }) {
  if (left > right) return noBox;
  return {
    left: e + Math.min(a * left, a * right) + Math.min(c * top, c * bottom),
    right: e + Math.max(a * left, a * right) + Math.max(c * top, c * bottom),
    top: f + Math.min(b * left, b * right) + Math.min(d * top, d * bottom),
    bottom: f + Math.max(b * left, b * right) + Math.max(d * top, d * bottom),
  };
}

/** @type {(path: object, box: Box, content: number) => void} */
function extendOutline(path, box, content) {
  const known = outlines.get(path) ?? { box: noBox, content: 0 };
  outlines.set(path, { box: joinBoxes(known.box, box), content: hashNumbers(known.content, content) });
}

/** A Stage takes the calls that are meant for a player's drawing context. */
class Stage {
  /** @type {Shape[]} Of the last frame, from back to front. */
  shapes = [];
  frameCount = 0;
  /** @type {string | object} */
  fillStyle = "";
  globalAlpha = 1;
  matrix = noTransform;
  mask = noBox;
  /** @type {Box[]} */
  savedMasks = [];
  baseline = NaN; // of the last shape, if that is text

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
  }

  /** Begins a frame. */
  clearRect() {
    this.shapes = [];
    this.frameCount++;
    this.baseline = NaN;
    this.mask = { left: 0, top: 0, right: this.canvas.width, bottom: this.canvas.height };
  }

  /** @type {(x: number, y: number, width: number, height: number) => void} */
  fillRect(x, y, width, height) {
    if (x === 0 && y === 0 && width === this.canvas.width && height === this.canvas.height) this.clearRect();
  }

  /** @type {(a: number, b: number, c: number, d: number, e: number, f: number) => void} */
  setTransform(a, b, c, d, e, f) {
    this.matrix = { a, b, c, d, e, f };
  }

  resetTransform() {
    this.matrix = noTransform;
  }

  save() {
    this.savedMasks.push(this.mask);
  }

  restore() {
    this.mask = this.savedMasks.pop() ?? this.mask;
  }

  /** @param {Path2D} path */
  clip(path) {
    this.mask = intersectBoxes(this.mask, transformBox(outlines.get(path)?.box ?? noBox, this.matrix));
  }

  /** @param {Path2D} path */
  fill(path) {
    const { box, content } = outlines.get(path) ?? { box: noBox, content: 0 };
    const pixels = typeof this.fillStyle === "string" ? undefined : pixelHashes.get(this.fillStyle);
    if (pixels === undefined) this.add("figure", box, content);
    else this.add("picture", box, hashNumbers(content, pixels));
  }

  /** @param {Path2D} path */
  stroke(path) {
    const { box, content } = outlines.get(path) ?? { box: noBox, content: 0 };
    this.add("figure", box, content);
  }

  /** @type {(image: HTMLCanvasElement, ...rectangles: number[]) => void} */
  drawImage(image, ...rectangles) {
    const [left, top, width, height] = rectangles.length > 2 ? rectangles.slice(-4) : [0, 0, image.width, image.height];
    this.add("picture", { left, top, right: left + width, bottom: top + height }, pixelHashes.get(image) ?? 0);
  }

  /** @type {(kind: Shape["kind"], outline: Box, content: number) => void} */
  add(kind, outline, content) {
    const box = intersectBoxes(this.mask, transformBox(outline, this.matrix));
    if (!(box.right > box.left && box.bottom > box.top)) return;
    let color = this.globalAlpha * 255;
    if (typeof this.fillStyle === "string") for (const letter of this.fillStyle) color = (color * 31 + letter.charCodeAt(0)) | 0;
    const look = hashNumbers(content, color, box.left, box.top, box.right, box.bottom);

    // A glyph is a large outline drawn small. Those that follow each other on a line make one shape.
    const isGlyph = kind === "figure" && Math.abs(this.matrix.d) < 0.7 && box.bottom - box.top < 50;
    const last = this.shapes[this.shapes.length - 1];
    const follows = isGlyph && this.baseline === this.matrix.f && Math.abs(box.left - last.box.right) < last.box.bottom - last.box.top;
    this.baseline = isGlyph ? this.matrix.f : NaN;
    if (!follows) {
      this.shapes.push({ kind, box, content, look });
      return;
    }
    last.kind = "text";
    last.box = joinBoxes(last.box, box);
    last.content = hashNumbers(last.content, content);
    last.look = hashNumbers(last.look, look);
  }
}

/** @param {ImageData} image */
function hashPixels({ data, width, height }) {
  const samples = numbersBelow(251).map((i) => data[Math.floor((i * data.length) / 251)]);
  return hashNumbers(width, height, ...samples);
}

/** @param {any} context */
function stageFor(context) {
  if (!stages.has(context) && context instanceof CanvasRenderingContext2D && context.canvas.isConnected) {
    const stage = new Stage(context.canvas);
    stages.set(context, stage).set(context.canvas, stage);
  }
  return stages.get(context);
}

/** A PlainMatrix does for Ruffle what a DOMMatrix does, which takes longer to make than all the rest of a frame. */
class PlainMatrix {
  /** @param {Float64Array} numbers */
  constructor(numbers) {
    this.a = numbers[0];
    this.b = numbers[1];
    this.c = numbers[2];
    this.d = numbers[3];
    this.e = numbers[4];
    this.f = numbers[5];
  }

  inverse() {
    return DOMMatrix.fromMatrix(this).inverse();
  }
}

/**
 * Adds a path's parts to it. That waits until it is drawn, since every frame makes its masks anew.
 * @param {any} path
 */
function completePath(path) {
  for (const [part, matrix] of missingParts.get(path)?.splice(0) ?? []) {
    completePath(part);
    path.addPath(part, matrix);
  }
}

/**
 * @param {WrapImport} wrap
 * @param {() => WebAssembly.Memory} memory Ruffle's
 */
function watchMovieDrawing(wrap, memory) {
  const drawing = "clearRect fillRect setTransform resetTransform save restore clip fill stroke drawImage " +
    "set_fillStyle set_strokeStyle set_globalAlpha set_filter set_globalCompositeOperation set_imageSmoothingEnabled";
  wrap(drawing, (draw, [context, ...args]) => {
    const stage = stageFor(context);
    if (stage) draw(stage, ...args);
    if (stage && !drawsMovies) return;
    completePath(args[0]);
    draw(context, ...args);
  });
  let pen = noBox; // Ruffle makes one path at a time
  wrap("moveTo", (move, [path, x, y]) => {
    pen = { left: x, top: y, right: x, bottom: y };
    move(path, x, y);
  });
  wrap("lineTo quadraticCurveTo bezierCurveTo", (draw, args) => {
    const [x, y] = args.slice(-2);
    const from = pen;
    pen = { left: x, top: y, right: x, bottom: y };
    if (x !== from.left || y !== from.top) extendOutline(args[0], joinBoxes(from, pen), hashNumbers(x, y));
    draw(...args);
  });
  wrap("rect", (draw, [path, left, top, width, height]) => {
    extendOutline(path, { left, top, right: left + width, bottom: top + height }, hashNumbers(width, height));
    draw(path, left, top, width, height);
  });
  wrap("addPath", (_, [path, part, matrix]) => {
    const outline = outlines.get(part);
    if (outline) extendOutline(path, transformBox(outline.box, matrix), outline.content);
    if (!missingParts.has(path)) missingParts.set(path, []);
    missingParts.get(path)?.push([part, { a: matrix.a, b: matrix.b, c: matrix.c, d: matrix.d, e: matrix.e, f: matrix.f }]);
  });
  wrap("new_with_array64", (create, [address, length]) => {
    const numbers = new Float64Array(memory().buffer, address >>> 0, length);
    return length === 6 ? new PlainMatrix(numbers) : create(address, length);
  });
  wrap("putImageData", (put, args) => {
    pixelHashes.set(args[0].canvas, hashPixels(args[1]));
    put(...args);
  });
  // The import returns only the pattern's index, so this stands in for the context.
  wrap("createPattern", (create, [context, ...args]) => {
    const createPattern = (/** @type {HTMLCanvasElement} */ image, /** @type {string} */ repetition) => {
      const pattern = context.createPattern(image, repetition);
      if (pattern) pixelHashes.set(pattern, pixelHashes.get(image) ?? 0);
      return pattern;
    };
    return create({ createPattern }, ...args);
  });
}

const movieStages = () => moviePlayers().flatMap((player) => stages.get(canvasOf(player) ?? player) ?? []);
const shownShapes = () => movieStages().flatMap((stage) => stage.shapes);

/** Plays on until every movie has drawn a frame in earnest. */
function drawMovies() {
  const counts = new native.Map(movieStages().map((stage) => [stage, stage.frameCount]));
  const isDrawn = () => [...counts].every(([stage, count]) => stage.frameCount > count);
  drawsMovies = true;
  for (let played = 0; played < 2000 && !isDrawn(); ) played += stepMovies();
  drawsMovies = false;
}
