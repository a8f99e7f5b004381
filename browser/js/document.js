// Serializes a document in its current state.

const maxMarkup = 32 << 20;
const maxText = 1 << 20;

/**
 * Returns the rules of the sheets that scripts filled, as styled-components and similar libraries do.
 * @param {Array<Document | ShadowRoot>} roots
 */
function scriptedRules(roots) {
  const sheets = new native.Set(roots.flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets]));
  let css = "";
  for (const sheet of sheets) {
    if (sheet.href || sheet.ownerNode?.textContent?.includes("{")) continue;
    for (const { cssText } of sheet.cssRules) if (cssText.includes("url(")) css += cssText + "\n";
  }
  return css;
}

function snapshot() {
  const shadows = allElements().flatMap((element) => shadowRootOf(element) ?? []);
  const root = document.documentElement;
  let html = "";
  if (root) {
    const bare = /** @type {Element} */ (document.implementation.createHTMLDocument().importNode(root, false)).outerHTML;
    const end = Math.max(0, bare.lastIndexOf("</"));
    const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) + "\n" : "";
    html = doctype + bare.slice(0, end) + root.getHTML({ shadowRoots: shadows }) + bare.slice(end);
  }
  const shown = [document.body, ...shadows.flatMap((shadow) => [...shadow.children])];
  const text = shown.map((element) => (element instanceof HTMLElement && element.checkVisibility() ? element.innerText : ""));
  return {
    url: performance.getEntriesByType("navigation")[0]?.name ?? location.href,
    location: location.href,
    baseURL: document.baseURI,
    encoding: document.characterSet,
    title: String(document.title),
    text: text.join("\n").trim().slice(0, maxText),
    html: html.slice(0, maxMarkup),
    css: scriptedRules([document, ...shadows]).slice(0, maxMarkup),
  };
}

/** @param {Storage} storage */
const itemsOf = (storage) => Object.fromEntries(Object.keys(storage).map((key) => [key, storage.getItem(key)]));

const state = () => ({ url: location.href, local: itemsOf(localStorage), session: itemsOf(sessionStorage) });

/** Returns the short items of localStorage, among which a reader's choices are. */
function settingsStored() {
  const [most, longest] = [200, 200];
  const items = Object.keys(localStorage).slice(0, most).map((key) => [key, localStorage.getItem(key) ?? ""]);
  return Object.fromEntries(items.filter(([, value]) => value.length <= longest));
}

expose({ snapshot, state, settingsStored });
