// Runs ReplayWeb.page's service worker. The responses that it makes never pass the server, and its
// own policy allows any WebSocket and leaves some of them out. So ours is added to each of them here.
{
  const scope = /** @type {any} */ (self); // tsc knows only windows
  /** @type {Record<string, string>} */
  const offlineHeaders = { /* filled in by the server */ };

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

  /** @type {(request: Request, response: Response) => Promise<Response>} */
  const withOfflineHeaders = async (request, response) => {
    if (response.status === 0) return response; // a failure, or a redirect from the server
    const { status, statusText } = response;
    const headers = new Headers(response.headers);
    for (const [name, value] of Object.entries(offlineHeaders)) headers.append(name, value);
    const isPage = request.destination.endsWith("frame") && /^text\/html/i.test(headers.get("Content-Type") ?? "");
    const body = [204, 205, 304].includes(status) ? null : isPage ? await withEmbedsFixed(response) : response.body;
    return new Response(body, { status, statusText, headers });
  };

  // The viewer also runs this file as a plain worker, to load an archive.
  if (scope.FetchEvent) {
    const { respondWith } = scope.FetchEvent.prototype;
    scope.FetchEvent.prototype.respondWith = function (/** @type {Promise<Response>} */ pending) {
      respondWith.call(this, Promise.resolve(pending).then((response) => withOfflineHeaders(this.request, response)));
    };
  }
  scope.importScripts("replaywebpage-sw.js");
}
