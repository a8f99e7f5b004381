// Watches what scripts download for their players, and what they feed to a MediaSource.

/** What this document's scripts have downloaded. */
const mediaTraffic = {
  manifests: 0, // those that name a whole stream, which Copal follows by itself
  playlists: 0, // HLS media playlists, which may be parts of those
  open: 0, // binary bodies that are still arriving
  whole: 0, // binary bodies, by how they ended
  ranged: 0,
  failed: 0, // requests of any type
  fedBytes: 0,
};

/** @type {Set<string>} The blob: URLs that stand for a MediaSource. */
const mediaSourceURLs = new native.Set();

/** @type {Map<MediaSource, number>} The stated length in seconds of each that has been fed only in part. */
const partlyFedSources = new native.Map();

/** How many seconds may lie between buffered ranges, or before the end, with nothing missing. */
const mediaTolerance = 0.5;

/**
 * @param {unknown} body
 * @param {number} status
 */
function countMediaBody(body, status) {
  const headLength = 2048;
  let head = typeof body === "string" ? body.slice(0, headLength) : "";
  if (body instanceof XMLDocument) head = `<${body.documentElement?.localName}>`;
  if (body instanceof ArrayBuffer) head = String.fromCharCode(...new Uint8Array(body, 0, Math.min(headLength, body.byteLength)));

  if (status === 206) mediaTraffic.ranged++;
  else if (status !== 200) return;
  else if (/^[^#<]{0,8}#EXTM3U/.test(head)) mediaTraffic[head.includes("#EXTINF") ? "playlists" : "manifests"]++;
  else if (/^[^#<]{0,8}(<[?!][^>]*>\s*){0,9}<([\w.-]+:)?MPD[\s>]/.test(head)) mediaTraffic.manifests++;
  else if (body instanceof ArrayBuffer) mediaTraffic.whole++;
}

/** @type {WeakSet<Response | XMLHttpRequest>} Copal follows only what was asked for by GET, over HTTP. */
const plainDownloads = new WeakSet();

intercept(window, "fetch", (send, self, args) => {
  const responding = Reflect.apply(send, self, args);
  if (!/^get$/i.test(args[1]?.method ?? args[0]?.method ?? "GET")) return responding;
  return responding.then(
    (/** @type {Response} */ response) => {
      if (response.url.startsWith("http")) plainDownloads.add(response);
      if (response.status >= 400) mediaTraffic.failed++;
      return response;
    },
    (/** @type {Error | undefined} */ error) => {
      if (error?.name === "TypeError") mediaTraffic.failed++; // and not an abort
      throw error;
    },
  );
});

for (const name of ["text", "arrayBuffer"]) {
  intercept(Response.prototype, name, (read, response, args) => {
    const reading = Reflect.apply(read, response, args);
    const binary = Number(name === "arrayBuffer");
    mediaTraffic.open += binary;
    reading
      .then((/** @type {unknown} */ body) => plainDownloads.has(response) && countMediaBody(body, response.status))
      .catch(() => {}) // the page has its own promise
      .then(() => (mediaTraffic.open -= binary));
    return reading;
  });
}

/** @type {WeakSet<XMLHttpRequest>} */
const openBinaryRequests = new WeakSet();

/** @this {XMLHttpRequest} */
function countRequestState() {
  if (this.readyState === XMLHttpRequest.HEADERS_RECEIVED && this.responseType === "arraybuffer") {
    openBinaryRequests.add(this);
    mediaTraffic.open++;
    return;
  }
  if (this.readyState !== XMLHttpRequest.LOADING && openBinaryRequests.delete(this)) mediaTraffic.open--;
  if (this.readyState !== XMLHttpRequest.DONE || !plainDownloads.has(this)) return;
  if (this.status >= 400) mediaTraffic.failed++;
  else if (this.responseURL.startsWith("http") && this.responseType !== "json") countMediaBody(this.response, this.status);
}

/** @this {XMLHttpRequest} */
function countRequestError() {
  if (plainDownloads.has(this)) mediaTraffic.failed++;
}

intercept(XMLHttpRequest.prototype, "open", (open, request, args) => {
  const result = Reflect.apply(open, request, args);
  if (/^get$/i.test(args[0])) plainDownloads.add(request);
  else plainDownloads.delete(request);
  native.listen.call(request, "readystatechange", countRequestState, true);
  native.listen.call(request, "error", countRequestError, true);
  return result;
});

intercept(URL, "createObjectURL", (create, self, args) => {
  const url = Reflect.apply(create, self, args);
  if (args[0] instanceof MediaSource) mediaSourceURLs.add(url);
  return url;
});

intercept(MediaSource.prototype, "addSourceBuffer", (add, source, args) => {
  const buffer = Reflect.apply(add, source, args);
  native.listen.call(buffer, "updateend", () => {
    if (source.readyState === "closed" || ![...source.sourceBuffers].includes(buffer) || buffer.buffered.length === 0) return;
    const end = buffer.buffered.end(buffer.buffered.length - 1);
    if (end < source.duration - mediaTolerance) partlyFedSources.set(source, source.duration);
    else partlyFedSources.delete(source);
  });
  return buffer;
});

intercept(MediaSource.prototype, "endOfStream", (end, source, args) => {
  if (!args[0]) partlyFedSources.delete(source); // an argument is an error
  return Reflect.apply(end, source, args);
});

intercept(SourceBuffer.prototype, "appendBuffer", (append, buffer, args) => {
  Reflect.apply(append, buffer, args);
  mediaTraffic.fedBytes += args[0].byteLength;
  awaitWork(firstEvent(buffer, "updateend"));
});
