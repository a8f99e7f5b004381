// The movies' own clock. It moves only when Copal plays them, so a movie does the same on a busy machine as on a quiet one.

const movieClock = {
  now: 0, // milliseconds
  /** @type {number | undefined} The real time at which the running call into Ruffle began. */
  callBegan: undefined,
  /** @type {Map<number, FrameRequestCallback>} What the players want called at the next step. */
  frames: new native.Map(),
  lastFrameID: 0,
  /** @type {AudioBufferSourceNode[]} In the order in which they end. */
  sounds: [],
  wasCalled: false, // while nothing played the movies, as by a script of the page
};

/** @type {WeakMap<AudioBufferSourceNode, number>} */
const soundEnds = new WeakMap();

/** Returns the time that Ruffle is told. It passes in a call that takes too long, so that Ruffle can stop an endless script. */
function movieNow() {
  const allowance = 2000;
  movieClock.callBegan ??= beginMovieCall();
  const overrun = native.now() - movieClock.callBegan - allowance;
  if (overrun > 0) {
    movieClock.now += overrun;
    movieClock.callBegan += overrun;
  }
  return movieClock.now;
}

function beginMovieCall() {
  queueMicrotask(() => (movieClock.callBegan = undefined));
  return native.now();
}

/** @param {WrapImport} wrap */
function replaceMovieClock(wrap) {
  let ruffleIsCalling = false;
  wrap("requestAnimationFrame cancelAnimationFrame", (original, args) => {
    ruffleIsCalling = true;
    try {
      return original(...args);
    } finally {
      ruffleIsCalling = false;
    }
  });
  intercept(window, "requestAnimationFrame", (request, self, args) => {
    if (!ruffleIsCalling) return Reflect.apply(request, self, args);
    movieClock.frames.set(++movieClock.lastFrameID, args[0]);
    return movieClock.lastFrameID;
  });
  intercept(window, "cancelAnimationFrame", (cancel, self, args) =>
    ruffleIsCalling ? movieClock.frames.delete(args[0]) : Reflect.apply(cancel, self, args),
  );
  wrap("now", () => {
    movieClock.wasCalled ||= !movieWork; // Ruffle asks the time whenever it runs anything
    return movieNow();
  });
}

/**
 * Plays sound by the movies' clock, in silence. A timeline keeps pace with its sound, which would hold it to real time.
 * @param {WrapImport} wrap
 */
function replaceMovieSound(wrap) {
  wrap("currentTime", () => movieClock.now / 1000);
  wrap("connect", (_, [, destination]) => destination);
  wrap("start", (start, args) => {
    const [node, when] = args;
    if (!(node instanceof AudioBufferSourceNode)) return start(...args);
    soundEnds.set(node, (when + (node.buffer?.duration ?? 0)) * 1000);
    movieClock.sounds.push(node);
    movieClock.sounds.sort((a, b) => Number(soundEnds.get(a)) - Number(soundEnds.get(b)));
  });

  // Ruffle seeds its random numbers with the date. A whole minute is likely to be the same in replay.
  const minute = 60_000;
  const began = Math.floor((Date.now() - pageNow()) / minute) * minute;
  wrap("new_0", (create, args) => {
    const created = create(...args);
    return created instanceof Date ? new Date(began + movieClock.now) : created;
  });
}

/**
 * Moves the clock on by a few frames, and returns by how many milliseconds.
 * @param {number} least milliseconds. Timers keep up with a longer step, but the timeline does not.
 */
function stepMovies(least = 0) {
  const framesInStep = 4; // Ruffle runs at most five at a call
  const frameRate = Math.max(20, ...moviePlayers().map((player) => player.ruffle?.().metadata?.frameRate ?? 0));
  const span = Math.max(least, Math.floor((framesInStep * 1000) / frameRate));
  const end = movieClock.now + span;
  while (Number(soundEnds.get(movieClock.sounds[0])) <= end) {
    const node = /** @type {AudioBufferSourceNode} */ (movieClock.sounds.shift());
    movieClock.now = Math.max(movieClock.now, Number(soundEnds.get(node)));
    node.dispatchEvent(new Event("ended"));
  }
  movieClock.now = Math.max(movieClock.now, end);
  const callbacks = [...movieClock.frames.values()];
  movieClock.frames.clear();
  for (const callback of callbacks) {
    movieClock.callBegan = undefined;
    try {
      callback(movieClock.now);
    } catch (error) {
      reportError(error); // the other players go on
    }
  }
  return span;
}
