// Knows the gates that a reader must pass to enter a site.

/**
 * Reports whether a control accepts a notice, or is on a splash page that only leads into the site.
 * @param {Control} control
 */
function isGate({ element, firstSeen, label }) {
  if (firstSeen > 0 || saysNotAccept(label) || /^no\b/i.test(label)) return false;
  const overlay = overlayAround(element);
  const covering = overlayAround(elementAt({ x: innerWidth / 2, y: innerHeight / 2 }) ?? document.documentElement);
  if (overlay && (overlay === covering || saysAccept(label))) return true;
  const linksIn = [...document.links].filter((link) => link.origin === origin && destinationOf(link)).length;
  if (window !== top || document.body.innerText.length >= 1500) return false;
  return linksIn === 0 || (linksIn < 6 && (saysAccept(label) || saysEnter(label)));
}
