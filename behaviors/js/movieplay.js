// Plays the movies: step by step, waiting for what they load, until their pictures stand still.

const openingTime = 30_000; // milliseconds of movie
const longestTransition = 15_000;
const stillTime = 1000; // with nothing new on the stage

const movieLoads = {
  /** @type {Set<Promise<unknown>>} */
  pending: new native.Set(),
  /** @type {Set<string>} */
  seen: new native.Set(),
  requests: 0,
  begun: 0, // those for URLs that no movie had asked for
  files: 0, // those that succeeded
  pictures: 0, // those that gave an image
  /** @type {WeakMap<object, number>} How long each response was waited for. */
  waits: new WeakMap(),
};

/** @type {Set<number>} What the opening showed last: the scenery, and the phases of its loops. */
let idleLooks = new native.Set();
let transitionTime = longestTransition; // less for a movie that never stands still

/** @type {Promise<unknown> | undefined} */
let movieWork;

/** @param {() => Promise<unknown>} work */
function beginMovieWork(work) {
  movieClock.wasCalled = false;
  movieWork = work().finally(() => (movieWork = undefined));
  awaitWork(movieWork);
}

/**
 * @param {number} limit in real milliseconds
 * @param {Promise<unknown>} work
 * @returns {Promise<boolean>} whether the work ended in time
 */
function waitAtMost(limit, work) {
  return new native.Promise((done) => {
    const timer = native.setTimeout(() => done(false), limit);
    const finish = () => {
      native.clearTimeout(timer);
      done(true);
    };
    work.then(finish, finish);
  });
}

const movieChannel = new MessageChannel();

/** Lets Ruffle's promises and the page's other tasks run. */
function nextMovieTask() {
  movieChannel.port1.start();
  movieChannel.port2.postMessage(null);
  return firstEvent(movieChannel.port1, "message");
}

/** @param {WrapImport} wrap */
function watchMovieLoads(wrap) {
  const watch = (/** @type {Promise<any>} */ load) => {
    const finish = () => movieLoads.pending.delete(load);
    movieLoads.pending.add(load);
    load.then(finish, finish);
    return load;
  };
  wrap("fetch", (send, args) => {
    const load = watch(send(...args));
    const url = String(args[1].url).replace(/(?<=[?&=])(0\.\d+|\d{9,})(?=&|$)/g, ""); // without cache busters
    movieLoads.requests++;
    if (movieLoads.seen.has(url)) return load;
    movieLoads.seen.add(url);
    movieLoads.begun++;
    load.then(countMovieFile, () => {});
    return load;
  });
  wrap("arrayBuffer", (read, args) => watch(read(...args)));
  wrap("read", (read, args) => {
    const longestStream = 3000; // real milliseconds, after which a movie plays on while its sound or video comes
    const began = movieLoads.waits.get(args[0]) ?? native.now();
    movieLoads.waits.set(args[0], began);
    return native.now() - began < longestStream ? watch(read(...args)) : read(...args);
  });
}

/** @param {Response} response */
function countMovieFile(response) {
  if (!response.ok) return;
  movieLoads.files++;
  if (response.headers.get("Content-Type")?.startsWith("image/") || /\.(jpe?g|png|gif)$/i.test(response.url)) movieLoads.pictures++;
}

/** Waits for what the movies are loading, and for what they load on getting that. */
async function moviesLoaded() {
  const deadline = native.now() + 10_000;
  await nextMovieTask();
  while (movieLoads.pending.size > 0 && native.now() < deadline) {
    await waitAtMost(deadline - native.now(), native.Promise.allSettled(movieLoads.pending));
    await nextMovieTask();
  }
  movieLoads.pending.clear();
}

/**
 * Returns a function that plays one step, and returns for how long nothing new has been shown or loaded.
 * @param {Set<number>} looks what is not new, which the steps add to
 */
function movieStepper(looks = new native.Set()) {
  let still = 0;
  return async (least = 0) => {
    const { begun } = movieLoads;
    const count = looks.size;
    const span = stepMovies(least);
    for (const { look } of shownShapes()) if (!idleLooks.has(look)) looks.add(look);
    await moviesLoaded();
    still = looks.size > count || movieLoads.begun > begun ? 0 : still + span;
    return still;
  };
}

/**
 * Plays until nothing new has been shown or loaded for a while, and reports whether that came about.
 * @param {number} most milliseconds of movie
 */
async function playUntilStill(most) {
  const hoverTime = 2000; // in which a menu may open under the pointer
  const began = movieClock.now;
  const { requests } = movieLoads;
  const step = movieStepper();
  await moviesLoaded();
  while (movieClock.now - began < most) {
    const needsHover = movieClock.now - began < hoverTime && movieLoads.requests === requests;
    if (!needsHover && pointedCanvases.size > 0) leaveMovies();
    if ((await step()) >= stillTime) return true;
  }
  return false;
}

/** Plays what follows a press. */
async function playTransition() {
  const ended = await playUntilStill(transitionTime);
  transitionTime = ended ? Math.min(longestTransition, transitionTime * 1.5) : Math.max(2000, transitionTime / 3);
}

/**
 * Plays with the pointer elsewhere. A picture that has long stood still waits for a timer, if for anything, so the steps grow.
 * @param {number} span milliseconds of movie
 */
async function playUnattended(span) {
  const longestHold = 5000; // of a timeline on one picture
  const end = movieClock.now + span;
  const step = movieStepper();
  leaveMovies();
  await moviesLoaded();
  let still = 0;
  while (movieClock.now < end) still = await step(still > longestHold ? 1000 : 0);
}

/** Plays the movies from their start, learns what they show when left alone, and draws that for the screenshot. */
async function playOpening() {
  const loopTime = 3000;
  idleLooks = new native.Set();
  await playUnattended(openingTime);
  const looks = new native.Set();
  const step = movieStepper(looks);
  const end = movieClock.now + loopTime;
  for (let still = 0; still < stillTime && movieClock.now < end; ) still = await step();
  idleLooks = looks;
  drawMovies();
  await moviesLoaded();
}
