// Plays movies for a person, in real time.

announcePlugin();
{
  const startRuffle = () => {
    if (!needsRuffle()) return;
    ruffleIsLoaded = true;
    if (!("RufflePlayer" in window)) loadRuffle({});
  };
  const watchDocument = () => {
    new MutationObserver(startRuffle).observe(document, { childList: true, subtree: true });
    startRuffle();
  };
  watchDocument();
  // A popup or a frame keeps the window of its first, blank document, and this script does not run in it again.
  addEventListener("DOMContentLoaded", watchDocument);
}
