// Says what an element would react to, from the page itself: listeners, roles, state, cursor and native controls.

const controlSelector = `button, summary, input:is([type=button], [type=checkbox], [type=radio], [type=submit], [type=image]),
  [aria-expanded], [aria-haspopup], [aria-controls], [aria-pressed], [popovertarget],
  [role=button], [role=tab], [role^=menuitem], [role=option], [role=treeitem], [role=switch], [role=checkbox], [role=radio], [role=link]`;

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
    if (destination.startsWith("http") && handles(clickTypes)) return ["click"]; // which hovers too
    if (destination.startsWith("http") && (routed || delegated)) verbs.push("click");
    return verbs;
  }
  if (handles(wheelTypes)) verbs.push("wheel");
  else if (handles(["pointerdown", "mousedown"]) && overflowsSideways(element)) verbs.push("drag");

  if (element.matches("a[href], area[href]")) {
    const href = element.getAttribute("href") ?? "";
    const followsHash = typesListened.has("hashchange") || typesListened.has("popstate") || window.onhashchange || window.onpopstate;
    const target = anchorTargetOf(element);
    const isPlain = target ? isShown(target) : !typesListened.has("click") && !followsHash;
    if (handles(clickTypes) || /^\s*javascript:/i.test(href) || !isPlain) verbs.push("click");
    else if (delegated) verbs.push("guess");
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
 * Returns the part of the page that a link such as "#notes" names.
 * @param {Element} link
 */
function anchorTargetOf(link) {
  const [, id] = link.getAttribute("href")?.split("#") ?? [];
  return id && !destinationOf(link) ? document.getElementById(id) : null;
}

/**
 * Reports whether element is the kind of thing that a listener on its container is there for.
 * @param {Element} element
 */
function isItem(element) {
  const clickable = "a, button, label, summary, [role=button], [role=tab], [role=option], [role^=menuitem]";
  if ([element, ...nearestAncestors(element, 4)].some((outer) => outer.matches(clickable))) return false;
  if (element.matches("li, img, tr") || element.childElementCount === 0) return true;
  return element.getAttributeNames().some((name) => /^data-(?!v-)/.test(name));
}

/** @param {Element} element */
function overflowsSideways(element) {
  return element.scrollWidth > element.clientWidth * 1.5 && element.clientWidth > 100;
}

/** @param {Element} element */
function hasClickCursor(element) {
  if (!typesListened.has("click")) return false;
  const { cursor } = getComputedStyle(element);
  const parent = parentOf(element);
  return /pointer|zoom-in/.test(cursor) && (!parent || getComputedStyle(parent).cursor !== cursor);
}
