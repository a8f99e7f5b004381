// Groups similar controls, so that five hundred that load nothing new cost no more than a sample.

/**
 * @typedef {object} ControlGroup
 * @property {number} size
 * @property {Map<string, number>} labels how many members bear each, numbers aside
 * @property {number} emptyUses members tried in a row that loaded nothing new
 * @property {number} noEffect members tried in a row that did nothing at all
 * @property {number} refused members in a row whose request was held back
 * @property {boolean} productive
 * @property {boolean} once a member loaded something on its first use only
 * @property {boolean} onlyLinks they turned out to be plain links
 */

/** @type {Map<string, ControlGroup>} */
const controlGroups = new native.Map();

const smallGroup = 20; // is tried completely
const sampleSize = 6; // of a larger one: this many in a row, then as many spread over the rest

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
  const path = ancestry(element).slice(0, 3).map(nameOf).join("<");
  return (path + (data ?? "")).replace(/\d+/g, "");
}

/** @param {string} label */
const withoutNumbers = (label) => label.replace(/\d+/g, "");

/**
 * Returns the group that a new control joins.
 * @param {string} signature
 * @param {string} label
 */
function groupOf(signature, label) {
  const group = controlGroups.get(signature) ?? {
    size: 0, labels: new native.Map(), emptyUses: 0, noEffect: 0, refused: 0, productive: false, once: false, onlyLinks: false,
  };
  controlGroups.set(signature, group);
  group.labels.set(withoutNumbers(label), (group.labels.get(withoutNumbers(label)) ?? 0) + 1);
  return group;
}

/**
 * Reports whether a control is to be skipped, as long as its group loads nothing new.
 * @param {Control} control
 */
function isSampledOut({ group, label, place, uses, controlType, verb }) {
  if (uses > 0) return false;
  if (controlType === "link") return group.onlyLinks || group.emptyUses >= sampleSize / 2;
  const sameLabel = group.labels.get(withoutNumbers(label)) ?? 0;
  if (group.refused >= 2 && label && sameLabel > 2) return true;
  if ((controlType === "guess" || verb === "hover") && group.noEffect >= sampleSize / 2) return true;
  if (group.size <= smallGroup || group.emptyUses < sampleSize) return false;
  if (group.labels.size <= smallGroup && sameLabel === 1) return false; // it stands out
  return group.emptyUses >= smallGroup || (group.size - 1 - place) % Math.ceil(group.size / sampleSize) !== 0;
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
