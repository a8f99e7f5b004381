// Shows the archived page that the window's address names, and keeps the address and the banner in step with it.

import { drawPage, drawParts, drawTrouble, element } from "./banner.js";
import { timestampOf } from "./dates.js";
import { startRewriter } from "./rewriter.js";

const frame = /** @type {HTMLIFrameElement} */ (element("page"));
const maxParts = 500;
const maxPages = 20;

/** @type {Map<string, Map<string, import("./banner.js").Part>>} by their page's timestamp, and then by URL */
const parts = new Map();
/** @type {{timestamp: string, url: string, time?: string}} */
let shown = { timestamp: "", url: "" };

/** @param {string} address */
function placeOf(address) {
  const [, timestamp = "", url = ""] = /^https?:\/\/[^/]+\/web\/(\d+)(?:[a-z]+_)?\/(.+)/.exec(address) ?? [];
  return { timestamp, url };
}

function redrawParts() {
  drawParts([...(parts.get(shown.timestamp)?.values() ?? [])], shown.time ?? new Date().toISOString());
}

/** @param {MessageEvent} message from the service worker, or from a page */
function notePart({ data }) {
  if (data.trouble) return drawTrouble(data.trouble);
  const known = parts.get(data.timestamp) ?? new Map();
  parts.set(data.timestamp, known);
  if (parts.size > maxPages) parts.delete([...parts.keys()].find((timestamp) => timestamp !== shown.timestamp) ?? "");
  if (known.size < maxParts && !known.has(data.url)) {
    known.set(data.url, data);
    redrawParts();
  }
}

/** @param {{timestamp: string, url: string}} place */
async function ask(place) {
  const response = await fetch("/copal/about?" + new URLSearchParams(place), { signal: AbortSignal.timeout(60_000) });
  if (!response.ok) throw new Error(await response.text());
  return /** @type {import("./banner.js").About} */ (await response.json());
}

/** Notes where the frame is now. A page may move without loading anything. */
function followFrame() {
  const place = placeOf(frame.contentDocument?.location.href ?? "");
  document.title = frame.contentDocument?.querySelector("title")?.textContent || shown.url || "Copal";
  if (!place.url) return;
  const address = `/web/${place.timestamp}/${place.url}`;
  if (location.href !== new URL(address, location.href).href) history.replaceState(null, "", address);
  Object.assign(element("address"), element("address").matches(":focus") ? {} : { value: place.url });
}

/** @type {Document | null} */
let described = null;
/** @type {{time?: string, words: string}} */
let expected = { words: "the date that was asked for" };

/** Describes the frame's document, if it is a new one. */
async function describeDocument() {
  const content = frame.contentDocument;
  const loadedAs = content?.defaultView?.performance.getEntriesByType("navigation")[0]?.name;
  if (content === described || !placeOf(content?.location.href ?? "").url) return;
  described = content;
  const { timestamp } = placeOf(content?.location.href ?? "");
  const url = (placeOf(loadedAs ?? "").url || loadedAs || "").split("#")[0];
  const about = await ask({ timestamp, url });
  if (content !== described) return;
  for (const known of parts.values()) known.delete(url); // it is no part of the page that linked to it
  shown = { timestamp, url, time: about.time };
  drawPage(about, expected);
  redrawParts();
  if (about.time) expected = { time: about.time, words: "the page before it" };
}

/** @param {Error} error */
function report(error) {
  const isUnanswered = error instanceof TypeError;
  drawTrouble(isUnanswered ? "Copal's server does not answer. Load the page again when it is back." : error.message);
}

async function start() {
  const place = placeOf(location.href);
  const [about] = await Promise.all([ask(place), startRewriter()]);
  expected.time = about.asked;
  frame.src = `/web/${place.timestamp}mp_/${about.url}${location.hash}`;
  frame.addEventListener("load", () => describeDocument().then(() => (document.body.dataset.loaded = "yes"), report));
  setInterval(() => {
    followFrame();
    describeDocument().catch(report);
  }, 200);
}

new BroadcastChannel("copal-replay").addEventListener("message", notePart);
element("dates").addEventListener("change", ({ target }) => {
  const { value } = /** @type {HTMLSelectElement} */ (target);
  if (value) location.assign(value);
});
element("go").addEventListener("submit", (event) => {
  event.preventDefault();
  const typed = /** @type {HTMLInputElement} */ (element("address")).value.trim();
  location.assign(`/web/${shown.timestamp || timestampOf(new Date().toISOString())}/${typed}`);
});
start().catch(report);
