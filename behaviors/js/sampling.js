// Groups similar controls, so that five hundred that load nothing new cost no more than a sample.

/** @typedef {{ emptyUses: number }} Tally how many of some controls were tried in a row, and loaded nothing new */

/**
 * @typedef {object} ControlGroup
 * @property {Tally} kin of all the groups whose members differ only in where they stand
 * @property {number} size
 * @property {Map<string, number>} labels how many members bear each, numbers aside
 * @property {number} emptyUses members tried in a row that loaded nothing new
 * @property {number} noEffect members tried in a row that did nothing at all
 * @property {number} refused members in a row whose request was held back
 * @property {boolean} productive
 * @property {boolean} [reacted] the page did something when a member was probed
 * @property {boolean} once a member loaded something on its first use only
 * @property {boolean} onlyLinks they turned out to be plain links
 */

/** @type {Map<string, ControlGroup>} */
const controlGroups = new native.Map();

/** @type {Map<string, Tally>} */
const tallies = new native.Map();
/** Rises with each use of a control that loads nothing new, and falls with each that does. */
let dryness = 0;

const dryLevel = 10; // from which unlikely controls are skipped
const veryDryLevel = 30; // from which a name of its own no longer makes a control likely
const smallGroup = 20; // is tried completely
const sampleSize = 6; // of a larger one: this many in a row, then as many spread over the rest

const isRunningDry = () => dryness >= dryLevel;

/** @param {boolean} loadedNew by the last use of a control */
function updateDryness(loadedNew) {
  const yieldWorth = 4;
  dryness = loadedNew ? Math.max(0, dryness - yieldWorth) : Math.min(veryDryLevel + dryLevel, dryness + 1);
}

/**
 * Returns what an element has in common with similar ones, whatever its state.
 * @param {Element} element
 */
function signatureOf(element) {
  const isState = /^(is|has)-|active|current|selected|open|visible|hover|focus|disabled|loaded|collapsed|expanded|show|state|highlight/i;
  const data = element.getAttributeNames().find((name) => name.startsWith("data-") && !isState.test(name));
  const nameOf = (/** @type {Element} */ outer) => {
    const classes = [...outer.classList].filter((name) => !isState.test(name)).slice(0, 2);
    return [outer.localName, outer.getAttribute("role"), ...classes].join(".");
  };
  const path = [element, ...nearestAncestors(element, 2)].map(nameOf).join("<");
  return (path + (data ?? "")).replace(/\d+/g, "");
}

/** @param {string} label */
const withoutNumbers = (label) => label.replace(/\d+/g, "");

/** @param {string} signature of a verb on an element, with its parent and grandparent */
function kinOf(signature) {
  const [own] = signature.split("<");
  if (own.startsWith("reveal ")) return "reveal";
  return /\.[^.]/.test(own) ? own : signature; // a tag with no role and no class says too little
}

/**
 * Returns the group that a new control joins.
 * @param {string} signature
 * @param {string} label
 */
function groupOf(signature, label) {
  const group = controlGroups.get(signature) ?? {
    size: 0, labels: new native.Map(), emptyUses: 0, noEffect: 0, refused: 0, productive: false, once: false, onlyLinks: false,
    kin: tallyOf("kin " + kinOf(signature)),
  };
  controlGroups.set(signature, group);
  group.labels.set(withoutNumbers(label), (group.labels.get(withoutNumbers(label)) ?? 0) + 1);
  return group;
}

/**
 * Returns the tally of the controls that have this signature, label, address and picture.
 * @param {string} identity
 */
function twinsOf(identity) {
  return tallyOf("twins " + identity);
}

/** @param {string} name */
function tallyOf(name) {
  const tally = tallies.get(name) ?? { emptyUses: 0 };
  tallies.set(name, tally);
  return tally;
}

/** @param {Control} control whose first use has loaded nothing, as far as is known */
function countEmptyUse(control) {
  for (const tally of talliesOf(control)) tally.emptyUses++;
}

/** @param {Control} control */
function countYield(control) {
  for (const tally of talliesOf(control)) tally.emptyUses = 0;
}

/** @param {Control} control */
function talliesOf(control) {
  const families = isLaterPage() ? familiesOf(control).map(([tally]) => tally) : [];
  return [control.group, control.group.kin, control.twins, ...families];
}

/**
 * Reports whether a control is to be skipped, as long as those like it load nothing new.
 * @param {Control} control
 */
function isSampledOut(control) {
  const { group, label, place, uses, controlType, verb } = control;
  if (uses > 0) return false;
  const maxEmptyLinks = dryness >= veryDryLevel && !group.productive ? 1 : 3;
  if (controlType === "link") return group.onlyLinks || group.emptyUses >= maxEmptyLinks || isPastPatience(control);
  if ((controlType === "guess" || verb === "hover") && group.noEffect >= sampleSize / 2) return true;
  const sameLabel = group.labels.get(withoutNumbers(label)) ?? 0;
  if (group.refused >= 2 && label && sameLabel > 2) return true;
  if (isPastPatience(control)) return true;
  if (isRunningDry() && isUnlikely(control)) return true;
  if (group.size <= smallGroup || group.emptyUses < sampleSize) return false;
  if (group.labels.size <= smallGroup && sameLabel === 1) return false; // it stands out
  return group.emptyUses >= smallGroup || (group.size - 1 - place) % Math.ceil(group.size / sampleSize) !== 0;
}

/**
 * Reports whether what has been tried speaks against a control. A tab, a thumbnail or a section with a name of its own is never unlikely.
 * @param {Control} control
 */
function isUnlikely(control) {
  const { group, twins, controlType, verb, opener } = control;
  if (group.productive && group.emptyUses < sampleSize / 2) return false;
  const isWeak = controlType === "guess" || verb === "hover" || controlType === "close" || onlyScrolls(control);
  const isRevealedInVain = Boolean(opener && !opener.productive);
  if (isWeak) return group.kin.emptyUses >= (isRevealedInVain ? 1 : 2) && (isRevealedInVain || !isProbed(control));
  const hasEmptyTwins = hasWords(control) && twins.emptyUses >= (isRevealedInVain ? 1 : 2);
  const hasEmptyKin = dryness >= veryDryLevel && group.kin.emptyUses >= sampleSize / 2 && !opensOwnContent(control);
  return (hasEmptyTwins || hasEmptyKin) && !hidesMedia(control.element);
}

/** @param {Control} control that may be a tab, a section's heading, a route or a thumbnail */
function opensOwnContent(control) {
  const { element, controlType, group, label } = control;
  const hasOwnName = !hasWords(control) || (label.length < 40 && group.labels.get(withoutNumbers(label)) === 1);
  const isSection = element.matches("summary, [aria-expanded]:not([aria-haspopup]), [aria-controls], [role=tab], [aria-selected]");
  return isSection || isThumbnail(element) || (controlType === "switch" && hasOwnName) || controlType === "route";
}

/** @param {Control} control that may be a link to a part of the page that is shown already */
function onlyScrolls({ controlType, element }) {
  const target = controlType === "route" && anchorTargetOf(element);
  return Boolean(target && isShown(target));
}

/** @type {WeakMap<Element, { added: number, media: Element[] }>} Since searching a long section for each of its controls is slow. */
const mediaByRegion = new WeakMap();

/** @param {Element} element near which a picture or a player may be waiting to be shown */
function hidesMedia(element) {
  const near = nearestAncestors(element, 2).findLast((outer) => !isPageRoot(outer));
  if (!near) return false;
  let found = mediaByRegion.get(near);
  if (found?.added !== elementsAdded) {
    found = { added: elementsAdded, media: [...near.querySelectorAll("img, iframe, video, audio, [data-src]")].slice(0, smallGroup) };
    mediaByRegion.set(near, found);
  }
  return found.media.some((part) => !part.getAttribute("src") && !part.checkVisibility());
}

/** Logs how many of each group were skipped. */
function logSamples() {
  const left = [...controls.values()].filter((control) => !control.done && control.controlType !== "link" && isSampledOut(control));
  for (const [{ size }, members] of Map.groupBy(left, ({ group }) => group)) {
    const result = `${members.length} of ${size} similar controls were skipped, since those tried loaded nothing new`;
    unreported.log.push({ verb: "sample", target: describe(members[0].element), result });
  }
  for (const control of left) control.done = true;
}
