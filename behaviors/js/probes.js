// Tries many unlikely controls in one action, by synthetic clicks, and stops at the first to which the page reacts.
// Most elements under a listening container do nothing, and most links are plain: neither is worth a wait of its own.

const maxProbes = 100; // in one action

/** @type {Control[]} Those of the present action. */
let probes = [];
/** How many probed controls in a row the page reacted to, with no new resource and no new control. */
let emptyReactions = 0;
const reactsToAnything = () => emptyReactions >= 4;
/** Counts what a page can begin without changing its document. */
let messagesSent = 0;

for (const [owner, name] of /** @type {Array<[any, string]>} */ ([
  [window, "open"], [window, "alert"], [window, "confirm"], [HTMLFormElement.prototype, "submit"], [HTMLMediaElement.prototype, "play"],
  [WebSocket.prototype, "send"], [Worker.prototype, "postMessage"],
])) {
  intercept(owner, name, (send, self, args) => {
    messagesSent++;
    return Reflect.apply(send, self, args);
  });
}
for (const type of ["navigate", "currententrychange"]) native.listen.call(navigation, type, () => messagesSent++);

/**
 * Reports whether a control is tried by a probe. Once one of its group has reacted, the others get the real mouse.
 * @param {Control} control
 */
function isProbed(control) {
  const { controlType, verb, uses, group } = control;
  const mayDoNothing = verb === "click" && (controlType === "guess" || controlType === "link" || (isRunningDry() && onlyScrolls(control)));
  return mayDoNothing && uses === 0 && (!group.reacted || reactsToAnything()) && !group.productive && isPresent(control);
}

/**
 * Returns the action that probes a sample of these controls, if the first is one to probe.
 * They share one write policy, so all of them have a label in words, or none has.
 * @param {Control[]} due
 * @returns {Action | undefined}
 */
function probeAction(due) {
  const overlay = coveringOverlay();
  const isCovered = (/** @type {Control} */ { element }) => overlay && !ancestry(element).includes(overlay);
  if (!isProbed(due[0]) || isCovered(due[0])) return; // under an open overlay, a control may rightly do nothing
  /** @type {Map<ControlGroup, number>} */
  const taken = new native.Map();
  /** @type {Action[]} */
  const actions = [];
  probes = [];
  for (const control of due) {
    const { group, controlType, element } = control;
    const isSampled = (taken.get(group) ?? 0) >= (controlType === "link" ? 1 : sampleSize / 2);
    const isLikeFirst = controlType === due[0].controlType && hasWords(control) === hasWords(due[0]);
    if (isSampled || !isLikeFirst || !isProbed(control) || isCovered(control)) continue;
    if (skipIfShared(control)) {
      taken.set(group, (taken.get(group) ?? 0) + 1);
      continue;
    }
    const info = controlInfo(control);
    if (info.reads || refusalOf(control)) {
      if (control === due[0]) return;
      continue;
    }
    taken.set(group, (taken.get(group) ?? 0) + 1);
    probes.push(control);
    actions.push({ verb: "click", target: describe(element), ...info });
    if (probes.length === maxProbes) break;
  }
  const target = mayLeave(due[0]) ? "links" : "parts of a container that listens";
  return { verb: "probe", target, hasText: hasWords(due[0]), optional: due[0].controlType === "link", probes: actions };
}

/**
 * Clicks an element, and reports whether the page did anything about it.
 * @param {Element} element
 */
async function reactsToClick(element) {
  // Many a page sets a timer or a class at any click. Once that is known, what follows is waited for once, after all probes.
  const strongSigns = () => [requestsBegun, messagesSent, elementsAdded].join();
  const weakSigns = () => [changedElements.size, timersSet].join();
  const before = { strong: strongSigns(), weak: weakSigns() };
  let wantsFrame = false;
  await inTask(() => {
    const framesBefore = framesWanted;
    const types = typesHandledBy(element);
    dispatchMouseEvents(element, [...hoverTypes.filter((type) => types.has(type)), ...clickSequence]);
    wantsFrame = framesWanted > framesBefore;
  });
  await inTask(() => {}); // a framework may render in a task of its own
  const isTakenOver = Boolean(destinationOf(element)) && !linkWasPlain; // a router may take its time
  if (isTakenOver || strongSigns() !== before.strong) return true;
  return !linkWasPlain && !reactsToAnything() && (wantsFrame || weakSigns() !== before.weak);
}

expose({
  /**
   * Performs the probes but for the refused ones, and returns the place of the one that the page reacted to, or -1.
   * @param {boolean[]} refused
   */
  async probe(refused) {
    for (const [place, control] of probes.entries()) {
      control.done = true;
      if (refused[place]) continue;
      changedElements.clear();
      linkWasPlain = false;
      const begun = newTrial(control);
      control.uses++;
      if (await reactsToClick(control.element)) {
        control.group.reacted = true;
        trial = begun;
        lastUsed = control;
        return place;
      }
      countEmptyUse(control);
      control.group.noEffect++;
      control.group.onlyLinks ||= linkWasPlain;
    }
    return -1;
  },
});

/**
 * Takes in what the last probes loaded with no sign of it in the page, as a preloaded image does. Any of them may be the cause.
 * @param {Outcome} outcome
 */
function evaluateProbes({ newResources, links }) {
  for (const control of !trial && newResources + links > 0 ? probes : []) {
    countYield(control);
    control.group.noEffect = 0;
  }
  probes = [];
}
