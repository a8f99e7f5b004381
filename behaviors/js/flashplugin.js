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

/** @param {object} config for Ruffle, besides what makes it behave like the plug-in */
function loadRuffle(config) {
  const publicPath = new URL(rufflePath, document.baseURI.startsWith(origin) ? document.baseURI : origin).href;
  Object.assign(window, {
    RufflePlayer: {
      config: {
        publicPath, favorFlash: false, autoplay: "on", splashScreen: false, unmuteOverlay: "hidden",
        upgradeToHttps: false, openUrlMode: "allow", allowScriptAccess: true, warnOnUnsupportedContent: false, ...config,
      },
    },
  });
  const script = Object.assign(document.createElement("script"), { src: publicPath + "ruffle.js" });
  const loaded = firstEvent(script, "load", "error");
  document.documentElement.append(script);
  return loaded.then(() => script.remove());
}

let ruffleIsLoaded = false;

function needsRuffle() {
  if (ruffleIsLoaded || document.readyState === "loading" || origin === "null") return false;
  const plugins = ["embed", "object"].flatMap((tag) => [...document.getElementsByTagName(tag)]); // lists that Chrome keeps
  return plugins.some((plugin) => plugin.matches(movieSelector));
}
