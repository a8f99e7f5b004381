// Takes a player that a script feeds, with no manifest, to its end. Only the script knows the URLs of the pieces,
// and it asks for the next when little is left to play. So Copal seeks to the end of what is buffered, again and again.

/**
 * @typedef {object} Playback
 * @property {unknown} source
 * @property {number} reached the second up to which the media has been loaded
 * @property {number} idleSeeks those since it last grew
 * @property {typeof mediaTraffic} traffic as it was then
 * @property {number} lead the most by which it has been ahead of playing at twice the speed
 * @property {number} leadAt when that was, in real seconds
 * @property {boolean} done
 */

const maxIdleSeeks = 4;

/** @type {Map<HTMLMediaElement, Playback>} */
const playbacks = new native.Map();

/** @type {Set<number>} The stated lengths of the media that needs no more seeking, in whole seconds. */
const finishedLengths = new native.Set();

/** @param {number} duration which some players of live streams set to a huge number */
const isStatedLength = (duration) => duration < 30 * 24 * 3600;

/**
 * Returns what identifies the MediaSource that feeds a player, if one does.
 * @param {HTMLMediaElement} player
 */
function mediaSourceOf(player) {
  if (player.srcObject) return player.srcObject instanceof MediaStream ? undefined : player.srcObject; // a worker's
  return mediaSourceURLs.has(player.currentSrc) && player.networkState !== player.NETWORK_EMPTY ? player.currentSrc : undefined;
}

/**
 * Returns the second up to which a player's media is buffered, going on from `from`.
 * @param {HTMLMediaElement} player
 * @param {number} from
 * @param {boolean} crossGap the player has had its chance to fill it
 */
function bufferedUntil({ buffered, duration }, from, crossGap) {
  const longestGap = 15;
  let allowed = crossGap ? longestGap : mediaTolerance;
  if (!isStatedLength(duration)) allowed = Infinity; // its times may start anywhere, and jump
  let end = from;
  for (let i = 0; i < buffered.length; i++) {
    if (buffered.start(i) <= end + allowed) end = Math.max(end, buffered.end(i));
  }
  return end;
}

/**
 * Notes how far a player has got, and returns why it needs no more seeking, if it does not.
 * @param {HTMLMediaElement} player
 * @param {Playback} playback
 * @returns {{ result: string, lacking?: boolean } | undefined}
 */
function checkPlayback(player, playback) {
  const before = playback.traffic;
  const reached = bufferedUntil(player, playback.reached, playback.idleSeeks >= maxIdleSeeks - 1);
  const now = native.now() / 1000;
  if (reached > playback.reached) {
    Object.assign(playback, { reached, idleSeeks: 0, traffic: { ...mediaTraffic } });
    if (reached - 2 * now > playback.lead) Object.assign(playback, { lead: reached - 2 * now, leadAt: now });
    if (mediaTraffic.ranged > before.ranged && mediaTraffic.whole === before.whole) {
      return { result: "it asks for ranges of files, which Copal fetches completely" };
    }
  } else if (mediaTraffic.open === 0) {
    playback.idleSeeks++;
  }

  const hasLength = isStatedLength(player.duration);
  const position = `${Math.round(reached)} s` + (hasLength ? ` of ${Math.round(player.duration)} s` : "");
  if (reached >= player.duration - mediaTolerance) return { result: "it is loaded to its end" };
  if (player.error) return { result: `a player failed at ${position}`, lacking: true };
  if (mediaTraffic.fedBytes > settings.media.maxBytes) {
    return { result: `a player's media is over the size limit at ${position} (--max-media raises it)`, lacking: true };
  }
  if (!hasLength && now - playback.leadAt > settings.media.liveSeconds) return { result: "it is live (--live-time records more)" };
  if (playback.idleSeeks < maxIdleSeeks) return;
  if (hasLength || mediaTraffic.failed > before.failed) return { result: `a player stopped loading at ${position}`, lacking: true };
  return { result: `it asks for nothing after ${position}` };
}

/**
 * @param {HTMLMediaElement} player
 * @param {Playback} playback
 */
function seekToBufferEnd(player, { reached, idleSeeks }) {
  const margin = 0.2; // outside of its buffer, a player would start afresh
  if (player.buffered.length > 0 && mediaTraffic.open === 0) player.currentTime = Math.max(0, reached - margin);
  player.play().catch(() => {}); // some load nothing while paused
  const waited = new native.Promise((done) => native.setTimeout(done, 400));
  const isSlow = idleSeeks > 0 || mediaTraffic.open > 0;
  awaitWork(isSlow ? waited : native.Promise.race([waited, firstEvent(player, "seeked")]));
  // Others look at their buffer on a timer. The clock jumps to this one, and runs theirs on the way.
  if (idleSeeks > 0 && mediaTraffic.open === 0) setTimeout(() => {}, 3000);
}

/** @param {HTMLMediaElement[]} players */
function trackPlaybacks(players) {
  for (const player of new native.Set([...playbacks.keys(), ...players])) {
    const source = mediaSourceOf(player);
    if (!source) playbacks.delete(player);
    else if (playbacks.get(player)?.source !== source) {
      const traffic = { ...mediaTraffic };
      playbacks.set(player, { source, reached: 0, idleSeeks: 0, traffic, lead: -Infinity, leadAt: native.now() / 1000, done: false });
    }
  }
}

/** Reports the media that the page took out of its player before Copal came to it. */
function reportClosedSources() {
  for (const [source, length] of partlyFedSources) {
    if (source.readyState !== "closed") continue;
    partlyFedSources.delete(source);
    if (isStatedLength(length) && !finishedLengths.has(Math.round(length))) {
      unreported.limits.push("the page closed a player before its media was loaded to the end");
    }
  }
}

/** Returns the action that makes the players ask for more, if any has more to ask for. */
function nextSeek() {
  if (settings.media.none) return;
  // Nothing tells which player a manifest belongs to. If there are too few, all players are taken to their ends.
  const manifests = mediaTraffic.manifests || mediaTraffic.playlists;
  if (manifests > 0 && manifests >= playbacks.size) return;

  /** @type {Array<[HTMLMediaElement, Playback]>} */
  const unfinished = [];
  for (const [player, playback] of playbacks) {
    const hasBegun = playback.reached > 0 || player.buffered.length > 0 || mediaTraffic.open > 0;
    if (playback.done || player.mediaKeys || !hasBegun) continue;
    const end = checkPlayback(player, playback);
    if (!end) {
      unfinished.push([player, playback]);
      continue;
    }
    playback.done = true;
    finishedLengths.add(Math.round(player.duration));
    unreported.log.push({ verb: "stop", target: player.localName, result: end.result });
    if (end.lacking) unreported.limits.push(end.result);
  }
  if (unfinished.length === 0) {
    if (manifests === 0) reportClosedSources();
    return;
  }
  const target = unfinished.slice(0, 10).map(([player, { reached }]) => `${player.localName} to ${Math.round(reached)} s`);
  return scriptedAction("seek", target.join(", "), () => {
    for (const [player, playback] of unfinished) seekToBufferEnd(player, playback);
  });
}
