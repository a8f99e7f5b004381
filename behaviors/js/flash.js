// Presses a movie's buttons, until the presses bring nothing more.

/**
 * @typedef {object} Movie
 * @property {MoviePlayer} player
 * @property {string} name for the log
 * @property {MovieButtons} buttons
 * @property {MovieButton[] | undefined} opening the buttons of the first scene
 * @property {Set<string>} probed the spots without a hand that were clicked
 * @property {Set<number>} contents of all the shapes that presses have led to
 * @property {MovieButton | undefined} again what to press next, since it may be a gallery's arrow
 * @property {MovieButton[]} thumbnails what to press next, all at once
 * @property {number} dry how many actions in a row added nothing to the archive; pressing a button again counts twice
 * @property {number} dryRestarts
 * @property {number} plays how often it was left to play by itself
 * @property {Set<string>} tried the last resorts that were tried since a new file came
 */

/** @type {WeakMap<Element, Movie>} */
const movies = new WeakMap();
/** @type {((outcome: Outcome) => void) | undefined} Learns from the action that was last performed. */
let afterMovieAction;

const maxDryActions = 40;
const maxDryRepeats = 6; // of one button
const maxDryRestarts = 2;
const coarsePoints = 300;
const finePoints = 1000;

/** @param {Movie} movie */
const movieCanvas = (movie) => canvasOf(movie.player) ?? document.createElement("canvas");

/**
 * Returns an action that goes on while the page settles.
 * @param {Movie} movie
 * @param {string} verb
 * @param {string} part of the movie, for the log
 * @param {() => Promise<((outcome: Outcome) => void) | void>} work which may return what to do with its outcome
 * @returns {Action}
 */
function movieAction(movie, verb, part, work) {
  const run = async () => {
    const files = movieLoads.files;
    const count = movie.buttons.count;
    const learn = await work();
    if (movieLoads.files > files) movie.tried.clear();
    if (movie.buttons.count > count) movie.tried.delete("probe");
    afterMovieAction = (outcome) => {
      if (outcome.newResources + outcome.links > 0) movie.dry = movie.dryRestarts = 0;
      learn?.(outcome);
    };
  };
  movie.dry++;
  const action = scriptedAction(verb, part ? `${movie.name}: ${part}` : movie.name, () => beginMovieWork(run));
  return { ...action, optional: movie.dry > maxDryRepeats };
}

/**
 * Clicks a button if it is still there, and reports whether it was.
 * @param {Movie} movie
 * @param {MovieButton} button
 */
async function clickButton(movie, button) {
  const canvas = movieCanvas(movie);
  const isThere = () => {
    button.point = shapeSpots(canvas).find(({ key }) => key === button.key)?.point ?? button.point; // a strip may have scrolled
    return showsHand(canvas, button.point) || !button.hasHand;
  };
  if (!isThere() && button.parent) { // a menu may be open only while the pointer is on it
    showsHand(canvas, button.parent.point);
    await playUntilStill(2000);
  }
  if (!isThere()) return false;
  pointAt(canvas, button.point, "pointerdown", "pointerup");
  return true;
}

/**
 * Returns how many of the shapes on the stage have not been seen before.
 * @param {Movie} movie
 */
function countNewShapes(movie) {
  const count = movie.contents.size;
  for (const { content } of stages.get(movieCanvas(movie))?.shapes ?? []) movie.contents.add(content);
  return movie.contents.size - count;
}

/**
 * Presses a button, plays what follows, and looks for the buttons that it has shown.
 * @param {Movie} movie
 * @param {MovieButton} button
 */
function buttonAction(movie, button) {
  const { buttons } = movie;
  const family = buttons.familyOf(button);
  const isFirst = button.presses++ === 0;
  button.due = Math.max(0, button.due - 1);
  if (!isFirst) movie.dry++;
  return movieAction(movie, "press", button.name, async () => {
    const before = { ...movieLoads, scans: buttons.scans };
    await clickButton(movie, button);
    await playTransition();
    const files = movieLoads.files - before.files;
    const gavePicture = files > 0 && files <= 2 && movieLoads.pictures - before.pictures === files; // and perhaps the next one
    const loadedAgain = movieLoads.requests > before.requests && files === 0; // as a gallery does on its second round
    const showsMore = countNewShapes(movie) > 0 && !loadedAgain;
    const mayBeNewScene = (showsMore || files > 0) && button.gains === 0 && !(gavePicture && family.length > 0);
    const appeared = buttons.scan(movieCanvas(movie), mayBeNewScene ? coarsePoints : 0, button);
    const found = appeared.filter((other) => other.scan > before.scans && !haveSameSize(other, button));

    const isThumbnail = family.length > 0 && found.length === 0 && (gavePicture || (files === 0 && button.kind === "picture"));
    if (isThumbnail) {
      const isLeft = (/** @type {MovieButton} */ other) => other !== button && !other.swept && (gavePicture || other.due > 0);
      movie.thumbnails = buttons.shown.filter((other) => family.some((member) => haveSameSize(member, other)) && isLeft(other));
      movie.thumbnails.sort(byReadingOrder);
      button.swept = true;
    } else if (button.gains === 0 && (files > 0 || (isFirst && found.length > 0))) {
      buttons.renew(button);
    }
    if (files > 0) buttons.retryAfterRestart();
    if (files > 0 && !gavePicture) for (const other of appeared) if (other.stays) other.due ||= 1;
    return ({ newResources }) => {
      const gained = files + newResources > 0;
      if (gained) button.gains++;
      button.dry = newResources > 0 ? 0 : button.dry + 1;
      if (family.length > 0) return giveUpOnFamily(family);
      if (!buttons.shown.includes(button)) return;
      button.stays ||= gained;
      if (gained || found.length > 0 || showsMore) repeatButton(movie, button, gained);
      if (found.length === 0 && button.due > 0) movie.again = button;
    };
  });
}

/**
 * Stops pressing a family's buttons anew, once two of them have added nothing. One may have been on show already.
 * @param {MovieButton[]} family
 */
function giveUpOnFamily(family) {
  if (family.filter(({ dry }) => dry > 0).length < 2) return;
  for (const member of family) if (member.presses > 0) member.due = 0;
}

/**
 * @param {Movie} movie
 * @param {MovieButton} button
 * @param {boolean} gained
 */
function repeatButton(movie, button, gained) {
  const preloaded = 3; // pictures that a gallery may show with no request
  if (button.dry >= maxDryRepeats) {
    button.due = 0;
  } else if (button.gains < settings.repeats) {
    button.due = Math.max(button.due, gained && button.gains > 1 ? preloaded : 1);
  } else {
    button.due = 0;
    unreported.limits.push(`a button of ${movie.name} still gave more after ${button.gains} presses (--repeats raises that)`);
  }
}

/**
 * Presses thumbnails one after another, and waits only once. If only some ask for a file, the rest get a slow press later.
 * @param {Movie} movie
 * @param {MovieButton[]} thumbnails
 */
function thumbnailsAction(movie, thumbnails) {
  const reactionTime = 600; // milliseconds of movie
  const haveLoaded = movie.buttons.familyOf(thumbnails[0]).some(({ gains }) => gains > 0);
  for (const button of thumbnails) button.swept = true;
  return movieAction(movie, "press", `${thumbnails.length} like the ${thumbnails[0].name}`, async () => {
    const asking = [];
    for (const button of thumbnails) {
      const { requests } = movieLoads;
      await clickButton(movie, button);
      await nextMovieTask();
      for (let played = 0; played < reactionTime && movieLoads.requests === requests; await moviesLoaded()) played += stepMovies();
      if (movieLoads.requests > requests) asking.push(button);
    }
    for (const button of asking.length > 0 || haveLoaded ? asking : thumbnails) movie.buttons.markPressed(button);
    await playTransition();
    countNewShapes(movie);
    movie.buttons.scan(movieCanvas(movie), 0, thumbnails[0]);
  });
}

/**
 * Clicks the shapes that have no hand, since a sprite may listen all the same, and waits only once.
 * @param {Movie} movie
 * @param {Spot[]} spots
 */
function probeMovieAction(movie, spots) {
  const maxSuspects = 24;
  for (const { key } of spots) movie.probed.add(key);
  return movieAction(movie, "probe", `${spots.length} shapes`, async () => {
    const canvas = movieCanvas(movie);
    const files = movieLoads.files;
    /** @type {Spot[]} */
    const loaders = [];
    for (const spot of spots) {
      const begun = movieLoads.begun;
      if (showsHand(canvas, spot.point)) continue;
      pointAt(canvas, spot.point, "pointerdown", "pointerup");
      await nextMovieTask();
      if (movieLoads.begun > begun) loaders.push(spot);
    }
    await playTransition();
    // If the load came late, any of them may have caused it.
    const suspects = loaders.length === 0 && movieLoads.files > files ? spots.slice(0, maxSuspects) : loaders;
    movie.buttons.add(suspects.filter(({ kind }) => kind !== "area"), false);
    countNewShapes(movie);
    movie.buttons.scan(canvas, 0);
  });
}

/**
 * Returns what has not been clicked yet: the shapes, and the first time some points between them.
 * @param {Movie} movie
 * @returns {Spot[]}
 */
function unprobedSpots(movie) {
  const canvas = movieCanvas(movie);
  const between = scatteredPoints(canvas, 100).map((point, i) => ({ key: `point ${i}`, kind: "area", box: noBox, point }));
  const isNew = (/** @type {Spot} */ { key }) => !movie.probed.has(key) && !movie.buttons.all.has(key);
  const byCell = native.Map.groupBy(shapeSpots(canvas), ({ point }) => `${point.x >> 3},${point.y >> 3}`);
  const shapes = [...byCell.values()].map(([smallest]) => smallest).filter(isNew).slice(0, 200);
  return [...shapes, ...between.filter(isNew)];
}

/**
 * Lets a movie play by itself, as an intro or a slide show must, and then looks everywhere for buttons.
 * @param {Movie} movie
 */
function playMovieAction(movie) {
  return movieAction(movie, "play", "", async () => {
    const slideTime = 10_000; // for a movie that is never still, and so costs most
    await playUnattended(transitionTime < longestTransition / 2 ? slideTime : openingTime);
    const canvas = movieCanvas(movie);
    for (const { point } of shapeSpots(canvas)) movie.buttons.plain.delete(pointState(canvas, point)); // it may be enabled now
    movie.buttons.scan(canvas, finePoints);
    return ({ newResources }) => {
      movie.plays = newResources > 0 ? movie.plays + 1 : movie.plays;
      if (movie.plays >= settings.repeats) unreported.limits.push(`${movie.name} still loaded more by itself (--repeats raises that)`);
    };
  });
}

/**
 * Starts a movie again, and plays it only until there is something to press. Some buttons work only while the intro runs.
 * @param {Movie} movie
 */
function restartMovieAction(movie) {
  movie.dryRestarts++;
  return movieAction(movie, "restart", "", async () => {
    await waitAtMost(10_000, movie.player.ruffle?.().reload());
    const { buttons, opening } = movie;
    const isWanted = (/** @type {MovieButton} */ button) => button.due > 0 || (opening?.includes(button) && button.reveals.size > 0);
    const end = movieClock.now + openingTime;
    buttons.restart();
    do {
      await playUnattended(1000);
      buttons.scan(movieCanvas(movie), 0);
    } while (movieClock.now < end && !buttons.shown.some(isWanted));
    // A movie that lays itself out at random would always seem to have untried buttons.
    if (buttons.due().some((button) => !opening?.includes(button))) movie.dryRestarts++;
  });
}

/**
 * @param {Movie} movie
 * @returns {Action | undefined}
 */
function nextMovieAction(movie) {
  const { buttons, again } = movie;
  if (movie.dry >= maxDryActions) return;
  if (!movie.opening) {
    movie.opening = [];
    return movieAction(movie, "scan", "", async () => {
      countNewShapes(movie);
      movie.opening = buttons.scan(movieCanvas(movie), finePoints);
    });
  }
  movie.again = undefined;
  const thumbnails = movie.thumbnails.splice(0);
  if (thumbnails.length > 0) return thumbnailsAction(movie, thumbnails);
  const due = buttons.due();
  // A long gallery whose files are all stored must not use up the presses before the main menu has had its own.
  const untried = movie.dry > maxDryActions / 2 ? due.filter(({ presses }) => presses === 0) : [];
  const oldest = untried.find(({ scan }) => scan === untried.at(-1)?.scan);
  const button = oldest ?? due.find((other) => other === again) ?? due[0] ?? buttons.wayToHidden(buttons.shown);
  if (button) return buttonAction(movie, button);

  /** @param {string} resort */
  const isUntried = (resort) => !movie.tried.has(resort) && movie.tried.add(resort);
  const spots = unprobedSpots(movie);
  if (spots.length > 0 && isUntried("probe")) return probeMovieAction(movie, spots);
  if (movie.plays < settings.repeats && isUntried("play")) return playMovieAction(movie);
  // A button may have led to a scene with no way back.
  if (movie.dryRestarts < maxDryRestarts && buttons.wayToHidden(movie.opening)) return restartMovieAction(movie);
}

/** @param {MoviePlayer} player */
function movieIn(player) {
  const name = `movie ${moviePlayers().indexOf(player) + 1}`;
  const movie = movies.get(player) ?? {
    player, name, buttons: new MovieButtons(), opening: undefined, again: undefined, thumbnails: [],
    probed: new native.Set(), contents: new native.Set(), tried: new native.Set(), dry: 0, dryRestarts: 0, plays: 0,
  };
  movies.set(player, movie);
  return movie;
}

/** @type {Action | undefined} */
let lastMovieAction;
/** @type {Outcome} What the last action has brought, with the waits for it. */
const movieOutcome = { newResources: 0, blockedRequests: 0, links: 0 };

exposeBehavior("nextFlash", ({ newResources, links }) => {
  movieOutcome.newResources += newResources;
  movieOutcome.links += links;
  // On a slow machine or site, the work outlasts the page's settling.
  if (movieWork) return { ...scriptedAction("wait", "movies", () => {}), optional: lastMovieAction?.optional };
  afterMovieAction?.(movieOutcome);
  afterMovieAction = undefined;
  movieOutcome.newResources = movieOutcome.links = 0;
  for (const player of moviePlayers()) {
    const action = canvasOf(player)?.clientWidth && playersOpened.has(player) && nextMovieAction(movieIn(player));
    if (!action) continue;
    lastMovieAction = action;
    return action;
  }
});
