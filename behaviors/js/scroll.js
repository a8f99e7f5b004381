// Brings every part of the window and of each pane into view, a screen at a time, down and sideways.

/**
 * @typedef {object} Track one way of scrolling one element
 * @property {Element} pane
 * @property {boolean} sideways
 * @property {number} covered pixels from the start that have been in view
 * @property {number} size at the last look
 * @property {Set<number>} coveredSizes those at which all of it has been in view
 * @property {number} growths how often it has grown after its end was reached
 * @property {boolean} atEnd
 * @property {[number, number] | null} stale a stretch that has changed since it was in view
 */

/** @type {Map<Element, Track[]>} */
const tracks = new native.Map();
/** @type {Set<Element> | undefined} What has been added or altered since panes were last looked for, if they have been. */
let unsearchedElements;
/** False while the last action is known to have loaded nothing and added no element. */
let actionBroughtContent = true;
const stride = 0.85; // of a screen, so that what a sticky header hides is seen too

/** Reports whether anything would notice a scroll. Lazy images are fetched without one. */
function scrollingMatters() {
  return (
    watchesIntersections ||
    framesWanted > 0 ||
    [...timers.values()].some(({ delay }) => delay <= 5000) || // which may be watching the position
    ["scroll", "scrollend", "contentvisibilityautostatechange"].some((type) => typesListened.has(type)) ||
    Boolean(window.onscroll ?? document.onscroll ?? document.querySelector("iframe[loading=lazy]")) ||
    allElements().some((element) => /** @type {HTMLElement} */ (element).onscroll)
  );
}

changeWatchers.push((element) => {
  if (unsearchedElements && unsearchedElements.size >= maxChangedElements) unsearchedElements = undefined;
  unsearchedElements?.add(element);
});

/** Returns the elements that may have become panes: at first all, and then those in and around what has changed. */
function paneCandidates() {
  const changed = unsearchedElements;
  unsearchedElements = new native.Set();
  if (!changed || changed.has(document.body) || changed.has(document.documentElement)) return allElements();
  /** @type {Set<Element>} */
  const found = new native.Set();
  for (const element of changed) {
    if (ancestry(parentOf(element)).some((outer) => changed.has(outer))) continue;
    for (const near of ancestry(element).reverse()) found.add(near);
    for (const inner of allElements(shadowRootOf(element) ?? element)) found.add(inner);
  }
  return found;
}

function findPanes() {
  for (const pane of tracks.keys()) if (!pane.isConnected) tracks.delete(pane);
  for (const pane of paneCandidates()) {
    const overflows = pane.scrollHeight > pane.clientHeight + 1 || pane.scrollWidth > pane.clientWidth + 1;
    if (!overflows || tracks.has(pane) || pane.clientWidth * pane.clientHeight === 0 || pane.matches("textarea, select, pre")) continue;
    const givesOverflowToWindow = pane === document.body && getComputedStyle(document.documentElement).overflow === "visible";
    if (givesOverflowToWindow && pane !== document.scrollingElement) continue;
    const { overflowX, overflowY } = getComputedStyle(pane);
    const scrolls = (/** @type {boolean} */ sideways) =>
      pane === document.scrollingElement || /auto|scroll/.test(sideways ? overflowX : overflowY);
    const ways = [false, true].filter(scrolls);
    if (ways.length === 0) continue;
    const unseen = { pane, covered: 0, size: 0, growths: 0, atEnd: false, stale: null };
    tracks.set(pane, ways.map((sideways) => ({ ...unseen, sideways, coveredSizes: new native.Set() })));
  }
}

/** @param {Track} track */
function measure({ pane, sideways }) {
  return sideways ? { size: pane.scrollWidth, screen: pane.clientWidth } : { size: pane.scrollHeight, screen: pane.clientHeight };
}

/**
 * Returns the next offset to show, if there is one.
 * @param {Track} track
 */
function nextOffset(track) {
  const { size, screen } = measure(track);
  const isAsBefore = size !== track.size && track.coveredSizes.has(size) && !actionBroughtContent; // as when a dialog opens again
  const grown = size > track.size + 1 && !isAsBefore;
  track.size = size;
  track.covered = isAsBefore ? size : Math.min(track.covered, size);
  if (screen === 0 || size <= screen + 1 || track.growths > settings.repeats) return;
  if (grown && track.atEnd && ++track.growths > settings.repeats) {
    unreported.limits.push(`a feed still grew after ${settings.repeats} loads (--repeats raises that)`);
    return;
  }
  if (track.covered >= size - 1) track.coveredSizes.add(size);
  if (track.stale) {
    const [from, to] = track.stale;
    track.stale = from + screen < Math.min(to, size) ? [from + screen * stride, to] : null;
    return from;
  }
  if (track.covered >= size - 1) return;
  const inViewAlready = track.covered === 0 && track.pane === document.scrollingElement && window === top && scrollX + scrollY === 0;
  const offset = inViewAlready ? screen * stride : Math.max(0, track.covered - screen * (1 - stride));
  track.covered = Math.min(size, offset + screen);
  if (track.covered === size) track.coveredSizes.add(size);
  track.atEnd = track.covered >= size - screen * 2; // feeds load ahead
  return offset;
}

/** @type {WeakMap<Element, Set<number>>} A hash of each state in which an element has been brought into view. */
const statesShown = new WeakMap();

/**
 * Reports whether a changed element has been brought into view in this state before, and notes that it now is.
 * @param {Element} element
 * @param {number} height
 */
function isShownAgain(element, height) {
  const state = hashOf([height, ...[...element.attributes].map(({ value }) => value)].join());
  const states = statesShown.get(element) ?? new native.Set();
  const wasShown = states.has(state);
  statesShown.set(element, states.add(state));
  return wasShown && !actionBroughtContent;
}

/**
 * Has the elements that an action changed brought into view, if they are not.
 * @param {Iterable<Element>} elements
 */
function rescroll(elements) {
  for (const element of elements) {
    const box = element.getBoundingClientRect();
    if (isPageRoot(element) || box.height === 0) continue;
    const pane = ancestry(parentOf(element)).find((outer) => tracks.get(outer)?.[0].sideways === false);
    const track = pane && tracks.get(pane)?.[0];
    if (isShownAgain(element, box.height) || !track) continue; // a new track goes through all of its pane
    const { size, screen } = measure(track);
    const upper = box.top - (pane === document.scrollingElement ? 0 : pane.getBoundingClientRect().top);
    const wrapsAll = box.height > size * 0.8 && size === track.size && !freshElements.has(element);
    if ((upper >= 0 && upper + box.height <= screen) || wrapsAll || overlayAround(element)?.contains(pane) === false) continue;
    const [from, to] = [pane.scrollTop + upper, pane.scrollTop + upper + box.height + screen / 2];
    track.stale = [Math.max(0, Math.min(from, track.stale?.[0] ?? from)), Math.max(to, track.stale?.[1] ?? to)];
    track.atEnd = false;
  }
}

/** Returns the next step of any track: the innermost panes first, since the window may have no end. */
function scrollAction() {
  if (!settings.scroll || !scrollingMatters()) return;
  for (const fresh of [false, true]) {
    if (fresh) findPanes();
    for (const track of [...tracks.values()].reverse().flat()) {
      const offset = nextOffset(track);
      if (offset === undefined) continue;
      const { pane, sideways } = track;
      const isWindow = pane === document.scrollingElement;
      return scriptedAction("scroll", isWindow ? "window" : describe(pane), () => {
        if (!isWindow || window !== top) pane.scrollIntoView({ block: "nearest", behavior: "instant" });
        const backwards = sideways && getComputedStyle(pane).direction === "rtl";
        pane.scrollTo({ [sideways ? "left" : "top"]: backwards ? -offset : offset, behavior: "instant" });
      });
    }
  }
}

/** @type {WeakMap<Element, number>} How far each pane has been gone through again, for the sake of its controls. */
const rescanOffsets = new WeakMap();

/**
 * Returns the next step through the pane around element. A virtual list holds only the rows that are in view.
 * @param {Element} element
 * @param {boolean} goOn there are signs of more rows
 */
function rescanAction(element, goOn) {
  const pane = ancestry(element).find((outer) => tracks.get(outer)?.[0].sideways === false && outer.scrollHeight > outer.clientHeight * 2);
  const top = pane && (rescanOffsets.get(pane) ?? 0);
  if (!pane || top === undefined || top >= pane.scrollHeight || (top > pane.clientHeight * 2 && !goOn)) return;
  rescanOffsets.set(pane, top + pane.clientHeight * stride);
  return scriptedAction("scroll", describe(pane), () => pane.scrollTo({ top, behavior: "instant" }));
}

let frameShown = false;

exposeBehavior("nextScroll", () => {
  if (window !== top && !frameShown && scrollingMatters()) {
    frameShown = true;
    return scriptedAction("scroll", "frame", () => document.documentElement.scrollIntoView({ block: "nearest", behavior: "instant" }));
  }
  return scrollAction();
});
