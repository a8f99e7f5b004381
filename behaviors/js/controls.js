// Keeps the list of a document's controls, each of which may outlive its element.

/**
 * @typedef {object} Control one way of acting on one element
 * @property {string} key in controls
 * @property {string} [id] a hash of the key
 * @property {string} [sharedKey] its name on every page of the site
 * @property {Element} element the latest, since a framework may render it again
 * @property {string} verb click, doubleclick, hover, select, wheel, drag or press
 * @property {string} label
 * @property {ControlType} controlType
 * @property {ControlGroup} group
 * @property {Tally} twins of the controls that look just the same
 * @property {number} place within its group
 * @property {number} firstSeen the number of actions before it was first seen
 * @property {number} lastScan the number of the last scan that found it
 * @property {Control | null} opener the control that revealed it
 * @property {Control | null} hiddenBy the control after which it last disappeared
 * @property {string | undefined} entry of the session history, where it was first seen
 * @property {number} uses
 * @property {number} emptyUses uses in a row that loaded nothing new
 * @property {number} reopenings uses in a row that were meant to bring back other controls
 * @property {Set<number>} states that its uses have led to
 * @property {boolean} productive it, or a control that it revealed, has loaded something new
 * @property {number} emptyRetries times in a row that it was used again and loaded nothing new
 * @property {boolean} late it is best used after its neighbours
 * @property {boolean} isLink
 * @property {boolean} [isGuess] only a listener further out may want it, whatever its label makes of it
 * @property {boolean} [isPlainLink] no script took over the click on it
 * @property {boolean} [isGoneFromView] going back to its entry does not bring it back
 * @property {boolean} [isField] it only helps to fill in a form
 * @property {boolean} [loadedKnown] all that its first use loaded, another page of the crawl has loaded too
 * @property {boolean} [missed] a click did not reach it
 * @property {boolean} done
 */

const maxControls = 20_000;
const longList = 100;
const maxWeakControls = 300; // links or guesses in one group, until one of them loads something

/** @type {Map<string, Control>} By signature and label, which stay the same when an element is replaced. */
const controls = new native.Map();
/** @type {WeakMap<Element, Record<string, Control>>} */
const controlsOn = new WeakMap();
let scanCount = 0;

/**
 * Brings the list of controls up to date.
 * @param {Control | null} last the one used last
 * @param {number} actions how many have been made
 */
function scanControls(last, actions) {
  scanCount++;
  const isOwnPage = !isOnOtherPage();
  /** @type {Map<string, number>} */
  const similarCounts = new native.Map();
  /** @type {Map<Element, string>} */
  const texts = new native.Map();
  for (const [candidate, found] of shownCandidates()) {
    const { element } = candidate;
    const verb = { guess: "click", reveal: "hover" }[found] ?? found;
    const { label, signature, identity } = namesOf(candidate, found);
    const similarCount = (similarCounts.get(identity) ?? 0) + 1;
    similarCounts.set(identity, similarCount);

    const own = controlsOn.get(element) ?? {};
    const isKnown = own[verb] && isSameControl(own[verb], label, last);
    const key = isKnown ? own[verb].key : `${identity} ${similarCount} ${nearbyText(element, texts)}`;
    let control = controls.get(key);
    if (!control) {
      if (controls.size >= maxControls || !isOwnPage) continue;
      const group = groupOf(signature, label);
      const twins = twinsOf(identity);
      const isOneOfMany = found === "guess" && group.size >= longList && !group.productive; // whose words are no command
      const controlType = isOneOfMany ? "guess" : controlTypeOf(element, found === "guess" ? found : verb, label);
      if (group.size >= maxWeakControls && !group.productive && (controlType === "guess" || controlType === "link")) {
        leaveOut(candidate, group);
        continue;
      }
      const late = comesLate(element, verb, controlType, label);
      const place = group.size++;
      const initial = { ...unusedState(last, actions), lastScan: 0, productive: false, emptyRetries: 0 };
      control = { ...initial, key, element, verb, label, controlType, late, group, twins, place, isLink: Boolean(destinationOf(element)) };
      // Stepping through slides is not interrupted for the back arrow, or for controls that have never loaded anything.
      const isUnpromising = (controlType === "guess" || verb === "hover") && !group.productive;
      if (last?.controlType === "step" && (late || isUnpromising)) control.firstSeen = last.firstSeen - 1;
      control.isGuess = found === "guess" || (control.isLink && !candidate.hasClickHandler);
      controls.set(key, control);
      nameIfRevealed(control);
    } else if (last && isOwnPage && hasNewContent(control, element, last)) {
      Object.assign(control, unusedState(last, actions), { emptyRetries: control.emptyRetries + 1 });
    }
    control.element = element;
    control.label = label;
    control.lastScan = scanCount;
    own[verb] = control;
    controlsOn.set(element, own);
  }
  for (const control of controls.values()) if (control.lastScan === scanCount - 1) control.hiddenBy = last;
}

/** @param {Control} control */
const isPresent = (control) => control.lastScan === scanCount;

/**
 * @param {Control | null} opener
 * @param {number} firstSeen
 */
function unusedState(opener, firstSeen) {
  const entry = navigation.currentEntry?.key;
  return { firstSeen, opener, hiddenBy: null, entry, uses: 0, emptyUses: 0, reopenings: 0, states: new native.Set(), done: false };
}

/**
 * Reports whether an element that says label is the control that it was. A framework may reuse it for another.
 * @param {Control} control
 * @param {string} label
 * @param {Control | null} last
 */
function isSameControl(control, label, last) {
  if (control.label === label || control.verb !== "click" || control.controlType === "toggle") return true;
  const differsByNumber = /\d/.test(label) && withoutNumbers(label) === withoutNumbers(control.label);
  const isOtherPage = differsByNumber && control.controlType !== "step" && !saysMore(label);
  return control === last && !isOtherPage;
}

/**
 * Reports whether a control that has been used up now stands for other content, as one "Details" does in each tab.
 * @param {Control} control
 * @param {Element} element
 * @param {Control} last
 */
function hasNewContent(control, element, last) {
  const isChoice = last.uses === 1 && last.reopenings === 0 && last.controlType !== "close" && last.verb !== "hover";
  if (!control.productive || control.emptyRetries >= 3 || !isChoice) return false;
  if (last.group === control.group || openersOf(last).includes(control)) return false;
  if (mayLeave(control) || (last.isLink && otherPaths.size > 0)) return false;
  if (isRunningDry() && control.emptyRetries > 0) return false;
  if (control.lastScan < scanCount - 1) return control.opener !== last && control.hiddenBy !== last;
  if (control.element !== element) return true;
  const near = isPageRoot(element) ? null : parentOf(element);
  const showsMore = control.controlType === "step" || saysMore(control.label);
  return showsMore && last.controlType !== "step" && last.productive && [...changedElements].some((changed) => near?.contains(changed));
}

/**
 * Returns the control that revealed this one, the one that revealed that, and so on.
 * @param {Control} control
 */
function openersOf(control) {
  const chain = [];
  for (let opener = control.opener; opener && chain.length < 10; opener = opener.opener) chain.push(opener);
  return chain;
}

/**
 * Tells apart the "Show more" of one tab or card from that of another.
 * @param {Element} element
 * @param {Map<Element, string>} texts those read so far, since a list may hold thousands of controls
 */
function nearbyText(element, texts) {
  const length = element.textContent?.length ?? 0;
  for (const outer of nearestAncestors(element, 3)) {
    const text = texts.get(outer) ?? outer.textContent ?? "";
    texts.set(outer, text);
    if (text.length > length + 3) return text.trimStart().slice(0, 24);
  }
}
