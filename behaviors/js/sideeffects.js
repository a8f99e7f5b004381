// Says which controls must not be used. The recorder judges their requests too.

/**
 * Returns why a control is not to be used, if it is not.
 * @param {Control} control
 */
function refusalOf({ element, verb }) {
  if (!verb.endsWith("click")) return;
  return isRefusal(element) ? "it would refuse consent, or leave at a gate" : sideEffectOf(element);
}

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
