// Notes the forms that controls send by POST through a script. The page stays in place, and the crawl sends them.

/** @typedef {{ name: string, value: string, kind: string, changed: boolean }} FormField */

/** @type {object[]} See PostForm in Go's extract package. */
const sentForms = [];
const maxSentForms = 1000;

/** @type {{ control: Element, restore: Array<() => void> } | undefined} The last one used, and how to put its forms back. */
let formTrigger;
/** @type {WeakSet<EventTarget>} The choices that exploring has changed. */
const changedChoices = new WeakSet();

/** @param {HTMLFormElement} form whose own properties may be hidden by fields of the same name */
function fieldsOf(form) {
  return /** @type {HTMLInputElement[]} */ ([...Reflect.get(HTMLFormElement.prototype, "elements", form)]);
}

/** @param {Element | undefined} field */
function fieldKindOf(field) {
  if (!field || field.matches("[type=hidden]")) return "hidden";
  if (field.matches("select")) return "list";
  if (field.matches("[type=radio], [type=checkbox]")) return "check";
  if (field.matches("button, [type=submit], [type=image]")) return "button";
  return field.matches("textarea, [type=password], [type=email], [type=tel], [type=file]") ? "personal" : "text";
}

/**
 * Takes back the choices that exploring has made, but for that of control, as a reader would have made none of them.
 * @param {HTMLInputElement[]} fields
 * @param {Element} control
 */
function resetChoices(fields, control) {
  const others = fields.filter((field) => field.name !== control.getAttribute("name"));
  const changedNames = others.filter((field) => changedChoices.has(field)).map(({ name }) => name);
  for (const field of others.filter(({ name }) => changedNames.includes(name))) {
    if (field instanceof HTMLSelectElement) for (const option of field.options) option.selected = option.defaultSelected;
    else field.checked = field.defaultChecked;
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 */
function noteSentForm(form, submitter) {
  const own = (/** @type {string} */ name) => Reflect.get(HTMLFormElement.prototype, name, form);
  if (!formTrigger || own("method") !== "post" || sentForms.length >= maxSentForms) return;
  const { control, restore } = formTrigger;
  const elements = fieldsOf(form);
  resetChoices(elements, control);
  const fields = [...new FormData(form, submitter)].map(([name, value]) => {
    const kind = fieldKindOf(elements.find((element) => element.name === name));
    return { name, value: typeof value === "string" ? value : "", kind, changed: name === control.getAttribute("name") };
  });
  const isChoice = control.matches("select, [type=radio], [type=checkbox]");
  const row = isChoice ? "" : (control.closest("tr, li")?.textContent ?? "").replace(/\s+/g, " ").trim();
  sentForms.push({
    action: own("action"),
    encoding: own("acceptCharset") || document.characterSet,
    fields,
    label: isChoice ? "" : labelOf(control),
    row: row.length < 500 ? row : "",
    markup: ["id", "name", "class"].map((name) => form.getAttribute(name) ?? "").join(" "),
    scripted: true,
  });
  formTrigger = undefined;
  formsToRestore = restore;
}

/** @type {Array<() => void>} What a script has put in a form must not go along with the next control. */
let formsToRestore = [];

/** @param {Event} event */
function noteFormTrigger(event) {
  const [target] = event.composedPath();
  if (!guardingInput || followingLinks || !(target instanceof Element)) return;
  if (event.type === "change") changedChoices.add(target);
  const isPassedOn = !event.isTrusted && event.type === "click" && formTrigger?.control === mouseTarget && target !== mouseTarget;
  if (isPassedOn) return; // by the page, to a hidden button
  for (const restore of formsToRestore.splice(0)) restore();
  const restore = [...document.querySelectorAll("form, input[type=hidden]")].map((element) => {
    const name = element.localName === "form" ? "action" : "value";
    const value = element.getAttribute(name);
    return () => (value === null ? element.removeAttribute(name) : element.setAttribute(name, value));
  });
  formTrigger = { control: target.closest("a, button, input, select, [onclick]") ?? target, restore };
}

/** @param {Event} event */
function noteSubmitEvent(event) {
  const { submitter, target } = /** @type {SubmitEvent} */ (event);
  const isPlainButton = submitter && submitter === formTrigger?.control && !submitter.onclick; // which the markup tells of
  if (!event.defaultPrevented && !isPlainButton && target instanceof HTMLFormElement) noteSentForm(target, submitter);
}

if (window === top) {
  // Added again for each event, so that it runs after the page's listeners.
  const followSubmit = () => native.listen.call(window, "submit", noteSubmitEvent, { once: true });
  watchEachDocument(() => {
    for (const type of ["click", "change"]) native.listen.call(window, type, noteFormTrigger, true);
    native.listen.call(window, "submit", followSubmit, true);
  });
  intercept(HTMLFormElement.prototype, "submit", (submit, form, args) => {
    noteSentForm(form, null);
    return Reflect.apply(submit, form, args);
  });
}

expose({ sentForms: () => sentForms });
