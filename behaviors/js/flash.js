// Presses a movie's buttons. The player shows where they are, in whatever scene and child movie, by its cursor.
// Sprites that listen without changing the cursor are probed on a grid.

/**
 * @typedef {object} Spot a point of a button, or several that are pressed at once
 * @property {string} key
 * @property {Point[]} points from the player's corner
 * @property {number} rank
 */

/**
 * @typedef {object} MovieState
 * @property {Map<string, number>} presses by spot
 * @property {Spot[] | undefined} opening the spots of the first scene
 * @property {number} restartedAt how many spots had been pressed at the last restart
 */

/** @type {WeakMap<Element, MovieState>} */
const movieStates = new WeakMap();
/** @type {{ movie: MovieState, key: string } | undefined} */
let lastPress;

const scanPoints = 6000;
const probeSpacing = 16; // pixels
const movieReaction = 3000; // milliseconds of movie after a press

/**
 * @param {Element} canvas
 * @param {Point} point
 * @param {string[]} types
 */
function pointAt(canvas, { x, y }, ...types) {
  const { left, top } = canvas.getBoundingClientRect();
  const init = { clientX: left + x, clientY: top + y, pointerId: 1, isPrimary: true };
  for (const type of types) canvas.dispatchEvent(new PointerEvent(type, init));
}

/**
 * Returns the points of a grid over the canvas, row by row.
 * @param {HTMLElement} canvas
 * @param {number} spacing
 */
function gridOver(canvas, spacing) {
  const along = (/** @type {number} */ length) => Array.from({ length: Math.round(length / spacing) }, (_, i) => (i + 0.5) * spacing);
  return along(canvas.clientHeight).map((y) => along(canvas.clientWidth).map((x) => ({ x, y })));
}

/**
 * Returns the patches over which the cursor is a hand. Buttons that touch make one.
 * @param {HTMLElement} canvas
 */
function handPatches(canvas) {
  const grid = gridOver(canvas, Math.max(4, Math.sqrt((canvas.clientWidth * canvas.clientHeight) / scanPoints)));
  pointAt(canvas, { x: 0, y: 0 }, "pointerenter");
  const showsHand = (/** @type {Point} */ point) => {
    pointAt(canvas, point, "pointermove");
    return canvas.style.cursor === "pointer";
  };
  const hands = grid.map((row) => row.map(showsHand));
  const patches = [];
  for (const [row, cells] of hands.entries()) {
    for (const column of cells.keys()) {
      const patch = [];
      for (const open = [[row, column]]; open.length > 0; ) {
        const [r, c] = /** @type {number[]} */ (open.pop());
        if (!hands[r]?.[c]) continue;
        hands[r][c] = false;
        patch.push(grid[r][c]);
        open.push([r + 1, c], [r - 1, c], [r, c + 1], [r, c - 1]);
      }
      if (patch.length > 0) patches.push(patch);
    }
  }
  return patches;
}

/**
 * Returns what there is to press now: each patch's middle, points along its length, and then the grid.
 * @param {HTMLElement} canvas
 * @returns {Spot[]}
 */
function spotsOn(canvas) {
  const patches = handPatches(canvas);
  const spots = patches.flatMap((patch) => {
    const extent = (/** @type {"x" | "y"} */ axis) => Math.max(...patch.map((p) => p[axis])) - Math.min(...patch.map((p) => p[axis]));
    const [along, across] = /** @type {Array<"x" | "y">} */ (extent("x") > extent("y") * 2 ? ["x", "y"] : ["y", "x"]);
    patch.sort((a, b) => a[along] - b[along] || a[across] - b[across]);
    const parts = Math.min(12, Math.floor(extent(along) / (along === "x" ? 50 : 20)));
    const shares = [0.5, ...Array.from({ length: parts > 1 ? parts : 0 }, (_, i) => (i + 0.5) / parts)];
    return shares.map((share, i) => {
      const line = patch.filter((point) => point[along] === patch[Math.floor(patch.length * share)][along]);
      const point = line[line.length >> 1];
      return { key: `${Math.round(point.x)},${Math.round(point.y)}`, points: [point], rank: Math.min(i, 1) };
    });
  });
  const rows = gridOver(canvas, Math.max(probeSpacing, Math.sqrt((canvas.clientWidth * canvas.clientHeight) / 2000)));
  const bands = Map.groupBy(rows, (_, i) => Math.floor((i * 4) / rows.length));
  const hands = patches.flat();
  const isPlain = (/** @type {Point} */ { x, y }) => !hands.some((hand) => Math.hypot(hand.x - x, hand.y - y) < probeSpacing / 2);
  const probes = [...bands].map(([band, members]) => ({ key: `quarter ${band + 1}`, points: members.flat().filter(isPlain), rank: 2 }));
  return [...spots, ...probes].sort((a, b) => a.rank - b.rank);
}

/**
 * @param {ReturnType<typeof moviePlayers>[number]} player
 * @param {HTMLElement} canvas
 */
function nextPress(player, canvas) {
  const movie = movieStates.get(player) ?? { presses: new native.Map(), opening: undefined, restartedAt: 0 };
  movieStates.set(player, movie);
  const spots = spotsOn(canvas);
  movie.opening ??= spots;
  const isDue = (/** @type {Spot} */ { key }) => (movie.presses.get(key) ?? 0) <= 0;
  const spot = spots.find(isDue);
  const letPlay = () => setTimeout(() => {}, movieReaction);

  // A button may have led to a scene with no way back.
  if (movie.opening.some((first) => isDue(first) && first.rank < (spot?.rank ?? 3)) && movie.restartedAt < movie.presses.size) {
    movie.restartedAt = movie.presses.size;
    return scriptedAction("restart", "movie", () => awaitWork(player.ruffle?.().reload().then(() => setTimeout(letPlay, movieReaction))));
  }
  if (!spot) return;
  movie.presses.set(spot.key, 1 - (movie.presses.get(spot.key) ?? 0));
  if (spot.rank === 0) lastPress = { movie, key: spot.key };
  return scriptedAction(spot.rank === 2 ? "probe" : "press", `movie at ${spot.key}`, () => {
    for (const point of spot.points) pointAt(canvas, point, "pointermove", "pointerdown", "pointerup");
    letPlay();
  });
}

exposeBehavior("nextFlash", ({ newResources }) => {
  if (lastPress && newResources > 0) { // it may be a gallery's arrow
    const presses = lastPress.movie.presses.get(lastPress.key) ?? 1;
    if (presses < settings.repeats) lastPress.movie.presses.set(lastPress.key, -presses);
    else unreported.limits.push(`a movie's button still gave more after ${presses} presses (--repeats raises that)`);
  }
  lastPress = undefined;
  for (const player of moviePlayers()) {
    const canvas = player.shadowRoot?.querySelector("canvas");
    const action = canvas && player.ruffle?.().metadata && nextPress(player, canvas);
    if (action) return action;
  }
});
