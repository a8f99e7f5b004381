// The base of all of Copal's page scripts. They run in one closure, before any script of the page.

/** @type {Record<string, Function>} */
const exposed = Object.create(null);
Object.defineProperty(globalThis, "__copal", { value: exposed });

/**
 * Lets Go call these functions, by Frame.Call.
 * @param {Record<string, Function>} functions
 */
function expose(functions) {
  for (const [name, run] of Object.entries(functions)) {
    exposed[name] = (/** @type {unknown[]} */ ...args) => {
      adoptDocument();
      return run(...args);
    };
  }
}

/** The browser's own functions, before the clock or the page replaces them. */
const native = {
  setTimeout: window.setTimeout.bind(window),
  clearTimeout: window.clearTimeout.bind(window),
  requestAnimationFrame: window.requestAnimationFrame.bind(window),
  requestIdleCallback: window.requestIdleCallback.bind(window),
  now: performance.now.bind(performance),
  listen: EventTarget.prototype.addEventListener,
  Promise,
  Map,
  Set,
};

/**
 * Replaces a method, which keeps its name and still prints as native code.
 * @param {any} owner
 * @param {string} name
 * @param {(original: Function, self: any, args: any[]) => any} replacement
 */
function intercept(owner, name, replacement) {
  if (typeof owner?.[name] === "function") owner[name] = new Proxy(owner[name], { apply: replacement });
}

/** @type {WeakMap<Element, ShadowRoot>} Closed roots too, which their hosts do not give away. */
const shadowRoots = new WeakMap();

/** @type {Array<(root: ShadowRoot) => void>} */
const shadowRootWatchers = [];

/**
 * Reports whether host is Ruffle's, whose own menus and links are no part of the page.
 * @param {Element} host
 */
const isEmulator = (host) => host.localName.startsWith("ruffle-");

intercept(Element.prototype, "attachShadow", (attach, host, args) => {
  const root = Reflect.apply(attach, host, args);
  if (isEmulator(host)) return root;
  shadowRoots.set(host, root);
  for (const watch of shadowRootWatchers) watch(root);
  return root;
});

/** @param {Element} host */
function shadowRootOf(host) {
  const root = host.shadowRoot ?? shadowRoots.get(host);
  return root && !isEmulator(host) ? root : undefined;
}

/**
 * Returns every element under root, through shadow roots, in document order.
 * @param {ParentNode} root
 * @param {Element[]} found
 */
function allElements(root = document, found = []) {
  const elements = root.querySelectorAll("*");
  for (let i = 0, count = elements.length; i < count; i++) { // several times as fast as an iterator
    const element = elements[i];
    found.push(element);
    const shadow = shadowRootOf(element);
    if (shadow) allElements(shadow, found);
  }
  return found;
}

/** @type {Array<() => void>} */
const documentWatchers = [];
let watchedDocument = document;

/**
 * Calls back now, and for the window's next document. A popup keeps the window of its first, blank document,
 * and these scripts do not run in it again.
 * @param {() => void} watch
 */
function watchEachDocument(watch) {
  documentWatchers.push(watch);
  watch();
}

function adoptDocument() {
  if (watchedDocument === document) return;
  watchedDocument = document;
  for (const watch of documentWatchers) watch();
}
native.listen.call(window, "DOMContentLoaded", adoptDocument);
