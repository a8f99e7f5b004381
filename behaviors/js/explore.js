// Tries each control, and repeats those that load something new. The newest go first, before they are hidden again.

/** The order among controls that appeared together. Those that replace the view go after all others. */
const controlTypeOrder = ["zoom", "plain", "toggle", "step", "guess", "switch", "close", "route", "link"];

const maxEmptySteps = 12; // steps that show something else but load nothing, as in a slider that loads ahead
const maxViews = 25; // other pages, opened in place by a router

/**
 * @typedef {object} Trial one use of a control, with the page's state before it
 * @property {Control} control
 * @property {Outcome} outcome
 * @property {number} links
 * @property {number} height
 * @property {string} path
 * @property {number} [state] a hash of what it changed
 * @property {Element[]} [changed]
 */

/** @type {Trial | null} */
let trial = null;
/** @type {Control | null} */
let lastUsed = null;
/** @type {Set<Control>} */
const refusedControls = new native.Set();
/** @type {Element | undefined} */
let overlayInTheWay;
let actionCount = 0;
let viewsOpened = 0;
let scannedAt = "";
let controlsAtRescan = 0;
/** @type {WeakMap<Element, number>} Steps in a row that moved an element and loaded nothing new, by whichever of its arrows. */
const idleSteps = new WeakMap();

/**
 * Returns why an element must not be clicked, if so.
 * @param {Element} element
 * @returns {string | undefined}
 */
function sideEffectOf(element) {
  const { form, type } = /** @type {HTMLInputElement} */ (element);
  const enteredFields = "textarea, input:not([type=hidden], [type=submit], [type=image], [type=checkbox], [type=radio])";
  if (form && (type === "submit" || type === "image") && form.querySelector(enteredFields)) return "it would send a form";
  if (asksForChange(element)) return "its markup asks for confirmation, or for a method that changes something";
  if (element.matches("summary, [aria-expanded], [role=tab]")) return; // "How do I delete my account?"
  const label = labelOf(element);
  if (label.split(" ").length <= 5 && saysSideEffect(label)) return "its label says that it changes something";
  if (/\p{L}/u.test(label)) return;
  if (hintsSideEffect(hintsOf(element))) return "its markup says that it changes something";
  const outer = parentOf(element); // which an icon's click reaches too
  if (outer && !element.matches(controlSelector) && controlsOn.get(outer)?.click) return sideEffectOf(outer);
}

/** @param {Element} element */
function asksForChange(element) {
  return [...element.attributes].some(({ name, value }) => {
    if (/^(data-|hx-)(.+-)?confirm$|^(data-)?hx-(put|patch|delete)$/.test(name)) return true;
    return /^data-(\w+-)?method$/.test(name) && /^(post|put|patch|delete)$/i.test(value);
  });
}

/**
 * Decides, from the outcome of a use, whether the control is worth another.
 * @param {Trial} trial
 */
function evaluateTrial({ control, outcome, links, height, path, state = 0, changed = [] }) {
  const { group, controlType, element } = control;
  const foundLinks = outcome.links > 0 || linksSeen > links;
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
    group.emptyUses++;
    group.noEffect = loadedNew || state !== 0 || showedControls ? 0 : group.noEffect + 1;
    group.refused = outcome.blockedRequests > 0 && !loadedNew ? group.refused + 1 : 0;
  }
  if (control.uses === 2 && control.productive && !loadedNew) group.once = true;
  for (const cause of loadedNew ? [control, ...openersOf(control).slice(0, 2)] : []) {
    cause.group.emptyUses = cause.emptyRetries = 0;
    cause.productive = cause.group.productive = true;
  }
  if (linkWasPlain) group.onlyLinks = true;
  if (location.pathname !== path) viewsOpened++;
  if (outcome.blockedRequests > 0 && !loadedNew) refusedControls.add(control);

  const grew = document.documentElement.scrollHeight > height;
  const isRepeatable = !group.once && control.lastScan === scanCount && !element.matches("[aria-selected], [type=radio]");
  const mayGoOn = control.uses > 1 || saysMore(control.label) || isRepeatable;
  let again = false;
  if (controlType === "step") again = loadedNew || isNewState;
  else if (["plain", "guess", "switch"].includes(controlType)) again = mayGoOn && (loadedNew || (isNewState && grew));
  if (control.verb === "select") again = control.uses < choicesOf(element).length;
  again &&= control.emptyUses < (foundLinks ? settings.repeats : maxEmptySteps) && !refusedControls.has(control);
  if (again && control.uses >= settings.repeats) {
    unreported.limits.push(`${describe(control.element)} still gave more after ${settings.repeats} uses (--repeats raises that)`);
    again = false;
  }
  control.done = !again;
}

/**
 * Returns the action that uses a control or, if an overlay is in the way, one that closes that.
 * There is none for a control that is all made of others: a click would be theirs.
 * @param {Control} control
 * @returns {{ action?: Action, used: boolean }}
 */
function planAction({ element, verb, controlType, uses }) {
  if (verb === "select") return { action: choose(element, uses), used: true };
  const isOwnControl = (/** @type {Element} */ inner) =>
    verb === "click" && controlsOn.get(inner)?.click?.lastScan === scanCount && (controlType === "guess" || Boolean(sideEffectOf(inner)));
  /** @type {ReturnType<typeof aimAt>} */
  const center = { point: { x: innerWidth / 2, y: innerHeight / 2 } };
  const { point, obstacle } = element === document.body ? center : aimAt(element, isOwnControl);
  if (obstacle && obstacle !== element && ancestry(obstacle).includes(element)) return { used: false };
  const overlay = point ? undefined : overlayBefore(element, obstacle);
  if (overlayInTheWay && overlay !== overlayInTheWay) dismissals.delete(overlayInTheWay);
  overlayInTheWay = overlay;
  const dismissal = overlay && dismiss(overlay);
  if (dismissal) return { action: dismissal, used: false };
  overlayInTheWay = undefined;

  const action = mouseAction(verb, element, point);
  if (verb === "wheel") action.by = { x: 0, y: controlType === "step" ? 400 : -60 };
  return { action: verb === "drag" && point ? { ...action, ...swipeAcross(element, point) } : action, used: true };
}

/**
 * Returns a drag to the left that begins and ends on element, and covers most of it if it can.
 * @param {Element} element
 * @param {Point} reachable
 */
function swipeAcross(element, reachable) {
  const box = element.getBoundingClientRect();
  const [left, right] = [Math.max(0, box.left), Math.min(innerWidth, box.right)];
  const far = { x: left + (right - left) * 0.75, y: reachable.y };
  const point = ancestry(elementAt(far)).includes(element) ? far : reachable;
  return { point, by: { x: left + (right - left) * 0.1 - point.x, y: 0 } };
}

/**
 * Returns the options of a select, or the stops of a range.
 * @param {Element} element
 * @returns {Array<{ label: string, value: string, disabled?: boolean }>}
 */
function choicesOf(element) {
  if (element instanceof HTMLSelectElement) return [...element.options];
  const range = /** @type {HTMLInputElement} */ (element);
  const [min, max, step] = [Number(range.min), Number(range.max || 100), Number(range.step) || 1];
  const stops = Math.floor((max - min) / step) + 1;
  const length = stops <= settings.repeats ? stops : 11;
  const values = Array.from({ length }, (_, i) => String(min + ((max - min) * i) / Math.max(1, length - 1)));
  return values.map((value) => ({ label: value, value }));
}

/**
 * Makes a choice by script, since a native list opens outside the page.
 * @param {Element} element
 * @param {number} uses
 */
function choose(element, uses) {
  const choices = choicesOf(element);
  const choice = choices[(uses + 1) % choices.length];
  return scriptedAction("select", `option "${choice?.label.slice(0, 80)}"`, () => {
    if (!choice || choice.disabled || saysSideEffect(choice.label)) return;
    if (choice instanceof HTMLOptionElement) choice.selected = true;
    else Reflect.set(HTMLInputElement.prototype, "value", choice.value, element); // past the setter by which React would ignore it
    for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true }));
  });
}

/** Returns the controls still to be used, in order. */
function pendingControls() {
  const rank = (/** @type {Control} */ { controlType }) => controlTypeOrder.indexOf(controlType);
  const tier = (/** @type {Control} */ control) => Math.max(rank(control), controlTypeOrder.indexOf("close"));
  const age = (/** @type {Control} */ { controlType, firstSeen }) => (controlType === "link" ? firstSeen : -firstSeen);
  const isAllowed = (/** @type {Control} */ { controlType }) => controlType !== "link" || viewsOpened < maxViews;
  const waiting = [...controls.values()].filter((control) => !control.done && !isSampledOut(control) && isAllowed(control));
  return waiting.sort(
    (a, b) => tier(a) - tier(b) || age(a) - age(b) || b.uses - a.uses || rank(a) - rank(b) || Number(a.late) - Number(b.late),
  );
}

/**
 * @param {Control} control
 * @returns {Action | undefined}
 */
function useControl(control) {
  const sideEffect = control.verb.endsWith("click") && sideEffectOf(control.element);
  if (sideEffect) {
    control.done = true;
    control.group.emptyUses++;
    unreported.log.push({ verb: "refuse", target: describe(control.element), result: sideEffect });
    return;
  }
  const { action, used } = planAction(control);
  if (!action) control.done = true;
  if (!action || !used) return action;
  control.uses++;
  lastUsed = control;
  if (control.uses === 1) {
    for (const opener of openersOf(control)) opener.reopenings = 0;
    backCounts.clear();
  }
  const { scrollHeight } = document.documentElement;
  const outcome = { newResources: 0, blockedRequests: 0, links: 0 };
  trial = { control, outcome, links: linksSeen, height: scrollHeight, path: location.pathname };
  return { ...action, ...controlInfo(control), optional: control.controlType === "link" };
}

/**
 * Returns what Go is to know of a control, in order to judge what it sends and stores.
 * @param {Control} control
 */
function controlInfo(control) {
  const { element, label, controlType, verb } = control;
  const showsMore =
    label.length < 40 && (saysMore(label) || element.matches("[role=tab], summary")) && !element.matches("[type=checkbox], label");
  return {
    reads: controlType !== "link" && (showsMore || startsPlayer(element, label)),
    hasText: /\p{L}/u.test(label),
    gate: isGate(control),
    control: `${verb} ${signatureOf(element)} ${verb === "select" ? hintsOf(element).trim() : label || hintsOf(element).trim()}`,
  };
}

/**
 * Returns an action that may bring back a control that is gone.
 * @param {Control} lost
 */
function restoreControl(lost) {
  if (lost.controlType === "close" || (lost.uses > 0 && lost.emptyUses > 0)) return;
  if ((lost.controlType === "guess" || lost.verb !== "click") && !lost.group.productive) return;
  const back = goBackFor(lost);
  const reopener = back ? undefined : reopenerOf(lost);
  if (!reopener) return back;
  const { action, used } = planAction({ ...reopener, uses: reopener.uses + reopener.reopenings - 1 });
  if (used || !action) {
    reopener.reopenings++;
    lastUsed = reopener;
  }
  return action && { ...action, ...(used && controlInfo(reopener)), optional: lost.controlType === "link" };
}

/** Returns a step through a list whose rows load something new, in case it has more of them than it shows. */
function findMoreRows() {
  const pendingGroups = new native.Set(pendingControls().flatMap(({ group, uses }) => (uses === 0 ? [group] : [])));
  const grew = controls.size > controlsAtRescan;
  controlsAtRescan = controls.size;
  for (const { element, group, lastScan } of controls.values()) {
    if (lastScan !== scanCount || !group.productive || group.size < sampleSize) continue;
    const action = rescanAction(element, grew || pendingGroups.has(group));
    if (!action) continue;
    lastUsed = null;
    return action;
  }
}

function scanIfChanged() {
  const now = `${mutationCount} ${actionCount}`;
  if (scannedAt !== now) scanControls(lastUsed, actionCount);
  scannedAt = now;
}

exposeBehavior("nextExploration", (outcome) => {
  pausePlayers();
  if (trial && outcome.skipped) {
    trial.control.done = true;
    trial = null;
  }
  if (trial && clickMissed && trial.state === undefined && trial.control.verb === "click" && !trial.control.missed) {
    trial.control.missed = true; // it moved or was rendered again, and gets another try
    trial.control.uses--;
    trial = null;
  }
  if (trial) {
    for (const name of /** @type {const} */ (["newResources", "blockedRequests", "links"])) trial.outcome[name] += outcome[name];
    if (trial.state === undefined) {
      trial.state = hashOfChanges();
      trial.changed = [...changedElements].filter((element) => !isPageRoot(element));
      trial.control.productive ||= outcome.newResources > 0;
      scanIfChanged();
      rescroll(changedElements);
    }
  }
  const scrolling = scrollAction();
  if (scrolling) return scrolling;
  if (trial) evaluateTrial(trial);
  trial = null;
  scanIfChanged();
  changedElements.clear();
  linkWasPlain = false;

  // Look for controls that have disappeared before leaving this view for another.
  const waiting = pendingControls();
  for (const leaving of [false, true]) {
    const due = waiting.filter(({ controlType }) => (controlType === "route" || controlType === "link") === leaving);
    for (const present of [true, false]) {
      for (const control of due) {
        const action = (control.lastScan === scanCount) === present && (present ? useControl(control) : restoreControl(control));
        if (!action) continue;
        actionCount++;
        return action;
      }
    }
    const seeking = leaving ? undefined : findMoreRows();
    if (seeking) return seeking;
  }
  logSamples();
});
