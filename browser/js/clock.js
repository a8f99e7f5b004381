// A clock that can jump. Timers run at their real delays, but while nothing is
// on the network, advanceClock runs them early and moves the page's time to match.
// Shortening the delays instead would fire the timers that abort requests.

/**
 * @typedef {object} Timer
 * @property {number} due in virtual time
 * @property {number} delay
 * @property {boolean} repeats
 * @property {() => void} run
 * @property {number} handle of the real timer
 * @property {number} action the number of the action that led to it
 */

/** @type {Map<number, Timer>} */
const timers = new native.Map();
let clockOffset = 0;
let requestsBegun = 0;
let timersSet = 0; // other than by timers
let mutationCount = 0;
let currentAction = { number: 0, began: 0, looping: false };
/** @type {Timer | null} */
let firing = null;

/** The real milliseconds of a jump, for each of its seconds, after which busy timers skip runs as in a background tab. */
const clock = { realTimeLimit: 25 };

const pageNow = () => native.now() + clockOffset;

/**
 * @param {number} id
 * @param {Timer} timer
 */
function arm(id, timer) {
  native.clearTimeout(timer.handle);
  timer.handle = native.setTimeout(() => fire(id, timer), Math.ceil(timer.due - pageNow()));
}

/**
 * @param {number} id
 * @param {Timer} timer
 */
function fire(id, timer) {
  native.clearTimeout(timer.handle);
  if (timer.repeats) {
    timer.due = pageNow() + Math.max(timer.delay, 4);
    arm(id, timer);
  } else {
    timers.delete(id);
  }
  firing = timer;
  try {
    timer.run();
  } finally {
    firing = null;
  }
}

/**
 * @param {any[]} args those of setTimeout
 * @param {boolean} repeats
 */
function schedule([callback, wanted, ...rest], repeats) {
  const delay = Math.max(0, wanted | 0);
  const run = () => (typeof callback === "function" ? Reflect.apply(callback, window, rest) : (0, eval)(String(callback)));
  const id = native.setTimeout(() => fire(id, timer), delay);
  const timer = { due: pageNow() + delay, delay, repeats, run, handle: id, action: firing?.action ?? currentAction.number };
  timers.set(id, timer);
  if (!firing) timersSet++;
  return id;
}

/** @param {any} id */
function unschedule(id) {
  native.clearTimeout(timers.get(id | 0)?.handle);
  timers.delete(id | 0);
}

intercept(window, "setTimeout", (_, __, args) => schedule(args, false));
intercept(window, "setInterval", (_, __, args) => schedule(args, true));
intercept(window, "clearTimeout", (_, __, [id]) => unschedule(id));
intercept(window, "clearInterval", (_, __, [id]) => unschedule(id));

// Every way of telling the time must agree, or animations and event handlers go wrong.
intercept(Performance.prototype, "now", pageNow);
{
  const RealDate = Date;
  const realNow = Date.now;
  const now = () => realNow() + Math.round(clockOffset);
  intercept(RealDate, "now", now);
  window.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    construct: (_, args, subclass) => Reflect.construct(RealDate, args.length ? args : [now()], subclass),
    apply: () => new RealDate(now()).toString(),
  });
  const stampOf = /** @type {() => number} */ (Object.getOwnPropertyDescriptor(Event.prototype, "timeStamp")?.get);
  Object.defineProperty(Event.prototype, "timeStamp", {
    get() {
      return stampOf.call(this) + clockOffset;
    },
  });
}

for (const [owner, name] of /** @type {const} */ ([[window, "fetch"], [XMLHttpRequest.prototype, "send"]])) {
  intercept(owner, name, (send, self, args) => {
    requestsBegun++;
    return Reflect.apply(send, self, args);
  });
}

// An image in no document shows in no mutation.
{
  const source = Object.getOwnPropertyDescriptor(HTMLImageElement.prototype, "src");
  intercept(source, "set", (set, self, args) => {
    requestsBegun++;
    return Reflect.apply(set, self, args);
  });
  Object.defineProperty(HTMLImageElement.prototype, "src", { ...source });
}

/** Marks the timers set from now on as the page's reaction to something that Copal does. */
function beginAction() {
  currentAction = { number: currentAction.number + 1, began: pageNow(), looping: framesWanted > 0 };
}

/** @param {Timer} timer */
function isReaction(timer) {
  const pollingTime = 300; // in which an old timer, too, may notice the action
  return timer.action === currentAction.number || timer.due < currentAction.began + pollingTime;
}

/**
 * @param {(timer: Timer) => boolean} counts
 * @returns {[number, Timer] | undefined}
 */
function earliestTimer(counts = () => true) {
  let earliest;
  for (const entry of timers) if (counts(entry[1]) && (!earliest || entry[1].due < earliest[1].due)) earliest = entry;
  return earliest;
}

/** Returns the CSS transitions and other animations that will end, and fire events when they do. */
function endingAnimations() {
  return document.getAnimations().filter(
    (animation) =>
      animation.playState === "running" &&
      animation.timeline === document.timeline &&
      Number.isFinite(animation.effect?.getComputedTiming().endTime),
  );
}

/**
 * Returns the milliseconds until the page next has something to do, or null if it never will.
 * @param {boolean} reactionsOnly
 */
function timeToNextTimer(reactionsOnly) {
  const tweenTime = 900; // which a loop of frames that ran already gets, to show its reaction
  const framesCount = !reactionsOnly || !currentAction.looping || pageNow() < currentAction.began + tweenTime;
  if ((framesWanted > 0 && framesCount) || endingAnimations().length > 0) return 0;
  const earliest = reactionsOnly ? currentAction.number > 0 && earliestTimer(isReaction) : earliestTimer();
  return earliest ? Math.max(0, earliest[1].due - pageNow()) : null;
}

const taskChannel = new MessageChannel();

/**
 * Runs work as a task of its own, as a timer would, but without a timer's least delay.
 * @param {() => void} work
 * @returns {Promise<void>}
 */
function inTask(work) {
  return new native.Promise((done) => {
    taskChannel.port1.onmessage = () => {
      try {
        work();
      } finally {
        done();
      }
    };
    taskChannel.port2.postMessage(null);
  });
}

/**
 * Moves the clock by up to span milliseconds, running the timers on the way, and
 * returns how far it got. It stops once a script begins a request, so that no
 * timeout overtakes the response, and once a slide show moves on, so that no slide is skipped.
 * @param {number} span
 */
async function advanceClock(span) {
  const longestFrameDelay = 200; // of an animation
  const began = { page: pageNow(), real: native.now(), offset: clockOffset, requests: requestsBegun };
  const end = began.page + span;
  slowsFrameLoops = true;
  let stopped = false;

  while (!stopped && native.now() - began.real < clock.realTimeLimit * Math.max(1, span / 1000)) {
    const next = earliestTimer();
    if (!next || next[1].due > end) break;
    const [id, timer] = next;
    const mutationsBefore = mutationCount;
    await inTask(() => {
      if (timers.get(id) !== timer) return;
      clockOffset += Math.max(0, timer.due - pageNow());
      fire(id, timer);
    });
    stopped = requestsBegun !== began.requests || (timer.delay > longestFrameDelay && mutationCount !== mutationsBefore);
  }
  if (!stopped) clockOffset += Math.max(0, end - pageNow());

  for (const [id, timer] of timers) arm(id, timer);
  for (const animation of endingAnimations()) {
    animation.currentTime = Number(animation.currentTime) + (clockOffset - began.offset) * animation.playbackRate;
  }
  return pageNow() - began.page;
}
