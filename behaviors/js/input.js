// How a behavior hands an action to Go, and what keeps the mouse from doing more than that move.

/** @typedef {{ x: number, y: number }} Point */

/**
 * @typedef {object} Action
 * @property {string} verb
 * @property {string} target for the log
 * @property {Point} [point] where real input goes; with none, Go calls perform
 * @property {Point} [by] how far a wheel turns or a drag goes
 * @property {string} [text] what is typed
 * @property {boolean} [reads] the control says that it shows more
 * @property {boolean} [hasText] the control has a label in words
 * @property {boolean} [gate] the control accepts a notice, or lets a reader into the site
 * @property {string} [control] its name, the same on every page
 * @property {string} [id] its name in this page's record, by which a replay finds it again
 * @property {string[]} [keys] its name in the site's memory, and the names of the controls that revealed it
 * @property {boolean} [optional] the page is complete without it
 * @property {Action[]} [probes] the clicks that this action is made of
 */

/**
 * @typedef {object} Outcome see outcome in run.go
 * @property {number} newResources
 * @property {number} blockedRequests
 * @property {number} links
 * @property {boolean} [skipped]
 * @property {boolean} [stored]
 * @property {boolean} [novel]
 * @property {boolean} [known]
 * @property {boolean} [repeated]
 */

/**
 * @typedef {object} Reply
 * @property {Action | undefined} action
 * @property {Array<{ verb: string, target: string, result: string }>} log
 * @property {string[]} limits why something was left
 * @property {{ baseURL: string, html: string, text: string }} snapshot
 */

/** @type {Pick<Reply, "log" | "limits">} */
const unreported = { log: [], limits: [] };

/** @type {Element | null} What the mouse is meant for. */
let mouseTarget = null;
/** @type {(() => void) | null} */
let pendingScript = null;
let clickMissed = false; // the last one never reached what it was meant for
let guardingInput = false;
let followingLinks = false; // a consent notice's button may be one
let linkWasPlain = false; // the last click was on a link that no script took over

/**
 * Lets Go call a behavior.
 * @param {string} name
 * @param {(outcome: Outcome) => Action | undefined} nextAction
 */
function exposeBehavior(name, nextAction) {
  expose({
    /** @type {(outcome: Outcome) => Reply} */
    [name]: (outcome) => {
      guardingInput = true;
      followingLinks = false;
      clickMissed = Boolean(mouseTarget && pendingScript);
      mouseTarget = pendingScript = null;
      const action = document.documentElement && innerWidth * innerHeight > 100 ? nextAction(outcome) : undefined;
      if (action && action.verb !== "pause") beginAction();
      const html = unreportedSnapshots.splice(0).join("");
      const snapshot = { baseURL: document.baseURI, html, text: unreportedLines.splice(0).join("\n") };
      return { action, log: unreported.log.splice(0), limits: unreported.limits.splice(0), snapshot };
    },
  });
}

/**
 * Returns an action that the script performs itself.
 * @param {string} verb
 * @param {string} target
 * @param {() => void} work
 * @returns {Action}
 */
function scriptedAction(verb, target, work) {
  pendingScript = work;
  return { verb, target };
}

/**
 * Returns a mouse action at point. With no point, the events are synthetic.
 * @param {string} verb
 * @param {Element} element
 * @param {Point} [point]
 * @returns {Action}
 */
function mouseAction(verb, element, point) {
  mouseTarget = element;
  let types = hoverTypes;
  if (verb === "click") types = [...hoverTypes, ...clickSequence];
  if (verb === "doubleclick") types = ["dblclick"];
  return { ...scriptedAction(verb, describe(element), () => dispatchMouseEvents(element, types)), point };
}

const clickSequence = ["pointerdown", "mousedown", "pointerup", "mouseup", "click"];

/**
 * @param {Element} element
 * @param {string[]} types
 */
function dispatchMouseEvents(element, types) {
  const { left, top, width, height } = element.getBoundingClientRect();
  const pointer = { clientX: left + width / 2, clientY: top + height / 2, isPrimary: true, pointerType: "mouse" };
  for (const type of types) {
    const bubbles = !type.endsWith("enter");
    element.dispatchEvent(new PointerEvent(type, { ...pointer, bubbles, cancelable: true, composed: true, view: window }));
  }
}

expose({
  perform() {
    const work = pendingScript;
    pendingScript = null;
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
      const chain = ancestry(mouseTarget);
      const target = /** @type {Element} */ (event.composedPath()[0]);
      const isMeant = mouseTarget && (event.composedPath().includes(mouseTarget) || chain.includes(target));
      if (isMeant) pendingScript = null;
      else if (!mouseTarget || pendingScript) {
        event.stopImmediatePropagation();
        event.preventDefault();
      }
    },
    true,
  );
}

// A link is for the crawl to follow. This listener is added again for each click, so that it runs after the page's.
const guardClick = () => guardingInput && native.listen.call(window, "click", keepFromLeaving, { once: true });
watchEachDocument(() => native.listen.call(window, "click", guardClick, true));

/** @param {Event} event */
function keepFromLeaving(event) {
  const path = event.composedPath().filter((target) => target instanceof Element);
  const isAnchor = probes.length > 0 && path.some(anchorTargetOf); // only those whose target is shown are probed
  const isLink = isAnchor || path.some((target) => isSelfLink(target) || !/^(blob:|$)/.test(destinationOf(target)));
  if (isLink && !event.defaultPrevented && !followingLinks) {
    linkWasPlain = true;
    event.preventDefault();
  }
}
