// Groups like controls, so that five hundred that yield nothing cost no more than a sample.

/**
 * @typedef {object} Family
 * @property {number} size
 * @property {Map<string, number>} labels how many members bear each, numbers aside
 * @property {number} barren members tried in a row that yielded nothing
 * @property {number} inert members tried in a row that did nothing at all
 * @property {number} refused members in a row whose request was held back
 * @property {boolean} fruitful
 * @property {boolean} once a member yielded on its first use only
 * @property {boolean} onlyLinks they turned out to be plain links
 */

/** @type {Map<string, Family>} */
const families = new native.Map();

const smallFamily = 20; // is tried whole
const sampleSize = 6; // of a larger one: this many in a row, then as many spread over the rest

/**
 * Returns what an element has in common with its like, whatever its state.
 * @param {Element} element
 */
function shapeOf(element) {
  const isState = /^(is|has)-|active|current|selected|open|visible|hover|focus|disabled|loaded|collapsed|expanded|show|state|highlight/i;
  const data = element.getAttributeNames().find((name) => name.startsWith("data-") && !isState.test(name));
  return lineage(element)
    .slice(0, 3)
    .map((outer) => [outer.localName, outer.getAttribute("role"), ...[...outer.classList].filter((name) => !isState.test(name)).slice(0, 2)].join("."))
    .join("<")
    .concat(data ?? "")
    .replace(/\d+/g, "");
}

/** @param {string} label */
const withoutNumbers = (label) => label.replace(/\d+/g, "");

/**
 * Returns the family that a new control joins.
 * @param {string} shape
 * @param {string} label
 */
function familyOf(shape, label) {
  const family = families.get(shape) ?? { size: 0, labels: new native.Map(), barren: 0, inert: 0, refused: 0, fruitful: false, once: false, onlyLinks: false };
  families.set(shape, family);
  family.labels.set(withoutNumbers(label), (family.labels.get(withoutNumbers(label)) ?? 0) + 1);
  return family;
}

/**
 * Reports whether a control is to be passed over, as long as its family yields nothing.
 * @param {Control} control
 */
function isSampledOut({ family, label, place, uses, manner, verb }) {
  if (uses > 0) return false;
  if (manner === "link") return family.onlyLinks || family.barren >= sampleSize / 2;
  const namesakes = family.labels.get(withoutNumbers(label)) ?? 0;
  if (family.refused >= 2 && label && namesakes > 2) return true;
  if ((manner === "guess" || verb === "hover") && family.inert >= sampleSize / 2) return true;
  if (family.size <= smallFamily || family.barren < sampleSize) return false;
  if (family.labels.size <= smallFamily && namesakes === 1) return false; // it stands out
  return family.barren >= smallFamily || (family.size - 1 - place) % Math.ceil(family.size / sampleSize) !== 0;
}

/** Logs how many of each family were passed over. */
function logSamples() {
  const left = [...controls.values()].filter((control) => !control.done && control.manner !== "link" && isSampledOut(control));
  for (const [{ size }, members] of Map.groupBy(left, ({ family }) => family)) {
    const result = `${members.length} of ${size} like controls were left, since those tried yielded nothing`;
    unreported.log.push({ verb: "sample", target: describe(members[0].element), result });
  }
  for (const control of left) control.done = true;
}
