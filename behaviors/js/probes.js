// Tries many unlikely controls in one action, by synthetic clicks, and stops at the first to which the page reacts.
// Most elements under a listening container do nothing, and most links are plain: neither is worth a wait of its own.

const maxProbes = 100; // in one action

/** @type {Control[]} Those of the present action. */
let probes = [];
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
  const mayDoNothing = (controlType === "guess" || controlType === "link") && verb === "click";
  return mayDoNothing && uses === 0 && !group.reacted && !group.productive && isPresent(control);
}

/**
 * Returns the action that probes a sample of these controls, if the first is one to probe.
 * They share one write policy, so all of them have a label in words, or none has.
 * @param {Control[]} due
 * @returns {Action | undefined}
 */
function probeAction(due) {
  if (!isProbed(due[0]) || isCovered()) return; // under an open overlay, a control may rightly do nothing
  /** @type {Map<ControlGroup, number>} */
  const taken = new native.Map();
  /** @type {Action[]} */
  const actions = [];
  probes = [];
  for (const control of due) {
    const { group, controlType, element } = control;
    const isSampled = (taken.get(group) ?? 0) >= (controlType === "link" ? 1 : sampleSize / 2);
    if (isSampled || !isProbed(control) || controlType !== due[0].controlType || hasWords(control) !== hasWords(due[0])) continue;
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
  const target = due[0].controlType === "link" ? "links" : "parts of a container that listens";
  return { verb: "probe", target, hasText: hasWords(due[0]), optional: due[0].controlType === "link", probes: actions };
}

/**
 * Clicks an element, and reports whether the page did anything about it.
 * @param {Element} element
 */
async function reactsToClick(element) {
  // Many a page sets a timer at any click. Its end is still waited for, once for all probes.
  const signs = () => [requestsBegun, messagesSent, changedElements.size, isRunningDry() || timersSet].join();
  const before = signs();
  let wantsFrame = false;
  await inTask(() => {
    const framesBefore = framesWanted;
    const types = typesHandledBy(element);
    dispatchMouseEvents(element, [...hoverTypes.filter((type) => types.has(type)), ...clickSequence]);
    wantsFrame = framesWanted > framesBefore;
  });
  await inTask(() => {}); // a framework may render in a task of its own
  const isTakenOver = Boolean(destinationOf(element)) && !linkWasPlain; // a router may take its time
  wantsFrame &&= !isRunningDry();
  return wantsFrame || isTakenOver || signs() !== before;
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
