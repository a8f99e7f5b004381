// Judges each use of a control by what it loaded.

const maxEmptySteps = 12; // steps that show something else but load nothing, as in a slider that loads ahead

/**
 * @typedef {object} Trial one use of a control, with the page's state before it
 * @property {Control} control
 * @property {Outcome} outcome
 * @property {number} links
 * @property {number} height
 * @property {string} path
 * @property {number} removedText
 * @property {number} [state] a hash of what it changed
 * @property {Element[]} [changed]
 */

let linkHasLoaded = false; // one with no handler of its own

/** @type {Set<Control>} */
const refusedControls = new native.Set();
/** @type {WeakMap<Element, number>} Steps in a row that moved an element and loaded nothing new, by whichever of its arrows. */
const idleSteps = new WeakMap();

/**
 * Returns the trial of a control that is about to be used.
 * @param {Control} control
 * @returns {Trial}
 */
function newTrial(control) {
  const outcome = { newResources: 0, blockedRequests: 0, links: 0 };
  return { control, outcome, links: linksSeen, height: document.documentElement.scrollHeight, path: location.pathname, removedText };
}

const emptyStepsAllowed = () => (isMinorPage() ? 2 : maxEmptySteps);

/**
 * Decides, from the outcome of a use, whether the control is worth another.
 * @param {Trial} trial
 */
function evaluateTrial({ control, outcome, links, height, path, state = 0, changed = [] }) {
  const { group, controlType, element } = control;
  const showedLinks = (outcome.links > 0 && !control.isLink) || linksSeen > links; // where a link leads is known already
  const extendsList = saysMore(control.label) && !isInViewer(control);
  const foundLinks = showedLinks && (!countsOnlyNovel() || extendsList || outcome.newResources > 0);
  const loadedNew = outcome.newResources > 0 || foundLinks;
  const isNewState = state !== 0 && !control.states.has(state);
  control.states.add(state);
  control.emptyUses = outcome.newResources > 0 ? 0 : control.emptyUses + 1;
  if (controlType === "step" && !loadedNew) {
    control.emptyUses = Math.max(control.emptyUses, ...changed.map((part) => (idleSteps.get(part) ?? 0) + 1));
  }
  if (controlType === "step" || loadedNew) for (const part of changed) idleSteps.set(part, loadedNew ? 0 : control.emptyUses);
  if (control.uses === 1) {
    const showedControls = [...controls.values()].some(({ opener }) => opener === control);
    countEmptyUse(control);
    if (showedControls && control.verb === "hover" && !isRunningDry()) group.kin.emptyUses = 0;
    if (control.controlType === "guess" && state !== 0) emptyReactions = loadedNew || showedControls ? 0 : emptyReactions + 1;
    group.noEffect = loadedNew || state !== 0 || showedControls ? 0 : group.noEffect + 1;
    group.refused = outcome.blockedRequests > 0 && !loadedNew ? group.refused + 1 : 0;
  }
  updateDryness(loadedNew);
  if (control.uses === 2 && control.productive && !loadedNew) group.once = true;
  for (const cause of loadedNew ? [control, ...openersOf(control).slice(0, 2)] : []) {
    countYield(cause);
    cause.emptyRetries = 0;
    cause.productive = cause.group.productive = true;
  }
  if (linkWasPlain) group.onlyLinks = true;
  linkHasLoaded ||= control.isLink && Boolean(control.isGuess) && loadedNew;
  control.isPlainLink = linkWasPlain && !loadedNew;
  if (location.pathname !== path) viewsOpened++;
  if (outcome.blockedRequests > 0 && !loadedNew) refusedControls.add(control);

  const grew = document.documentElement.scrollHeight > height;
  const isRepeatable = !group.once && isPresent(control) && !element.matches("[aria-selected], [type=radio]");
  const mayGoOn = control.uses > 1 || saysMore(control.label) || isRepeatable;
  let again = false;
  if (controlType === "step") again = loadedNew || isNewState;
  else if (["plain", "guess", "switch"].includes(controlType)) again = mayGoOn && (loadedNew || (isNewState && grew));
  if (control.verb === "select") again = control.uses < choicesOf(element).length;
  again &&= !control.isPlainLink && (loadedNew || !outcome.stored);
  again &&= control.emptyUses < (foundLinks ? settings.repeats : emptyStepsAllowed()) && !refusedControls.has(control) && !isOnOtherPage();
  if (again && control.uses >= settings.repeats) {
    unreported.limits.push(`${describe(control.element)} still gave more after ${settings.repeats} uses (--repeats raises that)`);
    again = false;
  }
  control.done = !again;
}
