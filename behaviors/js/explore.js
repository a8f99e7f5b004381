// Tries each control, and repeats those that load something new. The newest go first, before they are hidden again.

/** The order among controls that appeared together. Those that replace the view go after all others. */
const controlTypeOrder = ["zoom", "plain", "toggle", "step", "guess", "switch", "close", "route", "link"];

/** @type {Trial | null} */
let trial = null;
/** @type {Control | null} */
let lastUsed = null;
let actionCount = 0;
let scannedAt = "";
let restyledAt = 0; // the last action that may have shown something without changing the document
let scannedAllAt = 0;
let controlsAtRescan = 0;
let elementsAtAction = 0;
let wentBack = false; // by the last action, to a view that has been seen
let hasPaused = false;

/** @param {Control} control that may put another view in the place of this one */
const mayLeave = ({ controlType, isLink }) => isLink || controlType === "route";

/** @param {Control} control */
const hasWords = ({ label }) => /\p{L}/u.test(label);

/** Returns the controls still to be used, in order. */
function pendingControls() {
  const rank = (/** @type {Control} */ { controlType }) => controlTypeOrder.indexOf(controlType);
  const tier = (/** @type {Control} */ control) => Math.max(rank(control), controlTypeOrder.indexOf("close"));
  const age = (/** @type {Control} */ { controlType, firstSeen }) => (controlType === "link" ? firstSeen : -firstSeen);
  const isAllowed = (/** @type {Control} */ { controlType }) => controlType !== "link" || viewsOpened < maxViews;
  const waiting = [...controls.values()].filter((control) => !control.done && !isSampledOut(control) && isAllowed(control));
  return waiting.sort(
    (a, b) => tier(a) - tier(b) || age(a) - age(b) || b.uses - a.uses || rank(a) - rank(b) || Number(a.late) - Number(b.late),
  );
}

/**
 * @param {Control} control
 * @returns {Action | undefined}
 */
function useControl(control) {
  const refusal = refusalOf(control);
  if (refusal) {
    control.done = true;
    countEmptyUse(control);
    unreported.log.push({ verb: "refuse", target: describe(control.element), result: refusal });
    return;
  }
  const { action, used } = planAction(control);
  if (!action) control.done = true;
  if (!action || !used) return action;
  const info = controlInfo(control);
  control.uses++;
  usesSinceNovel++;
  lastUsed = control;
  if (control.uses === 1) {
    for (const opener of openersOf(control)) opener.reopenings = 0;
    backCounts.clear();
  }
  trial = newTrial(control);
  return { ...action, ...info, optional: control.controlType === "link" };
}

/**
 * Returns what Go is to know of a control, in order to judge what it sends and stores.
 * @param {Control} control
 */
function controlInfo(control) {
  const { element, label, controlType, verb } = control;
  const showsMore =
    label.length < 40 && (saysMore(label) || element.matches("[role=tab], summary")) && !element.matches("[type=checkbox], label");
  return {
    reads: controlType !== "link" && (showsMore || startsPlayer(element, label)),
    hasText: hasWords(control),
    gate: isGate(control),
    control: `${verb} ${signatureOf(element)} ${verb === "select" ? hintsOf(element).trim() : label || hintsOf(element).trim()}`,
    id: idOf(control),
    keys: sharedKeysOf(control),
  };
}

/**
 * Returns an action that may bring back a control that is gone.
 * @param {Control} lost
 */
function restoreControl(lost) {
  if (lost.controlType === "close" || (lost.uses > 0 && lost.emptyUses > 0)) return;
  if ((lost.controlType === "guess" || lost.verb !== "click") && !lost.group.productive) return;
  if (lost.controlType === "link" && lost.isGuess && linksArePlain()) return;
  if (isNotWorthReturning(lost)) return;
  let back = lost.isGoneFromView ? undefined : goBackFor(lost);
  const reopener = back || isOnOtherPage() ? undefined : reopenerOf(lost);
  if (!back && !reopener && lost.uses === 0 && lost.opener) back = goBackFor(lost.opener); // as from a viewer's full screen
  if (lost.opener && (back || reopener)) returnsSinceNovel++;
  if (!reopener) return back;
  const { action, used } = planAction({ ...reopener, uses: reopener.uses + reopener.reopenings - 1 });
  if (used || !action) {
    reopener.reopenings++;
    lastUsed = reopener;
  }
  return action && { ...action, ...(used && controlInfo(reopener)), optional: lost.controlType === "link" };
}

/** Reports whether the links that were tried show that no script takes them over. */
function linksArePlain() {
  const plainGroups = [...controlGroups.values()].filter(({ onlyLinks }) => onlyLinks).length;
  return plainGroups >= sampleSize / 2 && viewsOpened === 0 && !linkHasLoaded;
}

/** Returns a step through a list whose rows load something new, in case it has more of them than it shows. */
function findMoreRows() {
  const pendingGroups = new native.Set(pendingControls().flatMap(({ group, uses }) => (uses === 0 ? [group] : [])));
  const grew = controls.size > controlsAtRescan;
  controlsAtRescan = controls.size;
  for (const control of controls.values()) {
    const { element, group, isLink } = control;
    if (!isPresent(control) || !group.productive || group.size < sampleSize || (isLink && otherPaths.size > 0)) continue;
    const action = rescanAction(element, grew || pendingGroups.has(group));
    if (!action) continue;
    lastUsed = null;
    return action;
  }
}

function scanIfChanged() {
  const isPlainClick = lastUsed?.verb === "click" && !lastUsed.element.matches("input, label, [popovertarget]");
  if (!isPlainClick || !isSlowToScan()) restyledAt = actionCount;
  const now = `${mutationCount} ${restyledAt}`;
  if (scannedAt !== now) scanControls(lastUsed, actionCount);
  scannedAt = now;
}

/** Looks at every element again, unless no action has been made since the last time. It reports whether it did. */
function scanAllOnce() {
  if (scannedAllAt === actionCount || isOnOtherPage() || (isSlowToScan() && !hasLoadedNovel)) return false;
  scannedAllAt = actionCount;
  forgetCandidates();
  scanControls(lastUsed, actionCount);
  return true;
}

/**
 * Takes in the outcome of the last action, and returns a scroll step if what it changed has yet to be seen.
 * @param {Outcome} outcome
 */
function finishTrial(outcome) {
  const didNothing = outcome.skipped || (probes.length > 0 && !trial && outcome.newResources === 0);
  if (didNothing) actionCount--; // so there is no need to look at the page again
  evaluateProbes(outcome);
  actionBroughtContent = outcome.newResources > 0 || (elementsAdded > elementsAtAction && !wentBack);
  if (trial && outcome.skipped) {
    trial.control.done = true;
    trial = null;
  }
  if (trial && clickMissed && trial.state === undefined && trial.control.verb === "click" && !trial.control.missed) {
    trial.control.missed = true; // it moved or was rendered again, and gets another try
    trial.control.uses--;
    trial = null;
  }
  if (trial) {
    for (const name of /** @type {const} */ (["newResources", "blockedRequests", "links"])) trial.outcome[name] += outcome[name];
    trial.outcome.stored ||= outcome.stored;
    if (trial.state === undefined) {
      trial.state = hashOfChanges();
      trial.changed = [...changedElements].filter((element) => !isPageRoot(element));
      trial.control.productive ||= outcome.newResources > 0;
      trial.control.loadedKnown ||= outcome.known && trial.control.uses === 1 && trial.control.controlType !== "step";
      noteOtherPage(trial);
      if (!isOnOtherPage()) noteAddedText();
      scanIfChanged();
      const grew = document.documentElement.scrollHeight > trial.height;
      const mayHoldMore = outcome.newResources > 0 || (trial.control.verb !== "hover" && (grew || !isRunningDry()));
      if (mayHoldMore && !isOnOtherPage() && !showedKnownPicture(trial.control, outcome)) rescroll(changedElements);
    }
  }
  const scrolling = isOnOtherPage() ? undefined : scrollAction();
  if (scrolling) return scrolling;
  if (trial) evaluateTrial(trial);
  trial = null;
  scanIfChanged();
  if (wentBack) noteGoneFromView();
  changedElements.clear();
  linkWasPlain = false;
}

/** Marks the controls that going back to this view has not brought back, and that nothing in it may bring back. */
function noteGoneFromView() {
  for (const control of pendingControls()) {
    if (control.entry === navigation.currentEntry?.key && !isPresent(control) && !reopenerOf(control)) control.isGoneFromView = true;
  }
}

/**
 * Returns the action for the first of these controls that can be used, or else brought back.
 * @param {Control[]} due
 */
function firstAction(due) {
  const present = due.filter(isPresent);
  for (const [place, control] of present.entries()) {
    const action = unlessItThrows(control, () => {
      if (isSampledOut(control) || skipIfShared(control)) return;
      return (isProbed(control) && probeAction(present.slice(place))) || useControl(control);
    });
    if (action) return action;
  }
  for (const control of due) {
    const action = !isPresent(control) && unlessItThrows(control, () => (skipIfShared(control) ? undefined : restoreControl(control)));
    if (action) return action;
  }
}

/**
 * @param {Control} control which is given up if its element throws
 * @param {() => Action | undefined} plan
 */
function unlessItThrows(control, plan) {
  try {
    return plan();
  } catch (error) {
    control.done = true;
    unreported.log.push({ verb: "skip", target: control.label, result: String(error).slice(0, 200) });
  }
}

/** Returns the next action that this view has to offer, and then those that leave it. */
function nextUntried() {
  const action = isOnOtherPage() ? undefined : nextInView();
  if (action) return action;
  const leaving = pendingControls().filter(mayLeave);
  if (leaving.length > 0 && !hasPaused) return pauseForFrames();
  return firstAction(leaving) ?? (otherPaths.size === 0 && scanAllOnce() ? firstAction(pendingControls()) : undefined);
}

/** Returns the action that lets this view's frames have their turn, before a link replaces them. */
function pauseForFrames() {
  hasPaused = true;
  scannedAt = "";
  return { verb: "pause", target: "" };
}

function nextInView() {
  const staying = () => firstAction(pendingControls().filter((control) => !mayLeave(control)));
  return staying() ?? findMoreRows() ?? (!hasPaused && scanAllOnce() ? staying() : undefined);
}

expose({
  /** Reports whether all that is left are links, hovers and guesses, of kinds that have loaded nothing. */
  onlyUnlikelyLeft() {
    const isUnlikelyKind = (/** @type {Control} */ control) => control.isGuess || control.verb === "hover" || onlyScrolls(control);
    return pendingControls().every((control) => isUnlikelyKind(control) && !control.group.productive && !hidesMedia(control.element));
  },
});

exposeBehavior("nextExploration", (outcome) => {
  pausePlayers();
  const scrolling = finishTrial(weighed(outcome));
  if (scrolling) return scrolling;
  const action = nextRecordedAction() ?? (recordedOnly ? undefined : nextUntried()) ?? returnToOwnPage();
  if (!action) {
    logSamples();
    logSharedControls();
  } else if (action.verb !== "pause") {
    actionCount++;
    elementsAtAction = elementsAdded;
    wentBack = action.verb === "back";
  }
  return action;
});
