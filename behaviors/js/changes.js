// Watches what a document shows over time: links and media that come and go, and what an action changes.

const maxSnapshots = 200_000;
const maxChangedElements = 500;
const snapshotSelector = "a[href], area[href], img[srcset], img[loading=lazy], picture, video, audio, object, embed";

/** @type {Set<string>} */
const snapshotKeys = new native.Set();
/** @type {string[]} */
const unreportedSnapshots = [];
let linksSeen = 0;
let elementsAdded = 0;
let removedText = 0; // characters, since the document began

/** @type {Set<Element>} The elements added or altered since the last move on a control. */
const changedElements = new native.Set();

const maxLinesNoted = 20_000;
/** @type {Set<Element>} Those that have got new text since the last look. */
const filledElements = new native.Set();
/** @type {Set<string>} */
const notedLines = new native.Set();
/** @type {string[]} */
const unreportedLines = [];

/** @type {Array<(element: Element) => void>} Each is told of every element that is added or altered. */
const changeWatchers = [];

/** @param {Element} element */
function snapshotElement(element) {
  const link = destinationOf(element);
  if (!link && element.matches("a, area")) return;
  const key = link || element.outerHTML;
  if (snapshotKeys.has(key) || snapshotKeys.size >= maxSnapshots) return;
  snapshotKeys.add(key);
  if (link) linksSeen++;
  const download = element.hasAttribute("download") ? " download" : "";
  unreportedSnapshots.push(link ? `<a href="${link.replace(/&/g, "&amp;").replace(/"/g, "&quot;")}"${download}></a>` : key);
}

/** @param {Element | Document} root */
function snapshotWithin(root) {
  if (root instanceof Element && root.matches(snapshotSelector)) snapshotElement(root);
  for (const element of root.querySelectorAll(snapshotSelector)) snapshotElement(element);
}

/** @type {WeakMap<Node, number>} How often each element changed before any control was used. */
const idleChanges = new WeakMap();

/** @param {Element} element that may change all the time, as a clock or a ticker does */
const changesConstantly = (element) => (idleChanges.get(element) ?? 0) >= 10;

const contentObserver = new MutationObserver((records) => {
  if (actionCount === 0) {
    const targets = new native.Set(records.map(({ target }) => target));
    for (const target of targets) idleChanges.set(target, (idleChanges.get(target) ?? 0) + 1);
  }
  for (const { type, target, addedNodes, removedNodes, attributeName } of records) {
    markStale(type === "characterData" ? target.parentElement : target);
    for (const node of removedNodes) removedText += node.textContent?.length ?? 0;
    for (const node of type === "childList" ? addedNodes : [target]) {
      const element = node instanceof Element ? node : node.parentElement;
      if (!element) continue;
      if (type === "childList" && node === element && !changesConstantly(/** @type {Element} */ (target))) elementsAdded++;
      for (const watch of changeWatchers) watch(element);
      if (changedElements.size < maxChangedElements && !changesConstantly(element)) changedElements.add(element);
      if (actionCount > 0 && type !== "attributes" && filledElements.size < maxChangedElements) filledElements.add(element);
      if (node === element && /^(href|src|srcset|)$/.test(attributeName ?? "")) snapshotWithin(element);
    }
  }
});

/** @param {Node} root */
function observeContent(root) {
  contentObserver.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}
shadowRootWatchers.push(observeContent);
watchEachDocument(() => {
  const begin = () => {
    snapshotWithin(document);
    observeContent(document);
  };
  if (document.readyState === "loading") native.listen.call(document, "DOMContentLoaded", begin);
  else begin();
});

/** Notes the text that the last control has put into the page, since the next may replace it. */
function noteAddedText() {
  for (const element of filledElements) {
    const isOutermost = !element.parentElement || !filledElements.has(element.parentElement);
    if (!(element instanceof HTMLElement) || !isOutermost || changesConstantly(element) || !element.checkVisibility()) continue;
    for (const line of element.innerText.split("\n")) {
      if (line && !notedLines.has(line) && notedLines.size < maxLinesNoted) unreportedLines.push(line);
      if (notedLines.size < maxLinesNoted) notedLines.add(line);
    }
  }
  filledElements.clear();
}

/** Returns a hash of the state of what the last action changed, or 0 if it changed nothing. */
function hashOfChanges() {
  let sum = 0;
  for (const element of changedElements) {
    if (!element.isConnected) continue;
    const attributes = [...element.attributes].map(({ value }) => value).join();
    const state = `${attributes} ${element.textContent?.slice(0, 200)} ${element.previousElementSibling?.textContent?.slice(0, 40)}`;
    const hash = hashOf(state);
    sum = (sum + Math.imul(hash, hash | 1)) | 0;
  }
  return sum;
}

/** @param {string} text */
function hashOf(text) {
  let hash = 1;
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) >>> 0;
  return hash;
}
