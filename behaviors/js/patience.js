// On a crawl's later pages, gives up sooner on the families of controls that load nothing. A seed is explored in full.

/** How many uses in a row may load nothing that is new to the crawl, before only the likelier controls are tried. */
let patience = Infinity;
let usesSinceNovel = 0;
let returnsSinceNovel = 0; // steps back, and controls used again, in order to reach one that is gone
let repeatsSinceNovel = 0; // actions that loaded just what an action on another page did
let hasLoadedNovel = false;
let isVariantPage = false;

const leastPatience = 3;
const weakPatience = 5; // with hovers, guesses and twins of a control that was tried
const isLaterPage = () => patience !== Infinity;
const isMinorPage = () => patience === leastPatience;
const maxRepeats = 4; // after which the page seems to have another's controls, such as a tree of the site's pages
/** Reports whether only what is new to the crawl counts as a yield, and not all that is new to the page. */
const countsOnlyNovel = () => isMinorPage() || (isLaterPage() && repeatsSinceNovel >= maxRepeats);

/** @param {"seed" | "later" | "minor" | "variant"} standing see Standing in memory.go */
function setStanding(standing) {
  patience = { seed: Infinity, later: 12, minor: leastPatience, variant: leastPatience }[standing];
  isVariantPage = standing === "variant";
}

const longPage = 5000; // elements, from which a scan takes longer than an action
const isSlowToScan = () => isLaterPage() && Boolean(document.getElementsByTagName("*")[longPage]);

const maxEmptyFields = 3; // of the page's forms
const maxEmptyRevealed = 4; // of all that one control has led to

const fieldSelector = `input, textarea, select, label, legend,
  [role=checkbox], [role=radio], [role=combobox], [role=listbox], [role=option]`;

/**
 * Reports whether a control only helps to fill in a form, as a date picker or a menu of choices does.
 * @param {Control} control
 * @returns {boolean}
 */
function isField(control) {
  const { element, opener } = control;
  const holdsField = (/** @type {Element} */ outer) => !outer.getElementsByTagName("*")[smallGroup] && outer.querySelector(fieldSelector);
  const isByField = () => [element, ...nearestAncestors(element, 2)].some((outer) => outer.matches(fieldSelector) || holdsField(outer));
  control.isField ??= Boolean((opener && isField(opener)) || (element.closest("form") && isByField()));
  return control.isField;
}

/**
 * Returns the tallies that a control shares with others that are not like it: a form's fields, or all that one control led to.
 * @param {Control} control
 * @returns {Array<[Tally, number]>} each with its limit
 */
function familiesOf(control) {
  const openers = openersOf(control);
  const productiveAt = openers.findIndex(({ productive }) => productive);
  const root = openers.slice(0, productiveAt < 0 ? undefined : productiveAt).at(-1);
  /** @type {Array<[Tally, number]>} */
  const families = isField(control) ? [[tallyOf("fields"), isMinorPage() ? 1 : maxEmptyFields]] : [];
  return root ? [...families, [tallyOf("after " + root.key), maxEmptyRevealed]] : families;
}

/** @param {Control} control that says in words, or by its role, that there is more behind it */
function saysItHasMore({ element, label, verb, isGuess }) {
  const isCommand = label.length < 40 && /\p{L}/u.test(label) && (saysMore(label) || (saysStep(label) && !saysBack(label)));
  return verb === "click" && !isGuess && (isCommand || element.matches("summary, [role=tab]"));
}

/** @param {Control} control that shows that there is more behind it, while those like it have not proved that wrong */
function isPromising(control) {
  const { element, controlType, group, twins, verb, isGuess } = control;
  const isClick = verb === "click" && !isGuess;
  if (isClick && (element.matches("summary, [role=tab]") || hidesMedia(element))) return true;
  if (group.emptyUses >= (isMinorPage() ? 1 : sampleSize / 2) || twins.emptyUses > 1) return false;
  if (group.productive || controlType === "zoom") return true;
  if (isGuess || verb === "hover" || (isField(control) && verb !== "select")) return false;
  const isSection = element.matches("[aria-expanded][aria-controls]:not([aria-haspopup])");
  const isChoice = verb === "select" && !control.opener;
  return (controlType === "step" && isClick) || isChoice || isSection || isThumbnail(element) || saysItHasMore(control);
}

/** @param {Control} lost one in a dialog that has been closed, and that a later page does not open again and again for it */
function isNotWorthReturning(lost) {
  const maxReturns = isMinorPage() ? 1 : 3;
  const isContent = lost.uses === 0 && (saysItHasMore(lost) || lost.group.productive || hidesMedia(lost.element));
  const isSpent = isInViewer(lost) && lost.twins.emptyUses > 0;
  return isLaterPage() && Boolean(lost.opener) && returnsSinceNovel >= maxReturns && (!isContent || isSpent);
}

/** @param {Control} control that a thumbnail has led to */
const isInViewer = (control) => openersOf(control).some(({ element }) => isThumbnail(element));

/** @param {Control} control of a picture viewer that shows no other picture, such as its share button */
function isDialogExtra(control) {
  const mayShowMore = ["step", "zoom"].includes(control.controlType) || saysItHasMore(control) || isThumbnail(control.element);
  return isInViewer(control) && control.controlType !== "close" && (!mayShowMore || control.twins.emptyUses > 0);
}

/** @param {Control} control on a page that has shown nothing of its own: a button with words may yet load something */
function mayHoldOwnContent(control) {
  const { element, controlType, verb, isGuess } = control;
  const isButton = verb === "click" && !isGuess && hasWords(control) && !isThumbnail(element) && !isField(control);
  return (isButton && ["plain", "switch", "step"].includes(controlType)) || saysItHasMore(control) || hidesMedia(element);
}

/**
 * Reports whether a later page need not be scrolled again after a control's use, since that only showed a known picture.
 * @type {(control: Control, outcome: Outcome) => boolean}
 */
const showedKnownPicture = (control, outcome) => isLaterPage() && !outcome.novel && isInViewer(control);

/** @param {Element} element */
const isThumbnail = (element) => element.matches("img") || (!element.textContent?.trim() && Boolean(element.querySelector("img")));

/**
 * Returns what counts of an action's outcome. A minor page, such as a list of changes, pays only for what no other page has loaded.
 * @param {Outcome} outcome
 */
function weighed(outcome) {
  if (outcome.novel) usesSinceNovel = returnsSinceNovel = repeatsSinceNovel = 0;
  if (outcome.repeated) repeatsSinceNovel++;
  hasLoadedNovel ||= Boolean(outcome.novel);
  const isKnown = isMinorPage() ? !outcome.novel : countsOnlyNovel() && outcome.repeated;
  return isKnown ? { ...outcome, newResources: 0 } : outcome;
}

/**
 * Reports whether a later page of a crawl passes over a control that a seed would try.
 * @param {Control} control
 */
function isPastPatience(control) {
  const { group, twins, controlType, verb } = control;
  if (!isLaterPage()) return false;
  if (isVariantPage && !hasLoadedNovel && !mayHoldOwnContent(control)) return true;
  if (controlType === "link" && isThumbnail(control.element)) return false;
  if (openersOf(control).some(({ loadedKnown }) => loadedKnown)) return controlType !== "close" && !saysItHasMore(control);
  const isMenuBar = verb === "hover" && holdsControls(control.element);
  if (isMinorPage() && (isDialogExtra(control) || isMenuBar)) return !hidesMedia(control.element);
  if (controlType === "link") return false;
  const isWeak = control.isGuess || controlType === "guess" || verb === "hover" || onlyScrolls(control);
  const isLikeOneTried = group.kin.emptyUses > (isWeak ? 0 : sampleSize / 2) || twins.emptyUses > 1;
  const isDry =
    (usesSinceNovel >= (isWeak && isSlowToScan() ? weakPatience : patience) && (isWeak || isLikeOneTried || isMinorPage())) ||
    (usesSinceNovel >= weakPatience && isLikeOneTried && (isWeak || twins.emptyUses > 1)) ||
    familiesOf(control).some(([tally, limit]) => tally.emptyUses >= limit);
  return isDry && !isPromising(control);
}
