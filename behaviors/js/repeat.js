// Repeats in a replay what the capture did, so that what a replay lacks does not depend on its timing.

/** @type {string[]} The ids of the controls that are still to be used, in order. */
let recordedIDs = [];
let recordedOnly = false;
const documentID = hashOf(location.origin + location.pathname).toString(36);

/**
 * Returns the name of a control in the page's record.
 * @param {Control} control
 */
const idOf = (control) => (control.id ??= `${documentID}/${hashOf(control.key).toString(36)}`);

expose({
  /**
   * @param {string[]} ids of the controls that the capture used, in all its frames
   * @param {boolean} finished it left no others
   */
  setRecorded(ids, finished) {
    recordedOnly = finished;
    recordedIDs = ids.filter((id) => id.startsWith(documentID + "/"));
  },
});

/** Returns the action for the next recorded control that can be found. */
function nextRecordedAction() {
  while (recordedIDs.length > 0) {
    const control = [...controls.values()].find((known) => idOf(known) === recordedIDs[0]);
    if (control && mayLeave(control) && !hasPaused) return pauseForFrames();
    const action = control && (isPresent(control) ? useControl(control) : goBackFor(control));
    if (action && action.id === undefined) return action; // it only clears the way
    if (!action && scanAllOnce()) continue;
    recordedIDs.shift();
    if (action) return action;
    recordedOnly = false; // the page is not as it was, so the rest is explored anew
  }
}
