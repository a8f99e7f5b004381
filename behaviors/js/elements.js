// What an element is, as a reader sees it.

/**
 * Returns the parent in the tree that is drawn.
 * @param {Element} element
 * @returns {Element | null}
 */
function parentOf(element) {
  const parent = element.assignedSlot ?? element.parentNode;
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/**
 * Returns element and its ancestors, innermost first.
 * @param {Element | null} element
 */
function ancestry(element) {
  const chain = [];
  for (; element; element = parentOf(element)) chain.push(element);
  return chain;
}

/**
 * Returns some of element's ancestors, innermost first.
 * @param {Element} element
 * @param {number} count
 */
function nearestAncestors(element, count) {
  const chain = [];
  for (let outer = parentOf(element); outer && chain.length < count; outer = parentOf(outer)) chain.push(outer);
  return chain;
}

/**
 * Returns the children in the tree that is drawn.
 * @param {Element} element
 */
function childrenOf(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length > 0 ? assigned : (shadowRootOf(element) ?? element).childNodes;
}

/**
 * Returns the first child to be shown of a wrapper that has no box of its own.
 * @param {Element} element
 * @returns {Element | undefined}
 */
function boxedChildOf(element) {
  if (getComputedStyle(element).display !== "contents") return;
  const child = [...childrenOf(element)].filter((node) => node instanceof Element).find(isShown);
  return child && (boxedChildOf(child) ?? child);
}

/** @param {Element} element */
function isShown(element) {
  if (element instanceof HTMLAreaElement) return element.isConnected;
  if (!element.checkVisibility({ visibilityProperty: true })) return Boolean(boxedChildOf(element));
  if (element.localName === "button" || element.firstElementChild || element.textContent?.trim()) return true;
  const { width, height } = element.getBoundingClientRect();
  return width * height > 0;
}

/** @param {Element} element */
function isDisabled(element) {
  return element.matches(":disabled, [aria-disabled=true]");
}

/**
 * Returns the start of an element's text, through shadow roots and slots.
 * @param {Element} element
 */
function textOf(element, room = 100) {
  let text = "";
  for (const node of childrenOf(element)) {
    if (node instanceof Text) text += node.data.trim().slice(0, room);
    else if (node instanceof Element && !/^(style|script)$/.test(node.localName)) text += textOf(node, room - text.length);
    if (text.length >= room) break;
    if (text && !text.endsWith(" ")) text += " ";
  }
  return text;
}

/**
 * Returns what a control says, to the eye or to a screen reader.
 * @param {Element} element
 */
function labelOf(element) {
  if (isPageRoot(element)) return "";
  const titleOf = (/** @type {Element | null} */ holder) =>
    ["alt", "aria-label", "title"].map((name) => holder?.getAttribute(name)).find(Boolean);
  const label =
    element.getAttribute("aria-label")?.trim() ||
    (element instanceof HTMLInputElement ? (element.labels?.[0]?.textContent ?? element.value) : textOf(element)).trim() ||
    titleOf(element) ||
    titleOf(element.querySelector("[alt], [aria-label], [title]"));
  return (label ?? "").replace(/[\s\u200b]+/g, " ").trim().slice(0, 80);
}

/**
 * Returns the words that the page's author chose for a control and its icon.
 * @param {Element} element
 */
function hintsOf(element) {
  const icon = element.querySelector("use, img") ?? element;
  const isIcon = icon.matches("use, img") && icon.clientWidth < 65;
  const iconFile = isIcon ? (icon.getAttribute("href") ?? icon.getAttribute("xlink:href") ?? icon.getAttribute("src")) : "";
  const attributes = ["class", "id", "rel", "name", "data-action", "data-icon", "data-testid"];
  return [element, element.firstElementChild]
    .flatMap((holder) => attributes.map((name) => holder?.getAttribute(name) ?? ""))
    .concat(iconFile?.match(/[^/#]{1,40}$/)?.[0] ?? "")
    .join(" ")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[\W_]+/g, " ");
}

/** @param {Element} element */
function describe(element) {
  const label = labelOf(element);
  const name = element.getAttribute("id") ? "#" + element.getAttribute("id") : element.classList[0] ? "." + element.classList[0] : "";
  return element.localName + (label ? ` "${label}"` : name.slice(0, 80));
}

/**
 * Returns the URL that a link leads to, unless the link only triggers a script.
 * @param {Element} element
 */
function destinationOf(element) {
  if (!(element instanceof HTMLAnchorElement || element instanceof HTMLAreaElement)) return "";
  const written = element.getAttribute("href")?.trim() ?? "";
  if (/^(#|javascript:|$)/i.test(written)) return "";
  const isSamePage = element.hash && element.href.split("#")[0] === location.href.split("#")[0];
  return isSamePage ? "" : element.href;
}

/** @param {Element} element that may be a link which, left alone, loads the page again */
const isSelfLink = (element) => element.matches('a[href=""]');

/**
 * Returns the layer that element is part of, if that lies over the page.
 * @param {Element} element
 */
function overlayAround(element) {
  return ancestry(element).findLast(
    (outer) => outer.matches("dialog, [role$=dialog], [aria-modal=true], :popover-open") || getComputedStyle(outer).position === "fixed",
  );
}

/** Returns the overlay that lies over the middle of the page, if any. The fixed frame of an application is none. */
function coveringOverlay() {
  const middle = elementAt({ x: innerWidth / 2, y: innerHeight / 2 });
  const overlay = middle && overlayAround(middle);
  return overlay && (overlay.textContent?.length ?? 0) < (document.body.textContent?.length ?? 0) / 2 ? overlay : undefined;
}

/**
 * Returns the innermost element at a point, through shadow roots.
 * @param {Point} point
 */
function elementAt({ x, y }) {
  let found = document.elementFromPoint(x, y);
  while (found) {
    const inner = shadowRootOf(found)?.elementFromPoint(x, y);
    if (!inner || inner === found || ancestry(found).includes(inner)) break;
    found = inner;
  }
  return found;
}

/**
 * Brings element into view, and returns a point at which the mouse reaches it, or else what is in the way.
 * @param {Element} element
 * @param {(inner: Element) => boolean} avoid tells the parts of element that the mouse must not be on
 * @returns {{ point?: Point, obstacle?: Element | null }}
 */
function aimAt(element, avoid = () => false) {
  const boxed = boxedChildOf(element) ?? element;
  const reaches = (/** @type {Point} */ point) => {
    const chain = ancestry(elementAt(point));
    return chain.includes(element) && !chain.slice(0, chain.indexOf(element)).some(avoid);
  };
  const look = () => {
    const box = [...boxed.getClientRects()].find(({ width, height }) => width * height > 0) ?? boxed.getBoundingClientRect();
    const [left, right] = [Math.max(0, box.left), Math.min(innerWidth, box.right)];
    const [upper, lower] = [Math.max(0, box.top), Math.min(innerHeight, box.bottom)];
    if (left >= right || upper >= lower) return { obstacle: element };
    const points = [0.5, 0.15, 0.85].map((share) => ({ x: left + (right - left) * share, y: upper + (lower - upper) * share }));
    const point = points.find(reaches);
    return point ? { point } : { obstacle: elementAt(points[0]) };
  };
  const inPlace = window === top ? look() : undefined; // a frame cannot tell whether it is in view itself
  if (inPlace?.point) return inPlace;
  // No reader can scroll a box that only clips, and a slider or a map would lose track of its position.
  const clipping = ancestry(parentOf(boxed)).filter((outer) => !isPageRoot(outer) && getComputedStyle(outer).overflow === "hidden");
  const offsets = clipping.map(({ scrollLeft: left, scrollTop: top }) => ({ left, top }));
  boxed.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  for (const [i, outer] of clipping.entries()) outer.scrollTo({ ...offsets[i], behavior: "instant" });
  return look();
}
