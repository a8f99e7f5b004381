// Gets to the controls that lie under an overlay, or that an earlier move has put away.

/** @type {WeakMap<Element, number>} How many ways of closing each overlay have failed in a row. */
const dismissals = new WeakMap();

/**
 * Returns the overlay that keeps the mouse from element, if obstacle is part of one.
 * @param {Element} element
 * @param {Element | null | undefined} obstacle
 */
function overlayBefore(element, obstacle) {
  if (obstacle === element) return; // it cannot be brought into view
  const isBarred = getComputedStyle(element).pointerEvents === "none" || element.closest("[inert]") || document.querySelector(":modal");
  if (obstacle && isPageRoot(obstacle) && !isBarred) return; // it is only clipped
  const overlay = !obstacle || isPageRoot(obstacle) ? document.documentElement : overlayAround(obstacle);
  return overlay === document.documentElement || !lineage(element).includes(/** @type {Element} */ (overlay)) ? overlay : undefined;
}

/**
 * Returns the next way of closing an overlay: its button, the Escape key, a click beside it.
 * @param {Element} overlay
 * @returns {Move | undefined}
 */
function dismiss(overlay) {
  const corner = { x: 2, y: innerHeight - 2 };
  const ways = [
    () => {
      for (const { element, manner, seen } of [...controls.values()].reverse()) {
        const point = manner === "close" && seen === surveys && overlayAround(element) && !harmOf(element) && aimAt(element).point;
        if (point) return mouseMove("click", element, point);
      }
    },
    () => ({ verb: "escape", target: describe(overlay), point: corner }),
    () => {
      const backdrop = elementAt(corner);
      if (backdrop && !backdrop.closest(`a, ${controlSelector}`)) return mouseMove("click", backdrop, corner);
    },
  ];
  for (let tried = dismissals.get(overlay) ?? 0; tried < ways.length; tried++) {
    dismissals.set(overlay, tried + 1);
    const move = ways[tried]();
    if (move) return move;
  }
}

const maxReopenings = 2; // by one control, without any of those it should bring back being used

/**
 * Returns a control that may bring back a lost one: what first showed it, or what lies beside the one that hid it.
 * @param {Control} lost
 */
function reopenerOf(lost) {
  const ways = openersOf(lost);
  const { hider } = lost;
  if (hider) ways.push([...controls.values()].find(({ family }) => family === hider.family) ?? hider, hider);
  return ways.find((way) => way.seen === surveys && way.uses > 0 && way.manner !== "zoom" && way.reopenings < maxReopenings && !refusedControls.has(way));
}

/** @type {Map<string, number>} How often each history entry was gone back to, without a control being used. */
const returns = new native.Map();

/**
 * Returns a move back to the view in which a control was seen, if the page has routed to another.
 * @param {Control} lost
 */
function goBackFor({ entry }) {
  const view = navigation.entries().find(({ key }) => key === entry);
  const isHere = view?.url?.replace(/#$/, "") === location.href.replace(/#$/, "");
  if (!entry || !view?.sameDocument || isHere || (returns.get(entry) ?? 0) >= maxReopenings) return;
  returns.set(entry, (returns.get(entry) ?? 0) + 1);
  return scriptedMove("back", view.url ?? "", () => history.go(view.index - (navigation.currentEntry?.index ?? 0)));
}

/**
 * Reports whether a control answers a notice, or is on a page that is little but a way into the site.
 * @param {Control} control
 */
function isGate({ element, born, label }) {
  if (born > 0 || saysNotAccept(label) || /^no\b/i.test(label)) return false;
  const overlay = overlayAround(element);
  const covering = overlayAround(elementAt({ x: innerWidth / 2, y: innerHeight / 2 }) ?? document.documentElement);
  if (overlay && (overlay === covering || saysAccept(label))) return true;
  const linksIn = [...document.links].filter((link) => link.origin === origin && destinationOf(link)).length;
  return window === top && document.body.innerText.length < 1500 && (linksIn === 0 || (linksIn < 6 && (saysAccept(label) || saysEnter(label))));
}
