// Plays movies for a person, in real time.

announcePlugin();
{
  const startRuffle = () => {
    if (!needsRuffle()) return;
    ruffleIsLoaded = true;
    if (!("RufflePlayer" in window)) loadRuffle({});
  };
  watchEachDocument(() => {
    new MutationObserver(startRuffle).observe(document, { childList: true, subtree: true });
    document.addEventListener("readystatechange", startRuffle);
    startRuffle();
  });
}
