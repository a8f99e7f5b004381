/** Resolves once the page and its article's picture have loaded. */
function awaitPicture() {
  return new Promise((resolve) => {
    const look = () => document.readyState === "complete" && /** @type {HTMLImageElement?} */ (document.querySelector("main img"))?.naturalWidth && resolve(true);
    document.addEventListener("load", look, true);
    addEventListener("load", look);
    look();
  });
}

expose({ awaitPicture });
