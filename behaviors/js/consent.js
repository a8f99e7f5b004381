// Accepts a consent notice. Accepting, not refusing, is what lets embedded content load.

const buttonSelector = "button, [role=button], input:is([type=button], [type=submit], [type=image]), a, [onclick]";

/** @type {WeakSet<Element>} The notices and gates that were answered. */
const noticesAnswered = new WeakSet();
/** @type {WeakSet<Element>} What lies around the buttons that answered them. */
const aroundAnswers = new WeakSet();
/** @type {Set<string>} The labels of the buttons that stood beside those, in whatever language. */
const otherAnswers = new native.Set();

/**
 * Returns the text that is shown in element, through shadow roots and slots. It ends soon after room.
 * @param {Element} element
 * @param {number} room
 * @param {string} skipped a selector
 */
function shownTextOf(element, room, skipped) {
  let text = "";
  for (const node of childrenOf(element)) {
    if (node instanceof Text) text += node.data.replace(/\s+/g, " ");
    else if (node instanceof Element && !node.matches(skipped)) {
      if (!node.checkVisibility() && getComputedStyle(node).display !== "contents") continue;
      text = `${text.trimEnd()} ${shownTextOf(node, room - text.length, skipped).trim()} `;
    }
    if (text.length > room) break;
  }
  return text;
}

/**
 * Returns element and all that is drawn in it.
 * @param {Element} element
 * @param {Element[]} found
 */
function drawnElements(element, found = []) {
  found.push(element);
  for (const child of childrenOf(element)) if (child instanceof Element) drawnElements(child, found);
  return found;
}

/**
 * Returns the notice that button is part of, if any: the smallest thing around it that speaks of consent.
 * @param {Element} button
 */
function noticeAround(button) {
  const overlay = overlayAround(button);
  const isAlone = window !== top || document.links.length < 10;
  const room = overlay || isAlone ? 10_000 : 1500;
  const isNamed = (/** @type {Element} */ outer) => !isPageRoot(outer) && /cookie|consent|gdpr/i.test(outer.localName + hintsOf(outer));
  for (const outer of ancestry(button).slice(1)) {
    if (outer.querySelector("input[type=password], input[type=email]") || (isPageRoot(outer) && !isAlone)) return;
    // In the flow of a page, a link to its privacy policy makes no notice.
    const text = shownTextOf(outer, room, overlay || isNamed(outer) ? "script" : "a[href]");
    if (text.length > room) return;
    if (text.trim() === labelOf(button)) continue;
    if (saysConsent(text)) return outer;
    if (overlay && isNamed(outer) && outer.querySelectorAll("a").length < 20) return outer; // its markup says so, whatever its language
    if (outer === overlay && text.length > 100) return ancestry(outer).find(isNamed) && outer;
  }
}

/** @param {Element} button */
function refuses(button) {
  const label = labelOf(button);
  return label.length <= 60 && (saysRefuse(label) || /\b(reject|decline|deny|refuse)/i.test(hintsOf(button)));
}

/**
 * Rates a button as the one that accepts: 0 if it is not.
 * @param {Element} button
 */
function acceptRating(button) {
  const label = labelOf(button);
  if (label.length > 45) return 0;
  let rating = 0;
  if (saysAccept(label)) rating = destinationOf(button) ? 2 : 4;
  else {
    const hints = hintsOf(button);
    if (/\b(reject|decline|deny|refuse)/i.test(hints)) return 0;
    // In a language that is not listed, the highlighted button usually accepts, or else the first of a modal notice.
    if (/\b(accept|agree|allow)/i.test(hints)) rating = 3;
    else if (/\b(primary|success|confirm)/i.test(hints) && overlayAround(button) && !destinationOf(button)) rating = 1.5;
    else if (button.localName === "button" && button.closest("dialog, [role$=dialog], [aria-modal=true]")) rating = 1;
  }
  return rating === 0 || saysNotAccept(label) || saysSideEffect(label) ? 0 : rating;
}

/**
 * Reports whether element is a button that refuses a notice or leaves a gate, or is part of one.
 * @param {Element} element
 */
function isRefusal(element) {
  const button = ancestry(element).slice(0, 4).find((outer) => outer.matches(buttonSelector)) ?? element;
  if (isPageRoot(button) || button.querySelector(buttonSelector)) return false;
  const isOtherAnswer = otherAnswers.size > 0 && otherAnswers.has(labelOf(button));
  if (!isOtherAnswer && !refuses(button)) return false;
  const around = ancestry(button);
  if (around.some((outer) => noticesAnswered.has(outer)) || noticeAround(button)) return true;
  return (isOtherAnswer && Boolean(overlayAround(button))) || around.includes(/** @type {Element} */ (findGate()?.element));
}

/** Returns the layers that lie over the middle and the edges of the window. */
function overlaysInView() {
  const points = [0.5, 0.93, 0.04].flatMap((y) => [0.5, 0.1, 0.9].map((x) => ({ x: innerWidth * x, y: innerHeight * y })));
  const hits = new native.Set(points.flatMap((point) => elementAt(point) ?? []));
  return [...new native.Set([...hits].flatMap((hit) => overlayAround(hit) ?? []))];
}

/**
 * Returns the buttons among elements, without those that only hold others.
 * @param {Element[]} elements
 * @param {(element: Element) => boolean} looksClickable tells those whose listener is further out
 */
function buttonsAmong(elements, looksClickable) {
  const buttons = elements.filter((part) => part.matches(buttonSelector) || listened.get(part)?.has("click") || looksClickable(part));
  return buttons.filter((button) => !isPageRoot(button) && !(shadowRootOf(button) ?? button).querySelector(buttonSelector));
}

/** @param {Element} element */
function startsPointer(element) {
  const isPointer = (/** @type {Element | null} */ part) => part && getComputedStyle(part).cursor === "pointer";
  return Boolean(isPointer(element) && !isPointer(parentOf(element)) && !element.matches("label, input, select"));
}

/**
 * Returns the click that answers a notice or a gate.
 * @param {Element} notice
 * @param {Element} button
 */
function answer(notice, button) {
  noticesAnswered.add(notice);
  const around = ancestry(button);
  for (const outer of around) aroundAnswers.add(outer);
  for (const outer of around.slice(1, around.indexOf(notice) + 1)) {
    const beside = buttonsAmong(drawnElements(outer), () => false).filter((other) => other !== button && !destinationOf(other));
    for (const label of beside.length < 4 ? beside.map(labelOf) : []) if (label && !saysDetails(label)) otherAnswers.add(label);
    if (beside.length > 0) break;
  }
  followingLinks = true;
  return mouseAction("click", button, aimAt(button).point);
}

function acceptNotice() {
  // Asking for every element's cursor would be slow. A layer that holds the whole page is no notice.
  const layers = overlaysInView().filter((overlay) => overlay.getElementsByTagName("*").length < 500);
  const inLayers = new native.Set(layers.flatMap((layer) => drawnElements(layer)));
  const buttons = buttonsAmong(allElements(), (element) => inLayers.has(element) && startsPointer(element));
  const rated = buttons.map((button) => ({ button, rating: acceptRating(button) })).filter(({ rating }) => rating > 0);
  for (const { button, rating } of rated.sort((a, b) => b.rating - a.rating)) {
    const isAnswered = ancestry(button).some((outer) => noticesAnswered.has(outer) && !isPageRoot(outer));
    if (isAnswered || !isShown(button) || isDisabled(button)) continue;
    const notice = noticeAround(button);
    if (!notice || aroundAnswers.has(notice)) continue;
    const isPlainLink = rating === 2 && !overlayAround(button) && !saysAgree(labelOf(button)) && !/cookie|consent/i.test(hintsOf(notice));
    if (!isPlainLink) return answer(notice, button);
  }
}

exposeBehavior("nextConsent", () => passGate() ?? acceptNotice());
