// Reads the banner of Copal's viewer.

function readBanner() {
  const parts = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("#parts li"));
  const trouble = document.querySelector("#trouble:not([hidden]) p, #absent:not([hidden]) h1")?.textContent ?? "";
  const loaded = Boolean(document.body?.dataset.loaded);
  return { loaded, trouble, parts: [...parts].map(({ dataset }) => JSON.parse(dataset.part ?? "{}")) };
}

expose({ readBanner });
