// Finds what can be acted on, from the page itself: listeners, roles, state, cursor and native controls.

/**
 * @typedef {object} Control one way of acting on one element
 * @property {Element} element the latest, for a framework may draw it anew
 * @property {string} verb click, doubleclick, hover, select, wheel, drag or press
 * @property {string} label
 * @property {Manner} manner
 * @property {Family} family
 * @property {number} place among its family
 * @property {number} born the number of moves made before it was first seen
 * @property {number} seen the number of the last survey that found it
 * @property {Control | null} opener the control that brought it to light
 * @property {Control | null} hider the control after which it was last gone
 * @property {string | undefined} entry of the session history, where it was first seen
 * @property {number} uses
 * @property {number} barren uses in a row that brought nothing
 * @property {number} reopenings uses in a row that were meant to bring back other controls
 * @property {Set<number>} states that its uses have led to
 * @property {boolean} fruitful it, or what it brought to light, has yielded
 * @property {number} idleRevivals times in a row that it was taken up again in vain
 * @property {boolean} late it does better after its neighbours
 * @property {boolean} [missed] a click has gone astray
 * @property {boolean} done
 */

/** @typedef {"zoom" | "plain" | "toggle" | "step" | "guess" | "switch" | "close" | "route" | "link"} Manner */

const controlSelector = `button, summary, input:is([type=button], [type=checkbox], [type=radio], [type=submit], [type=image]),
  [aria-expanded], [aria-haspopup], [aria-controls], [aria-pressed], [popovertarget],
  [role=button], [role=tab], [role^=menuitem], [role=option], [role=treeitem], [role=switch], [role=checkbox], [role=radio], [role=link]`;
const maxControls = 20_000;

/** @type {Map<string, Control>} By what they are and say, which outlasts an element. */
const controls = new native.Map();
/** @type {WeakMap<Element, Record<string, Control>>} */
const controlsOn = new WeakMap();
/** @type {WeakSet<Element>} */
const surveyed = new WeakSet();
/** @type {Set<Element>} Those that the last survey was the first to see. */
const freshElements = new native.Set();
let surveys = 0;

/**
 * Returns the verbs that an element would answer to. "guess" is a click that only a listener further out may want.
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
    const routed = (typesListened.has("popstate") || window.onpopstate) && typesListened.has("click") && destination.startsWith(origin + "/");
    if (destination.startsWith("http") && (handles(clickTypes) || routed || delegated)) verbs.push("click");
    return verbs;
  }
  if (handles(wheelTypes)) verbs.push("wheel");
  else if (handles(["pointerdown", "mousedown"]) && element.scrollWidth > element.clientWidth * 1.5 && element.clientWidth > 100) verbs.push("drag");

  if (element.matches("a[href], area[href]")) {
    const href = element.getAttribute("href") ?? "";
    const followsHash = typesListened.has("hashchange") || typesListened.has("popstate") || window.onhashchange || window.onpopstate;
    const target = href.length > 1 && document.getElementById(href.slice(href.indexOf("#") + 1));
    const onlyScrolls = target ? isShown(target) : !typesListened.has("click") && !followsHash;
    if (handles(clickTypes) || delegated || /^\s*javascript:/i.test(href) || !onlyScrolls) verbs.push("click");
  } else if (handles(clickTypes) || element.matches(controlSelector) || invitesClick(element)) {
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
  if (lineage(element).slice(0, 5).some((outer) => outer.matches("a, button, label, summary, [role=button], [role=tab], [role=option], [role^=menuitem]"))) return false;
  return element.matches("li, img, tr") || element.childElementCount === 0 || element.getAttributeNames().some((name) => /^data-(?!v-)/.test(name));
}

/** @param {Element} element */
function invitesClick(element) {
  const { cursor } = getComputedStyle(element);
  const parent = parentOf(element);
  return /pointer|zoom-in/.test(cursor) && typesListened.has("click") && (!parent || getComputedStyle(parent).cursor !== cursor);
}

/**
 * @param {Element} element
 * @param {string} verb
 * @param {string} label
 * @returns {Manner}
 */
function mannerOf(element, verb, label) {
  if (destinationOf(element)) return label.length < 30 && verb === "click" && saysMore(label) ? "step" : "link";
  if (verb === "select") return "switch";
  if (verb === "wheel" && isMap(element)) return "zoom";
  if (verb === "hover" || element.matches("summary, [aria-expanded], [aria-haspopup], [aria-pressed], input:not([type=radio], [type=button], [type=submit], [type=image])")) return "toggle";
  if (verb === "wheel" || verb === "drag" || verb === "press") return "step";
  const [short, hints] = [label.length < 30 ? label : "", hintsOf(element)];
  const steps = saysStep(short) || /\b(next|prev|arrow)/i.test(hints);
  if (saysClose(short) || (!steps && /\b(close|dismiss|backdrop)\b/i.test(hints))) return "close";
  if (saysZoom(short) || (isMap(element) && typesHandledBy(element).has("wheel"))) return "toggle";
  if (element.matches("[role=tab], [role=option], [role=radio], [aria-selected], [type=radio]") || /\btab\b/i.test(hints)) return "switch";
  if (steps || (!label && element.matches("button, [role=button]"))) return "step";
  if (verb === "guess" || (holdsControls(element) && !invitesClick(element))) return "guess";
  if (/#./.test(element.getAttribute("href") ?? "")) return "route";
  return isOneOfRow(element) && !saysMore(short) ? "switch" : "plain";
}

/** @param {Element} element that may stand beside its like, as tabs and filters do */
function isOneOfRow(element) {
  const member = element.parentElement?.localName === "li" ? element.parentElement : element;
  return [member.previousElementSibling, member.nextElementSibling].some((beside) => beside?.localName === member.localName);
}

/**
 * Reports whether a control is the tab that is open already, or a lesser way to take a step.
 * @param {Element} element
 * @param {string} verb
 * @param {Manner} manner
 * @param {string} label
 */
function comesLate(element, verb, manner, label) {
  if (manner === "step") return verb !== "click" || saysBack(label || hintsOf(element));
  return element.matches("[aria-selected=true], [aria-current]:not([aria-current=false]), [type=radio]:checked");
}

/** @param {Element} element that may listen only on behalf of what is in it */
function holdsControls(element) {
  return !element.matches(`a, ${controlSelector}`) && Boolean(element.querySelector(`a, ${controlSelector}`));
}

/** @param {Element} element that takes the wheel: to zoom, or else to turn pages */
function isMap(element) {
  return !isPageRoot(element) && (element.matches("canvas") || Boolean(element.querySelector("canvas")) || /grab|move/.test(getComputedStyle(element).cursor));
}

/** Yields each element that is there to be acted on, with a verb. */
function* actionable() {
  probeDelegates();
  const rootTypes = [window, document, document.documentElement, document.body].flatMap((root) => (root ? [...typesHandledBy(root)] : []));
  const sought = delegatedTargets();
  /** @type {Set<Element | null>} */
  const delegating = new native.Set();
  /** @type {Set<Element>} */
  const hiding = new native.Set();
  const skins = playerSkins();
  freshElements.clear();

  for (const element of document.body ? allElements(document.body) : []) {
    if (!surveyed.has(element)) freshElements.add(element);
    surveyed.add(element);
    const types = typesHandledBy(element);
    const delegated = delegating.has(parentOf(element));
    const isContainer = types.has("click") && element.childElementCount > 1 && !element.matches(`a, ${controlSelector}`) && !invitesClick(element);
    if (delegated || isContainer) delegating.add(element);
    for (const type of sought.get(element) ?? []) types.add(type);

    const verbs = verbsFor(element, types, delegated);
    if (verbs.length === 0 || isDisabled(element)) continue;
    if (skins.some((skin) => skin.contains(element)) && !(element.matches("button") && saysMore(labelOf(element)))) continue; // a playlist's "Next"
    if (isShown(element)) {
      for (const verb of verbs) yield /** @type {const} */ ([element, verb]);
    } else if (!destinationOf(element)) {
      const holder = lineage(element).slice(1, 5).find(isShown); // whose style may show it under the mouse
      if (holder && !isPageRoot(holder)) hiding.add(holder);
    }
  }
  for (const holder of hiding) yield /** @type {const} */ ([holder, "hover"]);
  if (!document.body) return;
  // A modal layer, too, stops the page from scrolling and takes the wheel, so only the first look counts.
  if (surveys === 1) turnsByWheel = document.documentElement.scrollHeight <= innerHeight + 1 && wheelTypes.some((type) => rootTypes.includes(type));
  if (turnsByWheel) yield /** @type {const} */ ([document.body, "wheel"]);
  const pansMap = [...controls.values()].some(({ manner }) => manner === "zoom"); // and a map has no last page
  if (!pansMap && (rootTypes.includes("keydown") || rootTypes.includes("keyup"))) yield /** @type {const} */ ([document.body, "press"]);
}
let turnsByWheel = false;

/**
 * Brings the list of controls up to date.
 * @param {Control | null} last the one used last
 * @param {number} moves how many have been made
 */
function survey(last, moves) {
  surveys++;
  /** @type {Map<string, number>} */
  const alike = new native.Map();
  for (const [element, found] of actionable()) {
    const verb = found === "guess" ? "click" : found;
    const label = labelOf(element);
    const shape = found + " " + shapeOf(element);
    const picture = (element.querySelector("img") ?? element).getAttribute("src")?.slice(-80);
    const likeness = [shape, label, element.getAttribute("href"), label ? "" : picture].join();
    alike.set(likeness, (alike.get(likeness) ?? 0) + 1);

    const own = controlsOn.get(element) ?? {};
    const key = () => `${likeness} ${alike.get(likeness)} ${surroundings(element)}`;
    let control = own[verb] && isStill(own[verb], label, last) ? own[verb] : controls.get(key());
    if (!control) {
      if (controls.size >= maxControls) continue;
      const family = familyOf(shape, label);
      const manner = mannerOf(element, found, label);
      const late = comesLate(element, verb, manner, label);
      control = { ...unused(last, moves), element, verb, label, manner, late, family, place: family.size++, seen: 0, fruitful: false, idleRevivals: 0 };
      // A walk through slides is not to be broken off for the way back, or for what has never yielded.
      if (last?.manner === "step" && (late || ((manner === "guess" || verb === "hover") && !family.fruitful))) control.born = last.born - 1;
      controls.set(key(), control);
    } else if (last && servesAnew(control, element, last)) {
      Object.assign(control, unused(last, moves), { idleRevivals: control.idleRevivals + 1 });
    }
    Object.assign(control, { element, label, seen: surveys });
    controlsOn.set(element, { ...own, [verb]: control });
  }
  for (const control of controls.values()) if (control.seen === surveys - 1) control.hider = last;
}

/**
 * @param {Control | null} opener
 * @param {number} born
 */
function unused(opener, born) {
  const entry = navigation.currentEntry?.key;
  return { born, opener, hider: null, entry, uses: 0, barren: 0, reopenings: 0, states: new native.Set(), done: false };
}

/**
 * Reports whether an element that says label is the control that it was. A framework may reuse it for another.
 * @param {Control} control
 * @param {string} label
 * @param {Control | null} last
 */
function isStill(control, label, last) {
  if (control.label === label || control.verb !== "click" || control.manner === "toggle") return true;
  const isOtherPage = /\d/.test(label) && withoutNumbers(label) === withoutNumbers(control.label) && control.manner !== "step" && !saysMore(label);
  return control === last && !isOtherPage;
}

/**
 * Reports whether a control that has been used up now stands for other content, as one "Details" does in each tab.
 * @param {Control} control
 * @param {Element} element
 * @param {Control} last
 */
function servesAnew(control, element, last) {
  const isChoice = last.uses === 1 && last.reopenings === 0 && last.manner !== "close" && last.verb !== "hover";
  if (!control.fruitful || control.idleRevivals >= 3 || !isChoice || last.family === control.family || openersOf(last).includes(control)) return false;
  if (control.manner === "link" || control.manner === "route") return false;
  if (control.seen < surveys - 1) return control.opener !== last && control.hider !== last;
  if (control.element !== element) return true;
  const near = isPageRoot(element) ? null : parentOf(element);
  return (control.manner === "step" || saysMore(control.label)) && last.manner !== "step" && last.fruitful && [...touched].some((changed) => near?.contains(changed));
}

/**
 * Returns the control that brought this one to light, the one that brought that, and so on.
 * @param {Control} control
 */
function openersOf(control) {
  const line = [];
  for (let opener = control.opener; opener && line.length < 10; opener = opener.opener) line.push(opener);
  return line;
}

/**
 * Tells apart the "Show more" of one tab or card from that of another.
 * @param {Element} element
 */
function surroundings(element) {
  const length = element.textContent?.length ?? 0;
  const holder = lineage(element).slice(1, 4).find((outer) => (outer.textContent?.length ?? 0) > length + 3);
  return holder?.textContent?.trimStart().slice(0, 24);
}
