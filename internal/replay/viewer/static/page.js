// Runs in every replayed page, after the rewriter's own script.
{
  const page = /** @type {any} */ (window);

  // The rewriter knows an import map's whole names, but takes one with a mapped prefix for a relative path.
  const importRewritten = page.____wb_rewrite_import__;
  /** @param {string} name */
  const hasMappedPrefix = (name) =>
    [...document.querySelectorAll("script[type=importmap]")].some((map) => {
      const prefixes = Object.keys(JSON.parse(map.textContent).imports ?? {}).filter((key) => key.endsWith("/"));
      return prefixes.some((prefix) => name.startsWith(prefix));
    });
  page.____wb_rewrite_import__ = async (/** @type {string | null} */ base, /** @type {string | undefined} */ name) => {
    const wanted = String(name ?? base);
    const isBare = !/^(\.{0,2}\/|\w+:)/.test(wanted);
    return isBare && hasMappedPrefix(wanted) ? import(wanted) : importRewritten(base, name);
  };

  // What the rewriter has missed is blocked, and the banner is to say so.
  const banners = new BroadcastChannel("copal-replay");
  document.addEventListener("securitypolicyviolation", ({ blockedURI, effectiveDirective }) => {
    if (!/^(http|ws)/.test(blockedURI) || blockedURI.startsWith(page.wbinfo.prefix)) return; // as a plug-in is, before Ruffle takes it
    banners.postMessage({ timestamp: page.wbinfo.request_ts, url: blockedURI, destination: effectiveDirective, missing: true });
  });
}
