// What is known of a movie's buttons: which are shown, which are worth another press, and which lead to which.

/**
 * @typedef {object} ButtonRecord
 * @property {string} name for the log
 * @property {number} scan the number of the scan that found it
 * @property {MovieButton | undefined} parent the button whose press first showed it
 * @property {Set<MovieButton>} reveals the buttons that its presses have shown
 * @property {boolean} hasHand
 * @property {number} due how many more presses it gets if they bring nothing
 * @property {number} presses
 * @property {number} gains how many presses brought something
 * @property {number} dry how many presses in a row added nothing to the archive
 * @property {number} searches how often a way back to it was tried since it was last shown
 * @property {boolean} stays it was still shown after a press that loaded something, as a gallery's arrow is
 * @property {boolean} swept it was pressed in haste with its family, since the section last changed
 */

/** @typedef {Spot & ButtonRecord} MovieButton */

const leastFamily = 5; // fewer may be the arrows of a gallery
const maxSearches = 3;

/** @type {(a: Spot, b: Spot) => boolean} Or one side the same, if they are pictures, since some are upright. */
function haveSameSize(a, b) {
  const sides = (/** @type {Spot} */ { box }) => [box.right - box.left, box.bottom - box.top];
  const [aWidth, aHeight] = sides(a);
  const [bWidth, bHeight] = sides(b);
  const isNear = (/** @type {number} */ m, /** @type {number} */ n) => Math.abs(m - n) <= 3;
  if (isLargeBox(a.box) || isLargeBox(b.box)) return false;
  if (isNear(aWidth, bWidth) && isNear(aHeight, bHeight)) return true;
  const arePictures = a.kind === "picture" && b.kind === "picture";
  return arePictures && (isNear(aHeight, bHeight) || isNear(Math.max(aWidth, aHeight), Math.max(bWidth, bHeight)));
}

/** @type {(a: Spot, b: Spot) => number} */
const byReadingOrder = (a, b) => Math.round(a.point.y / 8) - Math.round(b.point.y / 8) || a.point.x - b.point.x;

/** The buttons of one movie. */
class MovieButtons {
  /** @type {Map<string, MovieButton>} */
  all = new native.Map();
  /** @type {MovieButton[]} */
  shown = [];
  /** @type {Set<string>} See scanForButtons. */
  plain = new native.Set();
  /** @type {Set<MovieButton>} See retryAfterRestart. */
  fruitless = new native.Set();
  scans = 0;
  count = 0;

  /**
   * Looks for the buttons that are shown now, and returns those that were not before.
   * @param {HTMLCanvasElement} canvas
   * @param {number} points see scanForButtons
   * @param {MovieButton} [pressed]
   */
  scan(canvas, points, pressed) {
    const known = [...this.all.values()];
    const spots = scanForButtons(canvas, this.plain, known.filter(({ hasHand }) => hasHand), points);
    const withoutHand = shapeSpots(canvas).filter(({ key }) => this.all.get(key)?.hasHand === false);
    const before = this.shown;
    this.shown = this.add([...spots, ...withoutHand], true, pressed);
    const appeared = this.shown.filter((button) => !before.includes(button));
    for (const button of appeared) pressed?.reveals.add(button);
    return appeared;
  }

  /**
   * Returns the buttons at some spots, which may be known already.
   * @param {Spot[]} spots
   * @param {boolean} hasHand
   * @param {MovieButton} [parent]
   */
  add(spots, hasHand, parent) {
    const scan = ++this.scans;
    const gone = new native.Set(this.shown.filter((button) => !spots.some(({ key }) => this.all.get(key) === button)));
    const buttons = spots.map((spot) => {
      const moved = [...gone].find(({ content }) => content !== undefined && content === spot.content && !isLargeBox(spot.box));
      const known = this.all.get(spot.key) ?? moved;
      if (known) {
        gone.delete(known);
        this.all.set(spot.key, known);
        return Object.assign(known, spot, { searches: 0 });
      }
      this.count++;
      const name = `${spot.kind} at ${spot.point.x},${spot.point.y}`;
      const counts = { due: this.isFruitlessShape(spot) ? 0 : 1, presses: 0, gains: 0, dry: 0, searches: 0, stays: false, swept: false };
      const button = { ...spot, ...counts, name, scan, parent, hasHand, reveals: new native.Set() };
      this.all.set(spot.key, button);
      return button;
    });
    return [...new native.Set(buttons)];
  }

  /**
   * Reports whether a shape has turned up in one place after another and never loaded anything, as a tooltip or a drawn cursor does.
   * @param {Spot} spot
   */
  isFruitlessShape({ content }) {
    const alike = [...this.all.values()].filter((button) => content !== undefined && button.content === content && button.presses > 0);
    return alike.every(({ gains }) => gains === 0) && new native.Set(alike.map(({ scan }) => scan)).size >= 3;
  }

  /**
   * Returns the shown buttons of a button's size, if they are many, as thumbnails are.
   * @param {MovieButton} button
   */
  familyOf(button) {
    const family = this.shown.filter((other) => haveSameSize(other, button));
    return family.length < leastFamily ? [] : family;
  }

  /** Returns the shown buttons that are due. The newest come first, so that a gallery is finished before it is left. */
  due() {
    const order = (/** @type {MovieButton} */ a, /** @type {MovieButton} */ b) =>
      b.scan - a.scan || Math.sign(a.presses) - Math.sign(b.presses) || byReadingOrder(a, b);
    return this.shown.filter((button) => button.due > 0).sort(order);
  }

  /**
   * Returns the one of some buttons from which the fewest presses lead to a button that is due, and counts the search.
   * @param {MovieButton[]} starts
   */
  wayToHidden(starts) {
    const firstSteps = new native.Map(starts.map((start) => [start, start]));
    const isWanted = (/** @type {MovieButton} */ button) => button.due > 0 && button.searches < maxSearches;
    for (const [button, first] of firstSteps) { // a Map's loop also visits what is added on the way
      for (const next of button.reveals) if (!firstSteps.has(next)) firstSteps.set(next, first);
    }
    const wanted = [...firstSteps].filter(([button]) => isWanted(button));
    const way = wanted[0]?.[1];
    for (const [button, first] of wanted) if (first === way) button.searches++;
    return way;
  }

  /**
   * Makes the buttons that have loaded something due again: after a change of section, the same arrow shows other pictures.
   * @param {MovieButton} pressed
   */
  renew(pressed) {
    for (const button of new native.Set(this.all.values())) {
      if (button === pressed || (button.swept && haveSameSize(button, pressed))) continue;
      const isGallery = button.gains > 1 || button.swept;
      button.swept = false;
      if (!isGallery || !this.shown.includes(button)) continue;
      button.due ||= 1;
      button.dry = 0;
      button.scan = this.scans;
    }
  }

  /** Gives the shown buttons that did nothing before the last restart another press. The movie may have been stuck. */
  retryAfterRestart() {
    for (const button of this.shown) if (this.fruitless.delete(button)) button.due ||= 1;
  }

  /** Notes that the movie starts again. */
  restart() {
    this.fruitless = new native.Set([...this.all.values()].filter(({ presses, gains }) => presses === 1 && gains === 0));
  }

  /**
   * Notes that a thumbnail has shown its picture. It may be known under several shapes, such as its picture and its frame.
   * @param {MovieButton} thumbnail
   */
  markPressed(thumbnail) {
    thumbnail.presses++;
    for (const button of this.all.values()) {
      if (haveSameSize(button, thumbnail) && boxHolds(thumbnail.box, button.point)) button.due = 0;
    }
  }
}
