// Gets to the controls that lie under an overlay, or that an earlier action has hidden.

/** @type {WeakMap<Element, number>} How many ways of closing each overlay have failed in a row. */
const dismissals = new WeakMap();

/**
 * Returns the overlay that keeps the mouse from element, if obstacle is part of one.
 * @param {Element} element
 * @param {Element | null | undefined} obstacle
 */
function overlayBefore(element, obstacle) {
  if (obstacle === element) return; // it cannot be brought into view
  const isBlocked = getComputedStyle(element).pointerEvents === "none" || element.closest("[inert]") || document.querySelector(":modal");
  if (obstacle && isPageRoot(obstacle) && !isBlocked) return; // it is only clipped
  const overlay = !obstacle || isPageRoot(obstacle) ? document.documentElement : overlayAround(obstacle);
  return overlay === document.documentElement || !ancestry(element).includes(/** @type {Element} */ (overlay)) ? overlay : undefined;
}

/**
 * Returns the next way of closing an overlay: its button, the Escape key, a click beside it.
 * @param {Element} overlay
 * @returns {Action | undefined}
 */
function dismiss(overlay) {
  const corner = { x: 2, y: innerHeight - 2 };
  const ways = [
    () => {
      for (const { element, controlType, lastScan } of [...controls.values()].reverse()) {
        if (controlType !== "close" || lastScan !== scanCount || !overlayAround(element) || sideEffectOf(element)) continue;
        const { point } = aimAt(element);
        if (point) return mouseAction("click", element, point);
      }
    },
    () => ({ verb: "escape", target: describe(overlay), point: corner }),
    () => {
      const backdrop = elementAt(corner);
      if (backdrop && !backdrop.closest(`a, ${controlSelector}`)) return mouseAction("click", backdrop, corner);
    },
  ];
  for (let tried = dismissals.get(overlay) ?? 0; tried < ways.length; tried++) {
    dismissals.set(overlay, tried + 1);
    const action = ways[tried]();
    if (action) return action;
  }
}

const maxReopenings = 2; // by one control, without any of those it should bring back being used

/**
 * Returns a control that may bring back a lost one: what first showed it, or what lies beside the one that hid it.
 * @param {Control} lost
 */
function reopenerOf(lost) {
  const ways = openersOf(lost);
  const { hiddenBy } = lost;
  if (hiddenBy) ways.push([...controls.values()].find(({ group }) => group === hiddenBy.group) ?? hiddenBy, hiddenBy);
  const isUsable = (/** @type {Control} */ way) => way.lastScan === scanCount && way.uses > 0 && !refusedControls.has(way);
  return ways.find((way) => isUsable(way) && !way.isPlainLink && way.controlType !== "zoom" && way.reopenings < maxReopenings);
}

/** @type {Map<string, number>} How often each history entry was gone back to, without a control being used. */
const backCounts = new native.Map();

/**
 * Returns an action back to the view in which a control was seen, if the page has routed to another.
 * @param {{ entry: string | undefined }} lost
 */
function goBackFor({ entry }) {
  const view = navigation.entries().find(({ key }) => key === entry);
  const isHere = view?.url?.replace(/#$/, "") === location.href.replace(/#$/, "");
  if (!entry || !view?.sameDocument || isHere || (backCounts.get(entry) ?? 0) >= maxReopenings) return;
  backCounts.set(entry, (backCounts.get(entry) ?? 0) + 1);
  return scriptedAction("back", view.url ?? "", () => history.go(view.index - (navigation.currentEntry?.index ?? 0)));
}
