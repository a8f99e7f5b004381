// How a behavior hands a move to Go, and what keeps the mouse from doing more than that move.

/** @typedef {{ x: number, y: number }} Point */

/**
 * @typedef {object} Move
 * @property {string} verb
 * @property {string} target for the log
 * @property {Point} [point] where real input goes; with none, Go calls perform
 * @property {Point} [by] how far a wheel turns or a drag goes
 * @property {string} [text] what is typed
 * @property {boolean} [reads] the control says that it shows more
 * @property {boolean} [worded] the control has a label in words
 * @property {boolean} [gate] the control answers a notice, or lets a reader into the site
 * @property {string} [control] names it alike on every page
 * @property {boolean} [optional] the page is whole without it
 */

/** @typedef {{ gains: number, refusals: number, links: number, skipped?: boolean }} Outcome */

/**
 * @typedef {object} Turn
 * @property {Move | undefined} move
 * @property {Array<{ verb: string, target: string, result: string }>} log
 * @property {string[]} limits why something was left
 * @property {{ baseURL: string, html: string }} glimpse
 */

/** @type {Pick<Turn, "log" | "limits">} */
const unreported = { log: [], limits: [] };

/** @type {Element | null} What the mouse is meant for. */
let aimed = null;
/** @type {(() => void) | null} */
let unperformed = null;
let clickMissed = false; // the last one never reached what it was meant for
let guardingInput = false;
let followingLinks = false; // a consent notice's button may be one
let linkWasPlain = false; // the last click was on a link that no script took over

/**
 * Lets Go call a behavior.
 * @param {string} name
 * @param {(outcome: Outcome) => Move | undefined} nextMove
 */
function exposeBehavior(name, nextMove) {
  expose({
    /** @type {(outcome: Outcome) => Turn} */
    [name]: (outcome) => {
      guardingInput = true;
      followingLinks = false;
      clickMissed = Boolean(aimed && unperformed);
      aimed = unperformed = null;
      const move = document.documentElement && innerWidth * innerHeight > 100 ? nextMove(outcome) : undefined;
      if (move) beginAction();
      const glimpse = { baseURL: document.baseURI, html: unreportedGlimpses.splice(0).join("") };
      return { move, log: unreported.log.splice(0), limits: unreported.limits.splice(0), glimpse };
    },
  });
}

/**
 * Returns a move that the script makes itself.
 * @param {string} verb
 * @param {string} target
 * @param {() => void} work
 * @returns {Move}
 */
function scriptedMove(verb, target, work) {
  unperformed = work;
  return { verb, target };
}

/**
 * Returns a move of the mouse to point. With no point, the events are made up.
 * @param {string} verb
 * @param {Element} element
 * @param {Point} [point]
 * @returns {Move}
 */
function mouseMove(verb, element, point) {
  aimed = element;
  const types = verb === "click" ? [...hoverTypes, "pointerdown", "mousedown", "pointerup", "mouseup", "click"] : verb === "doubleclick" ? ["dblclick"] : hoverTypes;
  const move = scriptedMove(verb, describe(element), () => {
    for (const type of types) {
      const init = { bubbles: !type.endsWith("enter"), cancelable: true, composed: true, view: window, isPrimary: true, pointerType: "mouse" };
      element.dispatchEvent(new PointerEvent(type, init));
    }
  });
  return { ...move, point };
}

expose({
  perform() {
    const work = unperformed;
    unperformed = null;
    work?.();
  },
});

// What slides under the mouse at the last moment may be a button that must not be pressed.
for (const type of clickTypes) {
  native.listen.call(
    window,
    type,
    (event) => {
      if (!guardingInput || !event.isTrusted) return;
      const line = lineage(aimed);
      const target = /** @type {Element} */ (event.composedPath()[0]);
      const isMeant = aimed && (event.composedPath().includes(aimed) || line.includes(target));
      if (isMeant) unperformed = null;
      else if (!aimed || unperformed) {
        event.stopImmediatePropagation();
        event.preventDefault();
      }
    },
    true,
  );
}

// A link is for the crawl to follow. This listener is added anew for each click, so as to come after the page's.
native.listen.call(
  window,
  "click",
  () => guardingInput && native.listen.call(window, "click", keepFromLeaving, { once: true }),
  true,
);

/** @param {Event} event */
function keepFromLeaving(event) {
  const isLink = event.composedPath().some((target) => target instanceof Element && !/^(blob:|$)/.test(destinationOf(target)));
  if (isLink && !event.defaultPrevented && !followingLinks) {
    linkWasPlain = true;
    event.preventDefault();
  }
}
