// Tries each control, and goes on where that brought something: the newest first, before they are put away again.

/** The order among controls that appeared together. Those that replace the view go after all others. */
const mannerOrder = ["zoom", "plain", "toggle", "step", "guess", "switch", "close", "route", "link"];

const stepPatience = 12; // steps that show something else but load nothing, as in a slider that loads ahead
const maxViews = 25; // other pages, opened in place by a router

/** @type {{ control: Control, outcome: Outcome, links: number, height: number, path: string, state?: number, changed?: Element[] } | null} */
let trial = null;
/** @type {Control | null} */
let lastUsed = null;
/** @type {Set<Control>} */
const refusedControls = new native.Set();
/** @type {Element | undefined} */
let overlayInTheWay;
let movesMade = 0;
let viewsOpened = 0;
let surveyedAt = "";
let controlsAtRewalk = 0;
/** @type {WeakMap<Element, number>} Steps in a row that moved an element and brought nothing, by whichever of its arrows. */
const idleSteps = new WeakMap();

/**
 * Returns why an element must not be clicked, if so.
 * @param {Element} element
 * @returns {string | undefined}
 */
function harmOf(element) {
  const { form, type } = /** @type {HTMLInputElement} */ (element);
  if (form && (type === "submit" || type === "image") && form.querySelector("textarea, input:not([type=hidden], [type=submit], [type=image], [type=checkbox], [type=radio])")) {
    return "it would send a form";
  }
  if (asksForChange(element)) return "its markup asks for confirmation, or for a method that changes something";
  if (element.matches("summary, [aria-expanded], [role=tab]")) return; // "How do I delete my account?"
  const label = labelOf(element);
  if (label.split(" ").length <= 5 && saysHarm(label)) return "its label says that it changes something";
  if (/\p{L}/u.test(label)) return;
  if (hintsHarm(hintsOf(element))) return "its markup says that it changes something";
  const outer = parentOf(element); // which an icon's click reaches too
  if (outer && !element.matches(controlSelector) && controlsOn.get(outer)?.click) return harmOf(outer);
}

/** @param {Element} element */
function asksForChange(element) {
  return [...element.attributes].some(
    ({ name, value }) =>
      /^(data-|hx-)(.+-)?confirm$|^(data-)?hx-(put|patch|delete)$/.test(name) || (/^data-(\w+-)?method$/.test(name) && /^(post|put|patch|delete)$/i.test(value)),
  );
}

/**
 * Decides, from what came of a use, whether the control is worth another.
 * @param {NonNullable<typeof trial>} trial
 */
function judge({ control, outcome, links, height, path, state = 0, changed = [] }) {
  const { family, manner, element } = control;
  const foundLinks = outcome.links > 0 || linksGlimpsed > links;
  const yielded = outcome.gains > 0 || foundLinks;
  const isNewState = state !== 0 && !control.states.has(state);
  control.states.add(state);
  control.barren = outcome.gains > 0 ? 0 : control.barren + 1;
  if (manner === "step" && !yielded) control.barren = Math.max(control.barren, ...changed.map((part) => (idleSteps.get(part) ?? 0) + 1));
  if (manner === "step" || yielded) for (const part of changed) idleSteps.set(part, yielded ? 0 : control.barren);
  if (control.uses === 1) {
    const showedControls = [...controls.values()].some(({ opener }) => opener === control);
    family.barren++;
    family.inert = yielded || state !== 0 || showedControls ? 0 : family.inert + 1;
    family.refused = outcome.refusals > 0 && !yielded ? family.refused + 1 : 0;
  }
  if (control.uses === 2 && control.fruitful && !yielded) family.once = true;
  for (const cause of yielded ? [control, ...openersOf(control).slice(0, 2)] : []) {
    cause.family.barren = cause.idleRevivals = 0;
    cause.fruitful = cause.family.fruitful = true;
  }
  if (linkWasPlain) family.onlyLinks = true;
  if (location.pathname !== path) viewsOpened++;
  if (outcome.refusals > 0 && !yielded) refusedControls.add(control);

  const grew = document.documentElement.scrollHeight > height;
  const mayGoOn = control.uses > 1 || saysMore(control.label) || (!family.once && control.seen === surveys && !element.matches("[aria-selected], [type=radio]"));
  let again = manner === "step" ? yielded || isNewState : ["plain", "guess", "switch"].includes(manner) && mayGoOn && (yielded || (isNewState && grew));
  if (control.verb === "select") again = control.uses < choicesOf(element).length;
  again &&= control.barren < (foundLinks ? settings.repeats : stepPatience) && !refusedControls.has(control);
  if (again && control.uses >= settings.repeats) {
    unreported.limits.push(`${describe(control.element)} still gave more after ${settings.repeats} uses (--repeats raises that)`);
    again = false;
  }
  control.done = !again;
}

/**
 * Returns the move that uses a control or, if an overlay is in the way, one that closes that.
 * There is none for a control that is all made of others: a click would be theirs.
 * @param {Control} control
 * @returns {{ move?: Move, used: boolean }}
 */
function approach({ element, verb, manner, uses }) {
  if (verb === "select") return { move: choose(element, uses), used: true };
  const isOwnControl = (/** @type {Element} */ inner) => verb === "click" && controlsOn.get(inner)?.click?.seen === surveys && (manner === "guess" || Boolean(harmOf(inner)));
  const { point, obstacle } = element === document.body ? { point: { x: innerWidth / 2, y: innerHeight / 2 } } : aimAt(element, isOwnControl);
  if (obstacle && obstacle !== element && lineage(obstacle).includes(element)) return { used: false };
  const overlay = point ? undefined : overlayBefore(element, obstacle);
  if (overlayInTheWay && overlay !== overlayInTheWay) dismissals.delete(overlayInTheWay);
  overlayInTheWay = overlay;
  const dismissal = overlay && dismiss(overlay);
  if (dismissal) return { move: dismissal, used: false };
  overlayInTheWay = undefined;

  const move = mouseMove(verb, element, point);
  if (verb === "wheel") move.by = { x: 0, y: manner === "step" ? 400 : -60 };
  return { move: verb === "drag" && point ? { ...move, ...swipeAcross(element, point) } : move, used: true };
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
  const point = lineage(elementAt(far)).includes(element) ? far : reachable;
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
  return Array.from({ length }, (_, i) => String(min + ((max - min) * i) / Math.max(1, length - 1))).map((value) => ({ label: value, value }));
}

/**
 * Makes a choice by script, since a native list opens outside the page.
 * @param {Element} element
 * @param {number} uses
 */
function choose(element, uses) {
  const choices = choicesOf(element);
  const choice = choices[(uses + 1) % choices.length];
  return scriptedMove("select", `option "${choice?.label.slice(0, 80)}"`, () => {
    if (!choice || choice.disabled || saysHarm(choice.label)) return;
    if (choice instanceof HTMLOptionElement) choice.selected = true;
    else Reflect.set(HTMLInputElement.prototype, "value", choice.value, element); // past the setter by which React would ignore it
    for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true }));
  });
}

/** Returns the controls still to be used, in order. */
function agenda() {
  const rank = (/** @type {Control} */ { manner }) => mannerOrder.indexOf(manner);
  const tier = (/** @type {Control} */ control) => Math.max(rank(control), mannerOrder.indexOf("close"));
  const age = (/** @type {Control} */ { manner, born }) => (manner === "link" ? born : -born);
  const waiting = [...controls.values()].filter((control) => !control.done && !isSampledOut(control) && (control.manner !== "link" || viewsOpened < maxViews));
  return waiting.sort((a, b) => tier(a) - tier(b) || age(a) - age(b) || b.uses - a.uses || rank(a) - rank(b) || Number(a.late) - Number(b.late));
}

/**
 * @param {Control} control
 * @returns {Move | undefined}
 */
function use(control) {
  const harm = control.verb.endsWith("click") && harmOf(control.element);
  if (harm) {
    control.done = true;
    control.family.barren++;
    unreported.log.push({ verb: "refuse", target: describe(control.element), result: harm });
    return;
  }
  const { move, used } = approach(control);
  if (!move) control.done = true;
  if (!move || !used) return move;
  control.uses++;
  lastUsed = control;
  if (control.uses === 1) for (const opener of openersOf(control)) opener.reopenings = 0;
  if (control.uses === 1) returns.clear();
  const { scrollHeight } = document.documentElement;
  trial = { control, outcome: { gains: 0, refusals: 0, links: 0 }, links: linksGlimpsed, height: scrollHeight, path: location.pathname };
  return { ...move, ...introduce(control), optional: control.manner === "link" };
}

/**
 * Returns what Go is to know of a control, in order to judge what it sends and stores.
 * @param {Control} control
 */
function introduce(control) {
  const { element, label, manner, verb } = control;
  const showsMore = label.length < 40 && (saysMore(label) || element.matches("[role=tab], summary")) && !element.matches("[type=checkbox], label");
  return {
    reads: manner !== "link" && (showsMore || startsPlayer(element, label)),
    worded: /\p{L}/u.test(label),
    gate: isGate(control),
    control: `${verb} ${shapeOf(element)} ${verb === "select" ? hintsOf(element).trim() : label || hintsOf(element).trim()}`,
  };
}

/**
 * Returns a move that may bring back a control that is gone.
 * @param {Control} lost
 */
function recover(lost) {
  if (lost.manner === "close" || (lost.uses > 0 && lost.barren > 0)) return;
  if ((lost.manner === "guess" || lost.verb !== "click") && !lost.family.fruitful) return;
  const back = goBackFor(lost);
  const reopener = back ? undefined : reopenerOf(lost);
  if (!reopener) return back;
  const { move, used } = approach({ ...reopener, uses: reopener.uses + reopener.reopenings - 1 });
  if (used || !move) {
    reopener.reopenings++;
    lastUsed = reopener;
  }
  return move && { ...move, ...(used && introduce(reopener)), optional: lost.manner === "link" };
}

/** Returns a step through a list whose rows yield, in case it has more of them than it shows. */
function seekRows() {
  const wanting = new native.Set(agenda().flatMap(({ family, uses }) => (uses === 0 ? [family] : [])));
  const grew = controls.size > controlsAtRewalk;
  controlsAtRewalk = controls.size;
  for (const { element, family, seen } of controls.values()) {
    const move = seen === surveys && family.fruitful && family.size >= sampleSize && rewalkMove(element, grew || wanting.has(family));
    if (!move) continue;
    lastUsed = null;
    return move;
  }
}

function surveyIfChanged() {
  const now = `${mutationCount} ${movesMade}`;
  if (surveyedAt !== now) survey(lastUsed, movesMade);
  surveyedAt = now;
}

exposeBehavior("nextExploration", (outcome) => {
  pausePlayers();
  if (trial && outcome.skipped) {
    trial.control.done = true;
    trial = null;
  }
  if (trial && clickMissed && trial.state === undefined && trial.control.verb === "click" && !trial.control.missed) {
    trial.control.missed = true; // it moved or was drawn anew, and gets another try
    trial.control.uses--;
    trial = null;
  }
  if (trial) {
    for (const name of /** @type {const} */ (["gains", "refusals", "links"])) trial.outcome[name] += outcome[name];
    if (trial.state === undefined) {
      trial.state = stateOfTouched();
      trial.changed = [...touched].filter((element) => !isPageRoot(element));
      trial.control.fruitful ||= outcome.gains > 0;
      surveyIfChanged();
      rescroll(touched);
    }
  }
  const scrolling = scrollMove();
  if (scrolling) return scrolling;
  if (trial) judge(trial);
  trial = null;
  surveyIfChanged();
  touched.clear();
  linkWasPlain = false;

  // What is gone is looked for before the view is left for another.
  const waiting = agenda();
  for (const leaving of [false, true]) {
    const due = waiting.filter(({ manner }) => (manner === "route" || manner === "link") === leaving);
    for (const present of [true, false]) {
      for (const control of due) {
        const move = (control.seen === surveys) === present && (present ? use(control) : recover(control));
        if (!move) continue;
        movesMade++;
        return move;
      }
    }
    const seeking = leaving ? undefined : seekRows();
    if (seeking) return seeking;
  }
  logSamples();
});
