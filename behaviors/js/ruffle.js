// Stands in for the Flash plug-in. Ruffle is loaded only when a movie appears, from a path that Copal serves itself.

const flashType = "application/x-shockwave-flash";
const rufflePath = "/.copal/ruffle/";
const movieSelector = `:is(embed, object):is([type="${flashType}" i], [type="application/futuresplash" i],
  [src*=".swf" i], [data*=".swf" i], [classid*="D27CDB6E" i], :has(> param[value*=".swf" i]))`;

/** Lets the scripts that test for the plug-in find it. */
function announcePlugin() {
  /** @type {(prototype: object, members: Array<[string, any]>, fields?: object) => any} */
  const listOf = (prototype, members, fields) => {
    const list = members.map(([, member]) => member);
    const named = Object.fromEntries(members);
    /** @type {any} */
    const own = { ...named, ...list, ...fields, length: list.length, refresh() {}, [Symbol.iterator]: () => list.values() };
    own.item = (/** @type {number} */ i) => list[i] ?? null;
    own.namedItem = (/** @type {string} */ name) => named[name] ?? null;
    return Object.setPrototypeOf(own, prototype);
  };
  const type = { type: flashType, description: "Shockwave Flash", suffixes: "swf", enabledPlugin: null };
  const about = { name: "Shockwave Flash", description: "Shockwave Flash 32.0 r0", filename: "libpepflashplayer.so" };
  const plugin = (type.enabledPlugin = listOf(Plugin.prototype, [[flashType, type]], about));
  for (const [property, key, addition] of [["plugins", "name", plugin], ["mimeTypes", "type", type]]) {
    const real = /** @type {() => Iterable<any>} */ (Object.getOwnPropertyDescriptor(Navigator.prototype, property)?.get);
    /** @type {unknown} */
    let list;
    const build = (/** @type {Iterable<any>} */ own) =>
      listOf(Object.getPrototypeOf(own), [...own, addition].map((member) => [member[key], member]));
    Object.defineProperty(Navigator.prototype, property, { get: () => (list ??= build(real.call(navigator))) });
  }
}

/** @returns {Array<HTMLElement & { ruffle?: () => any }>} */
function moviePlayers() {
  return [...document.querySelectorAll("ruffle-embed, ruffle-object, ruffle-player")].filter((player) => player instanceof HTMLElement);
}

/** @type {Promise<unknown> | undefined} */
let ruffleLoading;

function loadRuffle() {
  const publicPath = new URL(rufflePath, document.baseURI.startsWith(origin) ? document.baseURI : origin).href;
  Object.assign(window, {
    RufflePlayer: {
      config: {
        publicPath, favorFlash: false, autoplay: "on", splashScreen: false, unmuteOverlay: "hidden", contextMenu: "off",
        preferredRenderer: "canvas", // starts in half the time
        upgradeToHttps: false, openUrlMode: "allow", allowScriptAccess: true, warnOnUnsupportedContent: false, maxExecutionDuration: 5,
      },
    },
  });
  const script = Object.assign(document.createElement("script"), { src: publicPath + "ruffle.js" });
  const loaded = firstEvent(script, "load", "error");
  document.documentElement.append(script);
  return loaded.then(() => script.remove());
}

/**
 * Waits until a player has started or given up. Compiling Ruffle shows nowhere else.
 * @param {Element} player
 */
function playerStarted(player) {
  const root = /** @type {ShadowRoot} */ (player.shadowRoot);
  return new native.Promise((done) => {
    const check = () => root.querySelector("canvas, #panic") && done(null);
    new MutationObserver(check).observe(root, { childList: true, subtree: true });
    native.setTimeout(done, 15_000);
    check();
  });
}

/** @type {WeakSet<Element>} */
const playersAwaited = new WeakSet();

async function startMovies() {
  if (!ruffleLoading && document.readyState !== "loading" && origin !== "null" && document.querySelector(movieSelector)) {
    // Ruffle plays at most five frames at a call, so frames must become timers for the clock to run them all.
    intercept(window, "requestAnimationFrame", (_, __, [draw]) => setTimeout(() => draw(performance.now()), 100));
    intercept(window, "cancelAnimationFrame", (_, __, [id]) => clearTimeout(id));
    clock.realTimeLimit = 400;
    ruffleLoading = "RufflePlayer" in window ? native.Promise.resolve() : loadRuffle();
  }
  if (!ruffleLoading) return;
  await ruffleLoading;
  const starting = moviePlayers().filter((player) => !playersAwaited.has(player));
  for (const player of starting) playersAwaited.add(player);
  await native.Promise.all(starting.map(playerStarted));
}

if (settings.flash) {
  announcePlugin();
  beforeTick.push(startMovies);
}
