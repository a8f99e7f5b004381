// Tells this page's views from the site's other pages, which a router may show in its place.
// Those are loaded, so that the links to them work in replay, but their controls are theirs.

const maxViews = 25;
const shortText = 200; // characters, as of a caption or a spinner

let viewsOpened = 0;
/** @type {{ path: string, entry: string | undefined } | undefined} Where the first control was used. */
let ownView;
/** @type {Set<string>} */
const otherPaths = new native.Set();

const isOnOtherPage = () => otherPaths.has(location.pathname);

/**
 * Takes note if a link has led to another page. A photo in an overlay, the next slide
 * and a longer list may have addresses of their own too, and are part of this page.
 * @param {Trial} trial
 */
function noteOtherPage(trial) {
  const { control, path, removedText: removedBefore } = trial;
  ownView ??= { path, entry: control.entry };
  if (!control.isLink || [path, ownView.path].includes(location.pathname)) return;
  const replaced = removedText > removedBefore + shortText;
  const isNextInRow = control.controlType === "step" && (!replaced || withoutNumbers(location.pathname) === withoutNumbers(path));
  const isInOverlay = coveringOverlay() && (!replaced || control.controlType === "step");
  if (otherPaths.has(path) || !(isNextInRow || isInOverlay)) otherPaths.add(location.pathname);
  if (!isOnOtherPage()) return;
  unreportedSnapshots.length = 0; // its links and media are its own too
  trial.links = linksSeen;
}

/** Returns an action back to this page, if another is shown, so that the last look at the document finds this one. */
function returnToOwnPage() {
  const back = ownView && isOnOtherPage() ? goBackFor(ownView) : undefined;
  return back && { ...back, optional: true };
}
