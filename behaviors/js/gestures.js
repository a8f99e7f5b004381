// Turns the use of a control into an action of the mouse, or of a script.

/** @type {Element | undefined} */
let overlayInTheWay;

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
