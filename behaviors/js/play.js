// Starts each player, so that it asks for its media, and stops it again: the recorder fetches the rest.
// mediaseek.js is for the players whose rest the recorder cannot find.

/** @type {WeakSet<HTMLMediaElement>} */
const playersStarted = new WeakSet();

/** @type {Set<HTMLMediaElement>} Those in no document too, as of `new Audio`. */
const playing = new native.Set();

intercept(HTMLMediaElement.prototype, "play", (play, player, args) => {
  playing.add(player);
  return Reflect.apply(play, player, args);
});

intercept(HTMLMediaElement.prototype, "setMediaKeys", (set, player, args) => {
  if (args[0]) unreported.limits.push("a player uses DRM, so its media will not play from the archive");
  return Reflect.apply(set, player, args);
});

function pausePlayers() {
  for (const player of playing) player.pause();
  playing.clear();
}

/** Returns the boxes in which scripts have drawn controls around players that have their media. */
function playerControlBoxes() {
  const barHeight = 120;
  const loaded = [...document.querySelectorAll("video, audio")].filter((player) => /** @type {HTMLMediaElement} */ (player).readyState > 0);
  return loaded.flatMap((player) => {
    const box = ancestry(player).slice(1, 4).find((outer) => outer.querySelector("[role=slider], input[type=range]"));
    return box && !isPageRoot(box) && box.clientHeight <= player.clientHeight + barHeight ? [box] : [];
  });
}

exposeBehavior("nextPlay", () => {
  const played = [...playing];
  pausePlayers();
  const players = allElements().filter((element) => element instanceof HTMLMediaElement);
  trackPlaybacks([...players, ...played]);
  const waiting = players.filter((player) => !playersStarted.has(player));
  if (waiting.length === 0) return nextSeek();
  return scriptedAction("play", waiting.map((player) => player.localName).slice(0, 10).join(", "), () => {
    for (const player of waiting) {
      playersStarted.add(player);
      player.play().catch(() => {}); // the recorder sees why
    }
  });
});

/**
 * Reports whether a control says that it plays, or lies over a player that has no media yet.
 * @param {Element} element
 * @param {string} label
 */
function startsPlayer(element, label) {
  if (label ? label.length < 40 && saysPlay(label) : /\bplay\b/i.test(hintsOf(element))) return true;
  const box = element.getBoundingClientRect();
  const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
  return [...document.querySelectorAll("video")].some((player) => {
    const { left, top, width, height } = player.getBoundingClientRect();
    return player.readyState === 0 && Math.abs(x - left - width / 2) < width / 4 && Math.abs(y - top - height / 2) < height / 4;
  });
}
