// Finds what can be acted on, from the page itself: listeners, roles, state, cursor and native controls.

/**
 * @typedef {object} Control one way of acting on one element
 * @property {Element} element the latest, since a framework may render it again
 * @property {string} verb click, doubleclick, hover, select, wheel, drag or press
 * @property {string} label
 * @property {ControlType} controlType
 * @property {ControlGroup} group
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
 * @property {boolean} [missed] a click did not reach it
 * @property {boolean} done
 */

/** @typedef {"zoom" | "plain" | "toggle" | "step" | "guess" | "switch" | "close" | "route" | "link"} ControlType */

const controlSelector = `button, summary, input:is([type=button], [type=checkbox], [type=radio], [type=submit], [type=image]),
  [aria-expanded], [aria-haspopup], [aria-controls], [aria-pressed], [popovertarget],
  [role=button], [role=tab], [role^=menuitem], [role=option], [role=treeitem], [role=switch], [role=checkbox], [role=radio], [role=link]`;
const toggleSelector = `summary, [aria-expanded], [aria-haspopup], [aria-pressed],
  input:not([type=radio], [type=button], [type=submit], [type=image])`;
const maxControls = 20_000;

/** @type {Map<string, Control>} By signature and label, which stay the same when an element is replaced. */
const controls = new native.Map();
/** @type {WeakMap<Element, Record<string, Control>>} */
const controlsOn = new WeakMap();
/** @type {WeakSet<Element>} */
const scannedElements = new WeakSet();
/** @type {Set<Element>} Those that the last scan was the first to see. */
const freshElements = new native.Set();
let scanCount = 0;

/**
 * Returns the verbs that an element would react to. "guess" is a click that only a listener further out may want.
 * @param {Element} element
 * @param {Set<string>} types that it has handlers for
 * @param {boolean} delegated an element around it listens for clicks
 */
function verbsFor(element, types, delegated) {
  const handles = (/** @type {string[]} */ wanted) => wanted.some((type) => types.has(type));
  const verbs = handles(hoverTypes) ? ["hover"] : [];
  if (element.matches("select, input[type=range]")) {
    return handles(["change", "input"]) || typesListened.has("change") || typesListened.has("input") ? ["select"] : [];
  }
  if (element.matches("textarea, option, iframe, video, audio, form")) return verbs;
  if (element.matches("input") && !element.matches(controlSelector)) {
    const opensSomething = handles(["focus", "click"]) || element.matches("[role=combobox]");
    return opensSomething && element.matches(":not([type]), [type=text], [type=search]") ? ["click"] : [];
  }
  const destination = destinationOf(element);
  if (destination) {
    const hasRouter = (typesListened.has("popstate") || window.onpopstate) && typesListened.has("click");
    const routed = hasRouter && destination.startsWith(origin + "/");
    if (destination.startsWith("http") && (handles(clickTypes) || routed || delegated)) verbs.push("click");
    return verbs;
  }
  if (handles(wheelTypes)) verbs.push("wheel");
  else if (handles(["pointerdown", "mousedown"]) && overflowsSideways(element)) verbs.push("drag");

  if (element.matches("a[href], area[href]")) {
    const href = element.getAttribute("href") ?? "";
    const followsHash = typesListened.has("hashchange") || typesListened.has("popstate") || window.onhashchange || window.onpopstate;
    const target = href.length > 1 && document.getElementById(href.slice(href.indexOf("#") + 1));
    const onlyScrolls = target ? isShown(target) : !typesListened.has("click") && !followsHash;
    if (handles(clickTypes) || delegated || /^\s*javascript:/i.test(href) || !onlyScrolls) verbs.push("click");
  } else if (handles(clickTypes) || element.matches(controlSelector) || hasClickCursor(element)) {
    verbs.push("click");
  } else if (handles(["dblclick"])) {
    verbs.push("doubleclick");
  } else if (delegated && isItem(element)) {
    verbs.push("guess");
  }
  return verbs;
}

/**
 * Reports whether element is the kind of thing that a listener on its container is there for.
 * @param {Element} element
 */
function isItem(element) {
  const clickable = "a, button, label, summary, [role=button], [role=tab], [role=option], [role^=menuitem]";
  if (ancestry(element).slice(0, 5).some((outer) => outer.matches(clickable))) return false;
  if (element.matches("li, img, tr") || element.childElementCount === 0) return true;
  return element.getAttributeNames().some((name) => /^data-(?!v-)/.test(name));
}

/** @param {Element} element */
function overflowsSideways(element) {
  return element.scrollWidth > element.clientWidth * 1.5 && element.clientWidth > 100;
}

/** @param {Element} element */
function hasClickCursor(element) {
  const { cursor } = getComputedStyle(element);
  const parent = parentOf(element);
  return /pointer|zoom-in/.test(cursor) && typesListened.has("click") && (!parent || getComputedStyle(parent).cursor !== cursor);
}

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

/** Yields each element that is there to be acted on, with a verb. */
function* actionable() {
  probeDelegates();
  const roots = [window, document, document.documentElement, document.body];
  const rootTypes = roots.flatMap((root) => (root ? [...typesHandledBy(root)] : []));
  const delegatedTypes = delegatedTargets();
  /** @type {Set<Element | null>} */
  const delegating = new native.Set();
  /** @type {Set<Element>} */
  const hiding = new native.Set();
  const playerBoxes = playerControlBoxes();
  freshElements.clear();

  for (const element of document.body ? allElements(document.body) : []) {
    if (!scannedElements.has(element)) freshElements.add(element);
    scannedElements.add(element);
    const types = typesHandledBy(element);
    const delegated = delegating.has(parentOf(element));
    const listensForChildren = types.has("click") && element.childElementCount > 1;
    const isContainer = listensForChildren && !element.matches(`a, ${controlSelector}`) && !hasClickCursor(element);
    if (delegated || isContainer) delegating.add(element);
    for (const type of delegatedTypes.get(element) ?? []) types.add(type);

    const verbs = verbsFor(element, types, delegated);
    if (verbs.length === 0 || isDisabled(element)) continue;
    const isInPlayer = playerBoxes.some((box) => box.contains(element));
    if (isInPlayer && !(element.matches("button") && saysMore(labelOf(element)))) continue; // but keep a playlist's "Next"
    if (isShown(element)) {
      for (const verb of verbs) yield /** @type {const} */ ([element, verb]);
    } else if (!destinationOf(element)) {
      const holder = ancestry(element).slice(1, 5).find(isShown); // whose style may show it under the mouse
      if (holder && !isPageRoot(holder)) hiding.add(holder);
    }
  }
  for (const holder of hiding) yield /** @type {const} */ ([holder, "hover"]);
  if (!document.body) return;
  // A modal layer, too, stops the page from scrolling and takes the wheel, so only the first look counts.
  if (scanCount === 1) {
    const fitsWindow = document.documentElement.scrollHeight <= innerHeight + 1;
    turnsByWheel = fitsWindow && wheelTypes.some((type) => rootTypes.includes(type));
  }
  if (turnsByWheel) yield /** @type {const} */ ([document.body, "wheel"]);
  const pansMap = [...controls.values()].some(({ controlType }) => controlType === "zoom"); // and a map has no last page
  if (!pansMap && (rootTypes.includes("keydown") || rootTypes.includes("keyup"))) yield /** @type {const} */ ([document.body, "press"]);
}
let turnsByWheel = false;

/**
 * Brings the list of controls up to date.
 * @param {Control | null} last the one used last
 * @param {number} actions how many have been made
 */
function scanControls(last, actions) {
  scanCount++;
  /** @type {Map<string, number>} */
  const similarCounts = new native.Map();
  for (const [element, found] of actionable()) {
    const verb = found === "guess" ? "click" : found;
    const label = labelOf(element);
    const signature = found + " " + signatureOf(element);
    const image = (element.querySelector("img") ?? element).getAttribute("src")?.slice(-80);
    const identity = [signature, label, element.getAttribute("href"), label ? "" : image].join();
    similarCounts.set(identity, (similarCounts.get(identity) ?? 0) + 1);

    const own = controlsOn.get(element) ?? {};
    const key = () => `${identity} ${similarCounts.get(identity)} ${nearbyText(element)}`;
    let control = own[verb] && isSameControl(own[verb], label, last) ? own[verb] : controls.get(key());
    if (!control) {
      if (controls.size >= maxControls) continue;
      const group = groupOf(signature, label);
      const controlType = controlTypeOf(element, found, label);
      const late = comesLate(element, verb, controlType, label);
      const place = group.size++;
      const initial = { ...unusedState(last, actions), lastScan: 0, productive: false, emptyRetries: 0 };
      control = { ...initial, element, verb, label, controlType, late, group, place };
      // Stepping through slides is not interrupted for the back arrow, or for controls that have never loaded anything.
      const isUnpromising = (controlType === "guess" || verb === "hover") && !group.productive;
      if (last?.controlType === "step" && (late || isUnpromising)) control.firstSeen = last.firstSeen - 1;
      controls.set(key(), control);
    } else if (last && hasNewContent(control, element, last)) {
      Object.assign(control, unusedState(last, actions), { emptyRetries: control.emptyRetries + 1 });
    }
    Object.assign(control, { element, label, lastScan: scanCount });
    controlsOn.set(element, { ...own, [verb]: control });
  }
  for (const control of controls.values()) if (control.lastScan === scanCount - 1) control.hiddenBy = last;
}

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
  if (control.controlType === "link" || control.controlType === "route") return false;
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
 */
function nearbyText(element) {
  const length = element.textContent?.length ?? 0;
  const holder = ancestry(element).slice(1, 4).find((outer) => (outer.textContent?.length ?? 0) > length + 3);
  return holder?.textContent?.trimStart().slice(0, 24);
}
