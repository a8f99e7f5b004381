// Runs a curator's own behaviors. Each is an async function that awaits one action after another.

/**
 * @typedef {object} Step
 * @property {string} place FILE:LINE
 * @property {"click" | "hover" | "type" | "scroll" | "wait" | "repeat"} verb
 * @property {string} selector
 * @property {string} text
 * @property {number} millis
 * @property {number} times 0 for as long as the steps find their elements
 * @property {Step[] | null} steps
 */

/** @typedef {{ place: string, url: string, steps: Step[] | null, file: string, source: string }} Custom */

/** @type {{ action: () => Action, resolve: () => void } | null} */
let requested = null;
/** @type {(() => void) | undefined} */
let onActionRequested;
/** @type {Promise<void> | undefined} */
let customRun;
let customEnded = false;

/**
 * @param {() => Action} action
 * @returns {Promise<boolean>} true, once it is performed and the page has settled
 */
function requestAction(action) {
  return new native.Promise((done) => {
    requested = { action, resolve: () => done(true) };
    onActionRequested?.();
  });
}

/** @param {number} millis of virtual time */
const waitAction = (millis) => scriptedAction("wait", "", () => void setTimeout(() => {}, millis));

/**
 * @param {string | Element} target
 * @param {(element: Element) => Action} action
 */
async function requestActionOn(target, action) {
  const element = typeof target === "string" ? customPageAPI.all(target).find((found) => !isDisabled(found)) : target;
  return element ? requestAction(() => action(element)) : false;
}

/** What a curator's script knows as `page`. An action gives false if its element is not there. */
const customPageAPI = {
  /** @param {string} selector */
  all: (selector) => allElements().filter((element) => element.matches(selector) && isShown(element)),
  /** @param {string | Element} target */
  click: (target) => requestActionOn(target, (element) => mouseAction("click", element, aimAt(element).point)),
  /** @param {string | Element} target */
  hover: (target) => requestActionOn(target, (element) => mouseAction("hover", element, aimAt(element).point)),
  /** @type {(target: string | Element, text: string) => Promise<boolean>} */
  type: (target, text) =>
    requestActionOn(target, (element) => {
      const { point } = aimAt(element);
      if (point) return { ...mouseAction("type", element, point), text: String(text).replace(/\r?\n/g, "\r") };
      return scriptedAction("type", describe(element), () => {
        /** @type {HTMLElement} */ (element).focus();
        document.execCommand("insertText", false, text);
      });
    }),
  /** @param {string | Element} target is brought into view and, if it scrolls itself, scrolled by a screen */
  scroll: (target) =>
    requestActionOn(target, (element) =>
      scriptedAction("scroll", describe(element), () => {
        const pane = isPageRoot(element) ? document.scrollingElement : element;
        if (!isPageRoot(element)) element.scrollIntoView({ block: "nearest", behavior: "instant" });
        pane?.scrollBy({ top: pane.clientHeight * 0.85, behavior: "instant" });
      }),
    ),
  /** @param {number | string} until milliseconds of virtual time, or a selector to wait up to 30 s of it for */
  async wait(until) {
    const isSelector = typeof until === "string";
    const end = pageNow() + (isSelector ? 30_000 : until);
    const found = () => isSelector && customPageAPI.all(until).length > 0;
    while (!found() && pageNow() < end) await requestAction(() => waitAction(Math.min(end - pageNow(), 3000)));
    return !isSelector || found();
  },
};

/**
 * Returns the step whose element was not there, if any.
 * @param {Step[] | null} steps
 * @returns {Promise<Step | undefined>}
 */
async function runSteps(steps) {
  for (const step of steps ?? []) {
    if (step.verb === "repeat") {
      const times = step.times || settings.repeats;
      let round = 0;
      while (round < times && !(await runSteps(step.steps))) round++;
      if (round === times && !step.times) {
        unreported.limits.push(`${step.place}: it still went on after ${times} rounds (--repeats raises that)`);
      }
    } else if (step.verb === "wait") {
      if (!(await customPageAPI.wait(step.selector || step.millis))) return step;
    } else if (!(await customPageAPI[step.verb](step.selector, step.text))) {
      return step;
    }
  }
}

async function runCustom() {
  const due = (settings.custom ?? []).filter(({ url }) => (url ? new RegExp(url).test(location.href) : window === top));
  // All at once, for only during a call from Go does a Content-Security-Policy allow eval.
  const scripts = due.map(({ source }) => source && (0, eval)(source + "\n//# sourceURL=copal-custom"));
  for (const [i, { steps, file }] of due.entries()) {
    try {
      if (scripts[i]) {
        await scripts[i](customPageAPI);
        continue;
      }
      const missed = await runSteps(steps);
      if (missed) unreported.log.push({ verb: "stop", target: missed.selector, result: `${missed.place}: no such element is shown` });
    } catch (error) {
      const line = /copal-custom:(\d+)/.exec(/** @type {Error} */ (error)?.stack ?? "")?.[1];
      unreported.limits.push(`${file}${line ? ":" + line : ""}: ${String(error).slice(0, 200)}`);
    }
  }
}

/** @type {(() => void) | undefined} */
let onActionDone;

exposeBehavior("customReply", () => {
  if (customEnded) return;
  const next = requested;
  requested = null;
  onActionDone = next?.resolve;
  return next ? next.action() : waitAction(1000); // the script awaits something of its own
});

expose({
  /** @param {Outcome} outcome */
  async nextCustom(outcome) {
    customRun ??= runCustom().finally(() => (customEnded = true));
    onActionDone?.();
    const changed = new native.Promise((done) => {
      onActionRequested = () => done(null);
      native.setTimeout(done, 50);
    });
    if (!requested) await native.Promise.race([customRun, changed]);
    return exposed.customReply(outcome);
  },

  /** Returns the first mistake in a pattern or a selector. */
  checkCustom() {
    /** @type {(steps: Step[] | null) => Step[]} */
    const flatten = (steps) => (steps ?? []).flatMap((step) => [step, ...flatten(step.steps)]);
    let message = "";
    try {
      for (const { place, url, steps } of settings.custom ?? []) {
        message = `${place}: ${JSON.stringify(url)} is no regular expression: write .* for any text, and \\ before a plain ? or (`;
        new RegExp(url);
        for (const step of flatten(steps).filter(({ selector }) => selector)) {
          message = `${step.place}: ${JSON.stringify(step.selector)} is no CSS selector`;
          document.querySelector(step.selector);
        }
      }
      return "";
    } catch {
      return message;
    }
  },
});
