// Ruffle's settings, which precede it in every replayed page. Movies start at once, as they did in the plug-in.
Object.assign(window, {
  RufflePlayer: {
    config: {
      autoplay: "on", splashScreen: false, unmuteOverlay: "hidden", favorFlash: false, warnOnUnsupportedContent: false,
      upgradeToHttps: false, openUrlMode: "allow", allowScriptAccess: true,
    },
  },
});
