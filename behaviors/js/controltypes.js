// Says what kind of control an element is, which decides its turn and whether it is used again.

/** @typedef {"zoom" | "plain" | "toggle" | "step" | "guess" | "switch" | "close" | "route" | "link"} ControlType */

const toggleSelector = `summary, [aria-expanded], [aria-haspopup], [aria-pressed],
  input:not([type=radio], [type=button], [type=submit], [type=image])`;

/**
 * @param {Element} element
 * @param {string} verb
 * @param {string} label
 * @returns {ControlType}
 */
function controlTypeOf(element, verb, label) {
  if (destinationOf(element)) return label.length < 30 && verb === "click" && saysMore(label) ? "step" : "link";
  if (verb === "select") return "switch";
  if (verb === "wheel" && isMap(element)) return "zoom";
  if (verb === "hover" || element.matches(toggleSelector)) return "toggle";
  if (verb === "wheel" || verb === "drag" || verb === "press") return "step";
  const short = label.length < 30 ? label : "";
  const hints = hintsOf(element);
  const steps = saysStep(short) || /\b(next|prev|arrow)/i.test(hints);
  if (saysClose(short) || (!steps && /\b(close|dismiss|backdrop)\b/i.test(hints))) return "close";
  if (saysZoom(short) || (isMap(element) && typesHandledBy(element).has("wheel"))) return "toggle";
  if (element.matches("[role=tab], [role=option], [role=radio], [aria-selected], [type=radio]") || /\btab\b/i.test(hints)) return "switch";
  if (steps || (!label && element.matches("button, [role=button]"))) return "step";
  if (verb === "guess" || (holdsControls(element) && !hasClickCursor(element))) return "guess";
  if (/#./.test(element.getAttribute("href") ?? "")) return "route";
  return isOneOfRow(element) && !saysMore(short) ? "switch" : "plain";
}

/** @param {Element} element that may stand beside similar ones, as tabs and filters do */
function isOneOfRow(element) {
  const member = element.parentElement?.localName === "li" ? element.parentElement : element;
  return [member.previousElementSibling, member.nextElementSibling].some((beside) => beside?.localName === member.localName);
}

/**
 * Reports whether a control is the tab that is open already, or a second-best way to step.
 * @param {Element} element
 * @param {string} verb
 * @param {ControlType} controlType
 * @param {string} label
 */
function comesLate(element, verb, controlType, label) {
  if (controlType === "step") return verb !== "click" || saysBack(label || hintsOf(element));
  return element.matches("[aria-selected=true], [aria-current]:not([aria-current=false]), [type=radio]:checked");
}

/** @param {Element} element that may listen only on behalf of what is in it */
function holdsControls(element) {
  return !element.matches(`a, ${controlSelector}`) && Boolean(element.querySelector(`a, ${controlSelector}`));
}

/** @param {Element} element that takes the wheel: to zoom, or else to turn pages */
function isMap(element) {
  if (isPageRoot(element)) return false;
  return element.matches("canvas") || Boolean(element.querySelector("canvas")) || /grab|move/.test(getComputedStyle(element).cursor);
}
