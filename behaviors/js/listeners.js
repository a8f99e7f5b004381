// Knows which elements listen for which events, directly, through a framework or by delegation.

/** @type {WeakMap<EventTarget, Set<string>>} */
const listened = new WeakMap();

/** @type {Set<string>} Every type that anything has listened for. */
const typesListened = new native.Set();

/** @type {Map<string, Set<string>>} The types for which a delegating listener looks for each selector. */
const delegatedSelectors = new native.Map();

const clickTypes = ["click", "mousedown", "mouseup", "pointerdown", "pointerup"];
const hoverTypes = ["mouseover", "mouseenter", "pointerover", "pointerenter", "mousemove", "pointermove"];
const wheelTypes = ["wheel", "mousewheel"];
const inputTypes = [...clickTypes, ...hoverTypes, ...wheelTypes, "dblclick", "focus", "keydown", "keyup", "change", "input"];
const maxDelegatedSelectors = 500;

/** @type {Set<Element>} Those whose markup or listeners have changed since the last scan for controls. */
const staleElements = new native.Set();
const maxStaleElements = 2000; // with more, all are looked at again

/** @param {unknown} target */
function markStale(target) {
  if (target instanceof Element && staleElements.size < maxStaleElements) staleElements.add(target);
}

/** @type {Array<[string, Function]>} Listeners that may delegate, and whose source is still to be read. */
const unreadListeners = [];

/** @type {WeakMap<EventTarget, Function[]>} The first few listeners for input. */
const inputListeners = new WeakMap();

/**
 * Returns the start of the source of an element's own handlers, which tells apart controls that only look the same.
 * @param {any} element
 */
function handlersOf(element) {
  const handlers = [...(inputListeners.get(element) ?? []), element.onclick].filter((handler) => typeof handler === "function");
  return handlers.map((handler) => Function.prototype.toString.call(handler).slice(0, 2000)).join();
}

intercept(EventTarget.prototype, "addEventListener", (add, self, args) => {
  const target = self ?? window;
  const [type, listener] = args;
  const result = Reflect.apply(add, target, args);
  listened.set(target, (listened.get(target) ?? new native.Set()).add(type));
  if (inputTypes.includes(type)) inputListeners.set(target, [...(inputListeners.get(target) ?? []), listener].slice(0, 4));
  typesListened.add(type);
  markStale(target);
  if ((type === "click" || type === "mouseover") && typeof listener === "function" && unreadListeners.length < 200) {
    if (isPageRoot(target) || target.childElementCount > 1) unreadListeners.push([type, listener]);
  }
  return result;
});

/** @param {EventTarget} target */
function isPageRoot(target) {
  return target === window || target === document || target === document.documentElement || target === document.body;
}

/**
 * Reports whether target listens for everything, as the root of a React tree does. That says nothing about it.
 * @param {EventTarget} target
 */
function isFrameworkRoot(target) {
  return (listened.get(target)?.size ?? 0) > 40;
}

/**
 * @param {string} type
 * @param {unknown} selector
 */
function learnSelector(type, selector) {
  if (typeof selector !== "string" || delegatedSelectors.size >= maxDelegatedSelectors) return;
  noteLookup(selector);
  delegatedSelectors.set(selector, (delegatedSelectors.get(selector) ?? new native.Set()).add(type));
}

/** @type {string | null} The type of the event that probeDelegates is sending. */
let probing = null;

for (const name of ["closest", "matches", "querySelectorAll"]) {
  for (const owner of [Element.prototype, Document.prototype]) {
    intercept(owner, name, (ask, self, args) => {
      // To a search for the target's ancestors among all matches, the root is the listener's own.
      if (probing && (name === "querySelectorAll" ? self === document.documentElement : self.localName === "copal-probe")) {
        learnSelector(probing, args[0]);
      }
      return Reflect.apply(ask, self, args);
    });
  }
}

/** Learns what delegating listeners look for: from their source, and from what they ask about a dummy element. */
function probeDelegates() {
  const unread = unreadListeners.splice(0);
  for (const [type, listener] of unread) {
    const source = Function.prototype.toString.call(listener).slice(0, 5000);
    for (const [, key] of source.matchAll(/\.dataset\.(\w+)/g)) learnSelector(type, `[data-${key.replace(/[A-Z]/g, "-$&").toLowerCase()}]`);
    for (const [, method, , name] of source.matchAll(/\.(closest|matches|contains|[gh]\w\wAttribute)\((["'`])(.+?)\2\)/g)) {
      if (method === "contains") learnSelector(type, "." + name);
      else if (!method.endsWith("Attribute")) learnSelector(type, name);
      else if (name.startsWith("data-")) learnSelector(type, `[${name}]`);
    }
  }
  if (delegatesProbed || unread.length === 0 || !document.body) return;
  delegatesProbed = true; // only once, for a click on nothing closes menus
  const probe = document.body.appendChild(document.createElement("copal-probe"));
  for (probing of new native.Set(unread.map(([type]) => type))) probe.dispatchEvent(new MouseEvent(probing, { bubbles: true }));
  probing = null;
  probe.remove();
}
let delegatesProbed = false;

/**
 * Returns the types of input that target has handlers for.
 * @param {any} target
 */
function typesHandledBy(target) {
  const types = new native.Set(isFrameworkRoot(target) ? [] : listened.get(target));
  for (const type of inputTypes) if (target["on" + type] && !isFrameworkRoot(target)) types.add(type);
  if (target === window) return types;
  if (target === document) {
    learnFromJQuery(jQueryEventsOf(target));
    return types; // its other keys are named elements, and the windows of frames from other origins
  }

  // Frameworks that delegate keep each handler on its element, as "$$click" or under a key as "onClick".
  /** @type {(name: string | symbol, handler: unknown) => unknown} */
  const note = (name, handler) =>
    handler && types.add(String(name).toLowerCase().replace(/^(on|[$_]+)|capture$/g, "").replace("double", "dbl"));
  const hasIndexedKeys = target instanceof HTMLFormElement || target instanceof HTMLSelectElement;
  for (const key of hasIndexedKeys ? namedKeys(target) : Reflect.ownKeys(target)) {
    const value = Object.getOwnPropertyDescriptor(target, key)?.value;
    note(key, value);
    if (value?.constructor === Object) for (const name of Object.keys(value)) note(name, typeof value[name] === "function");
    if (String(key).startsWith("jQuery")) learnFromJQuery(jQueryEventsOf(target));
  }
  return types;
}

/** @param {any} target */
function jQueryEventsOf(target) {
  const stores = Object.keys(target).filter((key) => key.startsWith("jQuery"));
  if (stores.length === 0) return;
  return stores.map((key) => target[key]?.events).find(Boolean) ?? /** @type {any} */ (window).jQuery?._data?.(target, "events");
}

/** @param {Element} list a form or select, which has a key for each of its members */
function namedKeys(list) {
  return Reflect.ownKeys(list).filter((key) => !/^\d/.test(String(key)));
}

/** @param {Record<string, Array<{ selector?: string }>> | undefined} events */
function learnFromJQuery(events) {
  for (const type of inputTypes) for (const { selector } of events?.[type] ?? []) learnSelector(type, selector);
}

/** Returns the types for which each element is looked for by a delegating listener. */
function delegatedTargets() {
  /** @type {Map<Element, string[]>} */
  const targets = new native.Map();
  for (const [selector, types] of delegatedSelectors) {
    try {
      for (const element of document.querySelectorAll(selector)) targets.set(element, [...(targets.get(element) ?? []), ...types]);
    } catch {
      delegatedSelectors.delete(selector); // it is jQuery's own dialect, or was no selector
    }
  }
  return targets;
}

let watchesIntersections = false;
intercept(IntersectionObserver.prototype, "observe", (observe, self, args) => {
  watchesIntersections = true;
  return Reflect.apply(observe, self, args);
});
