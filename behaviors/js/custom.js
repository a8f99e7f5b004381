// Runs a curator's own behaviors. Each is an async function that awaits one move after another.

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

/** @type {{ move: () => Move, made: () => void } | null} */
let wanted = null;
/** @type {(() => void) | undefined} */
let wantedChanged;
/** @type {Promise<void> | undefined} */
let customRun;
let customEnded = false;

/**
 * @param {() => Move} move
 * @returns {Promise<boolean>} true, once it is made and the page has settled
 */
function want(move) {
  return new native.Promise((done) => {
    wanted = { move, made: () => done(true) };
    wantedChanged?.();
  });
}

/** @param {number} millis of page time */
const waitMove = (millis) => scriptedMove("wait", "", () => void setTimeout(() => {}, millis));

/**
 * @param {string | Element} target
 * @param {(element: Element) => Move} move
 */
async function wantOn(target, move) {
  const element = typeof target === "string" ? pageForCurators.all(target).find((found) => !isDisabled(found)) : target;
  return element ? want(() => move(element)) : false;
}

/** What a curator's script knows as `page`. A move gives false if its element is not there. */
const pageForCurators = {
  /** @param {string} selector */
  all: (selector) => allElements().filter((element) => element.matches(selector) && isShown(element)),
  /** @param {string | Element} target */
  click: (target) => wantOn(target, (element) => mouseMove("click", element, aimAt(element).point)),
  /** @param {string | Element} target */
  hover: (target) => wantOn(target, (element) => mouseMove("hover", element, aimAt(element).point)),
  /** @type {(target: string | Element, text: string) => Promise<boolean>} */
  type: (target, text) =>
    wantOn(target, (element) => {
      const { point } = aimAt(element);
      if (point) return { ...mouseMove("type", element, point), text: String(text).replace(/\r?\n/g, "\r") };
      return scriptedMove("type", describe(element), () => {
        /** @type {HTMLElement} */ (element).focus();
        document.execCommand("insertText", false, text);
      });
    }),
  /** @param {string | Element} target is brought into view and, if it scrolls itself, moved on by a screen */
  scroll: (target) =>
    wantOn(target, (element) =>
      scriptedMove("scroll", describe(element), () => {
        const pane = isPageRoot(element) ? document.scrollingElement : element;
        if (!isPageRoot(element)) element.scrollIntoView({ block: "nearest", behavior: "instant" });
        pane?.scrollBy({ top: pane.clientHeight * 0.85, behavior: "instant" });
      }),
    ),
  /** @param {number | string} until milliseconds of page time, or a selector to wait up to 30 s of it for */
  async wait(until) {
    const isSelector = typeof until === "string";
    const end = pageNow() + (isSelector ? 30_000 : until);
    const found = () => isSelector && pageForCurators.all(until).length > 0;
    while (!found() && pageNow() < end) await want(() => waitMove(Math.min(end - pageNow(), 3000)));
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
      if (round === times && !step.times) unreported.limits.push(`${step.place}: it still went on after ${times} rounds (--repeats raises that)`);
    } else if (!(await (step.verb === "wait" ? pageForCurators.wait(step.selector || step.millis) : pageForCurators[step.verb](step.selector, step.text)))) {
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
      const missed = await (scripts[i] ? void (await scripts[i](pageForCurators)) : runSteps(steps));
      if (missed) unreported.log.push({ verb: "stop", target: missed.selector, result: `${missed.place}: no such element is shown` });
    } catch (error) {
      const line = /copal-custom:(\d+)/.exec(/** @type {Error} */ (error)?.stack ?? "")?.[1];
      unreported.limits.push(`${file}${line ? ":" + line : ""}: ${String(error).slice(0, 200)}`);
    }
  }
}

/** @type {(() => void) | undefined} */
let lastWantedMade;

exposeBehavior("customTurn", () => {
  if (customEnded) return;
  const next = wanted;
  [wanted, lastWantedMade] = [null, next?.made];
  return next ? next.move() : waitMove(1000); // the script awaits something of its own
});

expose({
  /** @param {Outcome} outcome */
  async nextCustom(outcome) {
    customRun ??= runCustom().finally(() => (customEnded = true));
    lastWantedMade?.();
    const changed = new native.Promise((done) => {
      wantedChanged = () => done(null);
      native.setTimeout(done, 50);
    });
    if (!wanted) await native.Promise.race([customRun, changed]);
    return exposed.customTurn(outcome);
  },

  /** Returns the first mistake in a pattern or a selector. */
  checkCustom() {
    /** @type {(steps: Step[] | null) => Step[]} */
    const flatten = (steps) => (steps ?? []).flatMap((step) => [step, ...flatten(step.steps)]);
    let mistake = "";
    try {
      for (const { place, url, steps } of settings.custom ?? []) {
        mistake = `${place}: ${JSON.stringify(url)} is no regular expression: write .* for any text, and \\ before a plain ? or (`;
        new RegExp(url);
        for (const step of flatten(steps).filter(({ selector }) => selector)) {
          mistake = `${step.place}: ${JSON.stringify(step.selector)} is no CSS selector`;
          document.querySelector(step.selector);
        }
      }
      return "";
    } catch {
      return mistake;
    }
  },
});
