// Accepts a consent notice. Accepting, not refusing, is what lets embedded content load.

/** @type {WeakSet<Element>} */
const noticesAccepted = new WeakSet();
const buttonSelector = "button, [role=button], input[type=button], input[type=submit], a, [onclick]";

/**
 * Returns the notice that button is part of, if any.
 * @param {Element} button
 */
function noticeAround(button) {
  const named = ancestry(button).findLast((outer) => !isPageRoot(outer) && /cookie|consent|gdpr/i.test(hintsOf(outer)));
  const wholePage = window !== top || document.links.length < 10 ? document.body : undefined;
  const overlay = overlayAround(button);
  return [overlay, named, wholePage].find((notice) => {
    if (!notice || noticesAccepted.has(notice) || notice.querySelector("input[type=password], input[type=email]")) return false;
    if (notice === named && overlay && named.querySelectorAll("a").length < 20) return true; // its markup says so, whatever its language
    const shadowParts = ancestry(button).filter((outer) => outer.parentNode instanceof ShadowRoot);
    const text = [notice, ...shadowParts].map((part) => /** @type {HTMLElement} */ (part).innerText);
    return text[0]?.length < 10_000 && saysConsent(text.join(" ").replace(/([a-z])([A-Z])/g, "$1 $2"));
  });
}

/**
 * Rates a button as the one that accepts: 0 if it is not.
 * @param {Element} button
 */
function acceptRating(button) {
  const label = labelOf(button);
  if (label.length > 45 || saysNotAccept(label) || saysSideEffect(label)) return 0;
  if (saysAccept(label)) return destinationOf(button) ? 2 : 4;
  const hints = hintsOf(button);
  if (/\b(reject|decline|deny|refuse)/i.test(hints)) return 0;
  if (/\b(accept|agree|allow)/i.test(hints)) return 3;
  // In a language that is not listed, the highlighted button usually accepts, or else the first of a modal notice.
  if (/\b(primary|success|confirm)/i.test(hints) && overlayAround(button) && !destinationOf(button)) return 1.5;
  return button.localName === "button" && button.closest("dialog, [role$=dialog], [aria-modal=true]") ? 1 : 0;
}

/**
 * Reports whether element is a button that refuses a notice or leaves a gate, or is part of one.
 * @param {Element} element
 */
function isRefusal(element) {
  const button = ancestry(element).slice(0, 4).find((outer) => outer.matches(buttonSelector)) ?? element;
  const label = labelOf(button);
  if (label.length > 45 || !(saysRefuse(label) || /\b(reject|decline|deny|refuse)/i.test(hintsOf(button)))) return false;
  return ancestry(button).some((outer) => noticesAccepted.has(outer)) || Boolean(noticeAround(button));
}

exposeBehavior("nextConsent", () => {
  const buttons = allElements().filter((element) => element.matches(buttonSelector) || listened.get(element)?.has("click"));
  const innermost = buttons.filter((button) => !isPageRoot(button) && !button.querySelector(buttonSelector));
  const rated = innermost.map((button) => ({ button, rating: acceptRating(button) }));
  for (const { button, rating } of rated.filter(({ rating }) => rating > 0).sort((a, b) => b.rating - a.rating)) {
    const notice = isShown(button) && !isDisabled(button) && noticeAround(button);
    if (!notice || (rating === 2 && notice === document.body)) continue;
    noticesAccepted.add(notice);
    followingLinks = true;
    return mouseAction("click", button, aimAt(button).point);
  }
});
