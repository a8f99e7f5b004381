/** Resolves once the page and its article's image have loaded. */
function awaitImage() {
  return new Promise((resolve) => {
    const check = () => {
      const image = /** @type {HTMLImageElement?} */ (document.querySelector("main img"));
      if (document.readyState === "complete" && image?.naturalWidth) resolve(true);
    };
    document.addEventListener("load", check, true);
    addEventListener("load", check);
    check();
  });
}

expose({ awaitImage });
