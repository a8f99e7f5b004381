// Finds the elements that can be acted on. What is known of an element is kept until it changes,
// since looking at all of a long page again takes longer than any action.

/**
 * @typedef {object} Candidate
 * @property {Element} element
 * @property {string[]} verbs
 * @property {string} basis what the verbs depend on outside the element
 * @property {boolean} delegates it, or an element around it, listens for clicks on what is in it
 * @property {boolean} isLink
 * @property {boolean} [hasClickHandler] of its own, or a delegated one that looks for it
 * @property {ControlGroup} [leftOutOf] a group that has enough like it
 * @property {boolean} [hasNoBox] it is shown only through its children
 * @property {Record<string, { label: string, signature: string, identity: string }>} names by verb
 */

/** @type {WeakMap<Element, Candidate>} */
let candidates = new WeakMap();
/** @type {WeakSet<Element>} */
const scannedElements = new WeakSet();
/** @type {Set<Element>} Those that the last scan was the first to see. */
const freshElements = new native.Set();
/** @type {WeakMap<Element, Candidate>} Those that are no controls, since their group has enough. Only a change renews them. */
const leftOutCandidates = new WeakMap();
let turnsByWheel = false;

/**
 * @param {Candidate} candidate
 * @param {ControlGroup} group
 */
function leaveOut(candidate, group) {
  candidate.leftOutOf = group;
  leftOutCandidates.set(candidate.element, candidate);
}

/** Has the next scan look at every element again: a handler or a style can change without a mutation. */
function forgetCandidates() {
  candidates = new WeakMap();
}

/** Forgets what has changed, what is around it and, if that is shown and not much, what is in it. */
function forgetChangedCandidates() {
  const smallSubtree = 200;
  if (staleElements.size >= maxStaleElements) forgetCandidates();
  for (const element of staleElements) {
    leftOutCandidates.delete(element);
    for (const outer of ancestry(element)) candidates.delete(outer);
    const inner = element.getElementsByTagName("*");
    if (!inner[smallSubtree] && element.checkVisibility()) for (const part of inner) candidates.delete(part);
  }
  staleElements.clear();
}

/**
 * @param {Element} element
 * @param {boolean} delegated an element around it listens for clicks
 * @param {string[]} delegatedTypes for which a listener further out looks for it
 * @param {string} basis
 * @returns {Candidate}
 */
function newCandidate(element, delegated, delegatedTypes, basis) {
  /** @type {Candidate} */
  const candidate = { element, basis, verbs: [], delegates: delegated, isLink: false, names: {} };
  try {
    const types = typesHandledBy(element);
    const listensForChildren = types.has("click") && element.childElementCount > 1;
    candidate.delegates ||= listensForChildren && !element.matches(`a, ${controlSelector}`) && !hasClickCursor(element);
    for (const type of delegatedTypes) types.add(type);
    candidate.hasClickHandler = clickTypes.some((type) => types.has(type));
    candidate.isLink = Boolean(destinationOf(element));
    const verbs = verbsFor(element, types, delegated);
    for (const verb of verbs) namesOf(candidate, verb);
    candidate.hasNoBox = verbs.length > 0 && getComputedStyle(element).display === "contents";
    if (verbs.length > 0 && !isDisabled(element) && !isEmulator(element)) candidate.verbs = verbs;
  } catch {
    // A form's field named "classList" hides that property, and a custom element's getter may throw. The rest of the page is still tried.
  }
  return candidate;
}

/**
 * Returns the names by which a candidate's control is known again, when the page renders it anew.
 * @param {Candidate} candidate
 * @param {string} verb
 */
function namesOf({ element, names }, verb) {
  if (names[verb]) return names[verb];
  const label = labelOf(element);
  const signature = verb + " " + signatureOf(element);
  const image = label ? "" : (element.querySelector("img") ?? element).getAttribute("src")?.slice(-80);
  names[verb] = { label, signature, identity: [signature, label, element.getAttribute("href"), image].join() };
  return names[verb];
}

/** @param {Element} element */
const candidateOf = (element) => candidates.get(element) ?? leftOutCandidates.get(element);

/** Returns the document's elements that have a verb, in order. */
function currentCandidates() {
  probeDelegates();
  forgetChangedCandidates();
  freshElements.clear();
  const delegatedTypes = delegatedTargets();
  const listening = ["click", "popstate", "hashchange", "change", "input"].filter((type) => typesListened.has(type)).join();
  const bases = [listening, listening + " delegated"];
  const found = [];
  for (const element of allElements(document.body)) {
    const parent = parentOf(element);
    const delegated = Boolean(parent && candidateOf(parent)?.delegates);
    const types = delegatedTypes.get(element);
    const basis = types ? bases[Number(delegated)] + types.join() : bases[Number(delegated)];
    let candidate = candidateOf(element);
    if (candidate?.basis !== basis) {
      candidate = newCandidate(element, delegated, types ?? [], basis);
      candidates.set(element, candidate);
      if (!scannedElements.has(element)) freshElements.add(element);
      scannedElements.add(element);
    }
    const isLeftOut = candidate.leftOutOf?.productive === false && candidate.verbs.length === 1;
    if (candidate.verbs.length > 0 && !isLeftOut) found.push(candidate);
  }
  return found;
}

/** Returns the verbs of the page as a whole. */
function pageVerbs() {
  const rootTypes = [window, document, document.documentElement, document.body].flatMap((root) => [...typesHandledBy(root)]);
  // A modal layer, too, stops the page from scrolling and takes the wheel, so only the first look counts.
  if (scanCount === 1) {
    const fitsWindow = document.documentElement.scrollHeight <= innerHeight + 1;
    turnsByWheel = fitsWindow && wheelTypes.some((type) => rootTypes.includes(type));
  }
  const pansMap = [...controls.values()].some(({ controlType }) => controlType === "zoom"); // and a map has no last page
  const takesKeys = !pansMap && (rootTypes.includes("keydown") || rootTypes.includes("keyup"));
  return [...(turnsByWheel ? ["wheel"] : []), ...(takesKeys ? ["press"] : [])];
}

/**
 * Reports whether a candidate is a link or a guess that was shown at the last scan, of a group that has proved to do nothing.
 * A long page has thousands, and whether they are still shown does not matter.
 * @param {Candidate} candidate
 */
function isRuledOut({ element, verbs }) {
  const control = verbs.length === 1 ? controlsOn.get(element)?.click : undefined;
  if (control?.lastScan !== scanCount - 1 || control.element !== element || control.group.productive) return false;
  const { controlType, group } = control;
  return controlType === "link" ? group.onlyLinks : controlType === "guess" && group.noEffect >= sampleSize / 2;
}

/** Yields each candidate that is there to be acted on, with a verb. "reveal" is a hover that only a style may want. */
function* shownCandidates() {
  if (!document.body) return;
  /** @type {Set<Element>} */
  const hiding = new native.Set();
  const playerBoxes = playerControlBoxes();
  for (const candidate of currentCandidates()) {
    const { element, verbs, isLink } = candidate;
    if (isLink && !hasPaused && controlsOn.get(element)?.[verbs[0]]?.controlType === "link") continue; // its turn is far off
    const isInPlayer = playerBoxes.some((box) => box.contains(element));
    if (isInPlayer && !(element.matches("button") && saysMore(labelOf(element)))) continue; // but keep a playlist's "Next"
    if (isRuledOut(candidate) || ((candidate.hasNoBox || element.localName === "area" || element.checkVisibility()) && isShown(element))) {
      for (const verb of verbs) yield /** @type {const} */ ([candidate, verb]);
    } else if (!isLink && verbs.some((verb) => verb !== "guess" && verb !== "hover") && !element.matches("input, select")) {
      const holder = nearestAncestors(element, 4).find((outer) => outer.checkVisibility() && isShown(outer));
      if (holder && !isPageRoot(holder)) hiding.add(holder);
    }
  }
  for (const holder of hiding) {
    const candidate = candidates.get(holder);
    if (candidate && !candidate.verbs.includes("hover")) yield /** @type {const} */ ([candidate, "reveal"]);
  }
  /** @type {Candidate} */
  const page = { element: document.body, verbs: pageVerbs(), basis: "", delegates: false, isLink: false, names: {} };
  for (const verb of page.verbs) yield /** @type {const} */ ([page, verb]);
}
