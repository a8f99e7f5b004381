// Runs ReplayWeb.page's service worker as a rewriter only: Copal's server says which record answers each request.
{
  const scope = /** @type {any} */ (self); // tsc knows only windows
  /** @type {Record<string, string>} */
  const offlineHeaders = { /* filled in by the server */ };
  const replayURL = /^(https?:\/\/[^/]+\/web\/(\d*)[a-z]+_\/)(.+)/;
  const recordURL = /^\/copal\/record\/(\d*)id_\/(.+)/;
  const rewritersOwn = /^\/static\/(wombat\w*\.js$|proxy\/)/;
  const archivedHeader = /^x-archive-orig-/;
  const banners = new BroadcastChannel("copal-replay");
  const fetchFromServer = fetch;

  /**
   * Leaves Copal's own addresses to the server, and tells it what the rewriter would not pass on.
   * @param {any} event a FetchEvent
   */
  const route = (event) => {
    /** @type {Request} */
    const request = event.request;
    const url = new URL(request.url);
    if (url.origin !== location.origin || rewritersOwn.test(url.pathname)) return;
    if (replayURL.test(request.url)) {
      const headers = new Headers(request.headers);
      headers.set("X-Copal-Document", event.resultingClientId || event.clientId);
      headers.set("X-Copal-Destination", request.destination);
      headers.set("X-Copal-Range", headers.get("Range") ?? "");
      headers.delete("Range"); // it would cut the server's range again
      Object.defineProperty(request, "headers", { value: headers });
      return;
    }
    event.stopImmediatePropagation();
    const [, prefix, , referrer] = replayURL.exec(request.referrer) ?? [];
    const meant = prefix && request.destination !== "document" && URL.parse(url.pathname + url.search, referrer);
    if (meant) event.respondWith(Response.redirect(prefix + meant.href, 307)); // a path that was not rewritten
  };

  /**
   * Returns the archived response that the server has wrapped, and tells the banners of it.
   * @type {(timestamp: string, url: string, options: RequestInit) => Promise<Response>}
   */
  const fetchRecord = async (timestamp, url, options) => {
    const address = "/copal/record?" + new URLSearchParams({ timestamp, url });
    const wrapped = await fetchFromServer(address, { ...options, credentials: "same-origin" }).catch((error) => {
      banners.postMessage({ trouble: "Copal's server does not answer. Load the page again when it is back." });
      throw error;
    });
    if (!wrapped.ok) {
      const trouble = await wrapped.text();
      banners.postMessage({ trouble });
      return new Response(trouble, { status: 404, headers: { "Content-Type": "text/plain; charset=utf-8" } });
    }
    const headers = new Headers();
    for (const [name, value] of wrapped.headers) {
      if (archivedHeader.test(name)) headers.append(name.replace(archivedHeader, ""), value);
    }
    const part = wrapped.headers.get("X-Copal-Part");
    const destination = new Headers(options.headers).get("X-Copal-Destination");
    if (part) banners.postMessage({ ...JSON.parse(part), timestamp, url, destination });
    return new Response(wrapped.body, { headers });
  };

  /**
   * The viewer turns an <embed> of no stated type into an <iframe>, and leaves that open: no movie
   * plays, and the rest of the page is lost. Bytes pass as characters, whatever the page's encoding.
   * @param {Response} page
   */
  const withEmbedsFixed = async (page) => {
    const bytes = new Uint8Array(await page.arrayBuffer());
    const converted = /<iframe( [^>]*) sandbox="allow-same-origin allow-scripts"\/?>/g;
    if (new TextDecoder("latin1").decode(bytes).search(converted) < 0) return bytes;
    const html = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("").replace(converted, (tag, attributes) =>
      /src="[^"]*\.swf[?#"]/i.test(attributes) ? `<embed type="application/x-shockwave-flash"${attributes}>` : tag + "</iframe>");
    return Uint8Array.from(html, (character) => character.charCodeAt(0));
  };

  /**
   * The rewriter's responses never pass the server, and its own policy allows any WebSocket. So ours is added to each.
   * @type {(request: Request, response: Response) => Promise<Response>}
   */
  const finish = async (request, response) => {
    if (response.status === 0) return response; // a failure, or a redirect from the server
    const { status, statusText } = response;
    const headers = new Headers(response.headers);
    const moved = headers.get("X-Copal-Moved");
    if (moved) return Response.redirect(moved, status);
    for (const [name, value] of Object.entries(offlineHeaders)) headers.append(name, value);
    const isPage = request.destination.endsWith("frame") && /^text\/html/i.test(headers.get("Content-Type") ?? "");
    const body = [204, 205, 304].includes(status) ? null : isPage ? await withEmbedsFixed(response) : response.body;
    return new Response(body, { status, statusText, headers });
  };

  scope.addEventListener("fetch", route);
  // A window that was reloaded with Shift has no worker until it is claimed.
  scope.addEventListener("message", (/** @type {any} */ event) => event.data === "claim" && event.waitUntil(scope.clients.claim()));
  scope.fetch = (/** @type {RequestInfo} */ input, /** @type {RequestInit} */ options) => {
    const [, timestamp, url] = recordURL.exec(typeof input === "string" ? input : "") ?? [];
    return url ? fetchRecord(timestamp, url, options) : fetchFromServer(input, options);
  };
  const { respondWith } = scope.FetchEvent.prototype;
  scope.FetchEvent.prototype.respondWith = function (/** @type {Promise<Response>} */ pending) {
    respondWith.call(this, Promise.resolve(pending).then((response) => finish(this.request, response)));
  };
  scope.importScripts("replaywebpage-sw.js");

  // It takes a record's hints from a WARC file, but not from a server. Without them, it would play a rendition that was not captured.
  const { collections } = scope.sw;
  const getColl = collections.getColl.bind(collections);
  collections.getColl = async (/** @type {string} */ name) => {
    const collection = await getColl(name);
    if (collection) collection.store.getResource = getResourceWithHints;
    return collection;
  };

  /** @this {any} the collection's store */
  async function getResourceWithHints(/** @type {unknown[]} */ ...args) {
    const response = await Object.getPrototypeOf(this).getResource.apply(this, args);
    const hints = response?.headers.get("X-Copal-Hints");
    if (hints) response.extraOpts = JSON.parse(hints);
    return response;
  }
}
