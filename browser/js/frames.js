// Runs the page's animation frames by its clock. Once that clock jumps, an endless animation gets a frame
// for each tick and a few between them, since at full speed it would cost more than all else on the page.

const loopTime = 1000; // milliseconds of frames in a row, each asked for by the one before
const slowFrameDelay = 200; // milliseconds

let framesWanted = 0;
let slowsFrameLoops = false;
let lastFrameID = 0;
/** @type {number | undefined} When the row of the running callback began. */
let loopBegan;
/** @type {Set<number>} */
const wantedFrameIDs = new native.Set();
/** @type {FrameRequestCallback[]} */
const delayedFrames = [];
let frameTimer = 0;

function releaseFrames() {
  native.clearTimeout(frameTimer);
  for (const run of delayedFrames.splice(0)) native.requestAnimationFrame(run);
}

intercept(window, "requestAnimationFrame", (_, __, [callback]) => {
  const id = ++lastFrameID;
  const began = loopBegan ?? native.now();
  const run = (/** @type {number} */ time) => {
    if (!wantedFrameIDs.delete(id)) return;
    loopBegan = began;
    try {
      callback(time + clockOffset);
    } finally {
      loopBegan = undefined;
    }
  };
  framesWanted++;
  wantedFrameIDs.add(id);
  if (native.now() - began < loopTime || !slowsFrameLoops) {
    native.requestAnimationFrame(run);
    return id;
  }
  if (delayedFrames.length === 0) frameTimer = native.setTimeout(releaseFrames, slowFrameDelay);
  delayedFrames.push(run);
  return id;
});

intercept(window, "cancelAnimationFrame", (_, __, [id]) => void wantedFrameIDs.delete(id));
