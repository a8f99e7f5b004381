// Watches what a document shows over time: links and media that come and go, and what a move changes.

const maxGlimpses = 200_000;
const maxTouched = 500;
const glimpseSelector = "a[href], area[href], img[srcset], picture, video, audio, object, embed";

/** @type {Set<string>} */
const glimpsed = new native.Set();
/** @type {string[]} */
const unreportedGlimpses = [];
let linksGlimpsed = 0;

/** @type {Set<Element>} The elements added or altered since the last move on a control. */
const touched = new native.Set();

/** @param {Element} element */
function glimpse(element) {
  const link = destinationOf(element);
  if (!link && element.matches("a, area")) return;
  const key = link || element.outerHTML;
  if (glimpsed.has(key) || glimpsed.size >= maxGlimpses) return;
  glimpsed.add(key);
  if (link) linksGlimpsed++;
  const download = element.hasAttribute("download") ? " download" : "";
  unreportedGlimpses.push(link ? `<a href="${link.replace(/&/g, "&amp;").replace(/"/g, "&quot;")}"${download}></a>` : key);
}

/** @param {Element | Document} root */
function glimpseWithin(root) {
  if (root instanceof Element && root.matches(glimpseSelector)) glimpse(root);
  for (const element of root.querySelectorAll(glimpseSelector)) glimpse(element);
}

/** @type {WeakMap<Node, number>} How often each element changed before any control was used. */
const idleChanges = new WeakMap();

/** @param {Element} element that may change all the time, as a clock or a ticker does */
const isRestless = (element) => (idleChanges.get(element) ?? 0) >= 10;

const showObserver = new MutationObserver((records) => {
  if (movesMade === 0) for (const target of new native.Set(records.map(({ target }) => target))) idleChanges.set(target, (idleChanges.get(target) ?? 0) + 1);
  for (const { type, target, addedNodes, attributeName } of records) {
    for (const node of type === "childList" ? addedNodes : [target]) {
      const element = node instanceof Element ? node : node.parentElement;
      if (!element) continue;
      if (touched.size < maxTouched && !isRestless(element)) touched.add(element);
      if (node === element && /^(href|src|srcset|)$/.test(attributeName ?? "")) glimpseWithin(element);
    }
  }
});

/** @param {Node} root */
function watchShown(root) {
  showObserver.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}
shadowRootWatchers.push(watchShown);
native.listen.call(document, "DOMContentLoaded", () => {
  glimpseWithin(document);
  watchShown(document);
});

/** Returns a number that stands for the state of what the last move changed, or 0 if it changed nothing. */
function stateOfTouched() {
  let sum = 0;
  for (const element of touched) {
    if (!element.isConnected) continue;
    const attributes = [...element.attributes].map(({ value }) => value).join();
    const state = `${attributes} ${element.textContent?.slice(0, 200)} ${element.previousElementSibling?.textContent?.slice(0, 40)}`;
    let hash = 1;
    for (let i = 0; i < state.length; i++) hash = (Math.imul(hash, 31) + state.charCodeAt(i)) | 0;
    sum = (sum + Math.imul(hash, hash | 1)) | 0;
  }
  return sum;
}
