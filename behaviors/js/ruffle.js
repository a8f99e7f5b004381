// Starts the movies that appear during a capture, and adapts Ruffle to the behaviors.

/** @typedef {HTMLElement & { ruffle?: () => any }} MoviePlayer */

/** @returns {MoviePlayer[]} */
function moviePlayers() {
  if (!("RufflePlayer" in window)) return [];
  return [...document.querySelectorAll("ruffle-embed, ruffle-object, ruffle-player")].filter((player) => player instanceof HTMLElement);
}

/** @param {MoviePlayer} player */
const canvasOf = (player) => player.shadowRoot?.querySelector("canvas");

/**
 * Waits until a player has asked for its movie and got it, or has given up. Compiling Ruffle shows nowhere else.
 * @param {MoviePlayer} player
 */
async function playerStarted(player) {
  const root = /** @type {ShadowRoot} */ (player.shadowRoot);
  const started = new native.Promise((done) => {
    const check = () => root.querySelector("canvas, #panic") && done(null);
    new MutationObserver(check).observe(root, { childList: true, subtree: true });
    check();
  });
  const isUnused = !player.ruffle?.().loadedConfig; // such as an embed that is only an object's fallback
  await waitAtMost(isUnused ? 0 : 30_000, started);
  await moviesLoaded();
}

/** @type {WeakSet<Element>} */
const playersAwaited = new WeakSet();
/** @type {WeakSet<Element>} */
const playersOpened = new WeakSet();

const playersToAwait = () => moviePlayers().filter((player) => !playersAwaited.has(player));
const playersToOpen = () => moviePlayers().filter((player) => player.ruffle?.().metadata && !playersOpened.has(player));

// The canvas starts in half the time, and shows moviestage.js what is where.
const captureConfig = { preferredRenderer: "canvas", contextMenu: "off", maxExecutionDuration: 5 };

async function startMovies() {
  if (needsRuffle()) {
    ruffleIsLoaded = true;
    if (!("RufflePlayer" in window)) await waitAtMost(30_000, loadRuffle(captureConfig));
  }
  const starting = playersToAwait();
  for (const player of starting) playersAwaited.add(player);
  await native.Promise.all(starting.map(playerStarted));
  const opening = playersToOpen();
  for (const player of opening) playersOpened.add(player);
  if (opening.length > 0) await playOpening();
}

let callsToPlay = 20; // a page may poll its movie for ever

async function playAfterCall() {
  callsToPlay--;
  await playTransition();
  drawMovies();
}

/** Starts the movies that have appeared, and keeps the document from being idle while movies play. */
async function runMovies() {
  if (!movieWork && (needsRuffle() || playersToAwait().length > 0 || playersToOpen().length > 0)) beginMovieWork(startMovies);
  if (!movieWork && movieClock.wasCalled && !afterMovieAction && callsToPlay > 0) beginMovieWork(playAfterCall);
  if (movieWork) await waitAtMost(8000, movieWork); // Go expects a reply
}

/**
 * Wraps the browser's functions that Ruffle's WebAssembly imports, and so leaves the page's own use of them alone.
 * @callback WrapImport
 * @param {string} names of methods, or of properties with set_ before them, with spaces between
 * @param {(original: Function, args: any[]) => any} replacement whose first argument is the method's object
 * @returns {void}
 */

/**
 * @param {Record<string, Function>} imports of any module that the page instantiates
 * @param {() => WebAssembly.Memory} memory the module's, once it runs
 */
function adaptRuffle(imports, memory) {
  const byName = native.Map.groupBy(Object.keys(imports), (key) => key.replace(/^__wbg_|_[0-9a-f]{16}$/g, ""));
  if (!byName.has("callExternalInterface")) return;
  /** @type {WrapImport} */
  const wrap = (names, replacement) => {
    for (const key of names.split(" ").flatMap((name) => byName.get(name) ?? [])) {
      const original = imports[key];
      imports[key] = (/** @type {any[]} */ ...args) => replacement(original, args);
    }
  };
  replaceMovieClock(wrap);
  // A page may bring an old Ruffle of its own, which passes numbers in place of objects.
  if (!byName.has("__wbindgen_init_externref_table")) return;
  replaceMovieSound(wrap);
  watchMovieLoads(wrap);
  watchMovieDrawing(wrap, memory);
}

if (settings.flash) {
  announcePlugin();
  beforeTick.push(runMovies);
  for (const name of ["instantiate", "instantiateStreaming"]) {
    intercept(WebAssembly, name, (instantiate, self, args) => {
      /** @type {any} */
      let instance;
      for (const imports of Object.values(args[1] ?? {})) adaptRuffle(imports ?? {}, () => instance.exports.memory);
      const instantiated = Reflect.apply(instantiate, self, args);
      instantiated.then((/** @type {any} */ result) => (instance = result.instance ?? result), () => {});
      return instantiated;
    });
  }
}
