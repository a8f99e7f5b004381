// Knows a control again on the site's other pages, so that one that does the same on all of them is skipped.

/** @type {Record<string, boolean> | undefined} By key: whether the control loads anything. A replay has none. */
let sharedControls;
let sharedSkipped = 0;

const stateAttribute = /^(style|class|tabindex|aria-(?!label$).*|checked|open|hidden)$/;
const maxPartsRead = 500; // of a region
const maxNamedEarly = 2000;

/** @type {{ scan: number, byRegion: Map<Element, string> }} What hiddenDataOf has found since the last scan. */
let regionData = { scan: 0, byRegion: new native.Map() };

expose({
  /**
   * @param {Record<string, boolean>} shared
   * @param {Parameters<typeof setStanding>[0]} standing
   */
  setShared(shared, standing) {
    sharedControls = shared;
    setStanding(standing);
  },
});

/**
 * Returns an element's attributes, but for those that only tell its state.
 * @param {Element} element
 */
function markupOf(element) {
  const attributes = [...element.attributes].filter(({ name }) => !stateAttribute.test(name));
  const valueOf = (/** @type {Attr} */ { name, value }) => (name === "href" && destinationOf(element)) || value;
  return [element.localName, ...attributes.map((attribute) => `${attribute.name}=${valueOf(attribute)}`)].join(" ");
}

/**
 * Returns what an element holds for scripts: its data and its inline handlers.
 * @param {Element} element
 */
function dataOf(element) {
  const names = element.getAttributeNames().filter((name) => /^(data-|on|hx-)/.test(name));
  return names.map((name) => `${name}=${element.getAttribute(name)}`).join(" ");
}

/**
 * Returns the parts of the page that a control says it acts on, and the one around it.
 * @param {Element} element
 */
function regionsOf(element) {
  const names = [...element.attributes].flatMap(({ name, value }) => {
    if (/^(aria-controls|aria-owns|popovertarget|commandfor|for)$/.test(name)) return value.split(" ");
    return name === "href" || name.startsWith("data-") ? [value.replace(/^#/, "")] : [];
  });
  const named = names.flatMap((name) => document.getElementById(name) ?? []);
  const around = nearestAncestors(element, 2).findLast((outer) => !isPageRoot(outer)) ?? element.nextElementSibling;
  return around ? [...named, around] : named;
}

/**
 * Returns what a region hides that may load something once it is shown. Its plain links are found without that.
 * @param {Element} region
 */
function hiddenDataOf(region) {
  if (regionData.scan !== scanCount) regionData = { scan: scanCount, byRegion: new native.Map() };
  const known = regionData.byRegion.get(region);
  if (known !== undefined) return known;
  const found = new native.Set();
  const parts = region.getElementsByTagName("*");
  for (let i = 0, part = region; part && i < maxPartsRead; part = parts[i++]) {
    const isMedia = /^(img|iframe|video|audio|source|object|embed)$/.test(part.localName);
    const data = part instanceof HTMLTemplateElement ? part.innerHTML : isMedia ? markupOf(part) : dataOf(part);
    if (data && !(part.checkVisibility() && part.getBoundingClientRect().height > 0)) found.add(data);
  }
  const data = [...found].join();
  regionData.byRegion.set(region, data);
  return data;
}

/**
 * Reports whether a control is known by its kind. Its words are only the page's text, and few of its kind are tried anyway.
 * @param {Control} control
 */
function isKnownByKind(control) {
  const { element, verb, isGuess, isLink } = control;
  return isLink || isGuess || verb === "hover" || isSelfLink(element) || onlyScrolls(control) || holdsControls(element);
}

/**
 * Returns the name of a control on every page of the site: a hash of its place, its markup, its handlers and what it may show.
 * @param {Control} control
 */
function sharedKeyOf(control) {
  if (control.sharedKey) return control.sharedKey;
  const { element, verb, label, controlType } = control;
  const evidence = [verb, handlersOf(element)];
  if (!isPageRoot(element)) {
    const fileType = destinationOf(element).match(/\.\w{2,4}$/)?.[0] ?? ""; // a script may take over the links to pictures alone
    evidence.push(signatureOf(element), controlType, isKnownByKind(control) ? dataOf(element) + fileType : label + markupOf(element));
    evidence.push(ancestry(parentOf(element)).map((outer) => (isPageRoot(outer) ? "" : dataOf(outer))).join(""));
    evidence.push(...regionsOf(element).map(hiddenDataOf));
    const picture = element.matches("img") ? element : element.querySelector("img");
    if (picture && (element.textContent?.length ?? 0) < shortText) evidence.push(picture.getAttribute("src") ?? "");
  }
  control.sharedKey = longHashOf(evidence.join("\n"));
  return control.sharedKey;
}

/**
 * Returns the name of a link together with its address, for the links that a router takes over.
 * @param {Control} control
 */
const linkKeyOf = (control) => longHashOf(sharedKeyOf(control) + destinationOf(control.element));

/**
 * Names a control that has just appeared, since it may be hidden or gone when its turn comes.
 * @param {Control} control
 */
function nameIfRevealed(control) {
  if (sharedControls && control.opener && controls.size < maxNamedEarly) unlessItThrows(control, () => void sharedKeyOf(control));
}

/** @param {string} text */
function longHashOf(text) {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return (hash >>> 0).toString(36) + (hashOf(text) % 36 ** 4).toString(36);
}

/**
 * Returns the keys of a control and of those that revealed it, which answer for what it loads.
 * @param {Control} control
 */
function sharedKeysOf(control) {
  if (!sharedControls) return;
  const keys = [control, ...openersOf(control)].map(sharedKeyOf);
  return control.controlType === "link" && !isProbed(control) ? [...keys, linkKeyOf(control)] : keys;
}

/**
 * Reports whether a control offers more of the page's own content. That there was none on other pages says nothing of this one.
 * @param {Control} control
 */
function offersMore({ element, label, controlType, verb, isLink }) {
  const isInTemplate = element.closest("nav, [role=navigation], [role=banner], [role=contentinfo], body > header, body > footer");
  return !isLink && controlType !== "guess" && verb !== "hover" && label.length < 40 && saysMore(label) && !isInTemplate;
}

/**
 * Skips a control if the site's other pages have shown what it does, and reports whether it did.
 * @param {Control} control
 */
function skipIfShared(control) {
  if (!sharedControls || control.uses > 0) return false;
  const loads = sharedControls[sharedKeyOf(control)] ?? (control.isLink ? sharedControls[linkKeyOf(control)] : undefined);
  if (loads === undefined || (!loads && (offersMore(control) || control.group.productive))) return false;
  control.done = true;
  sharedSkipped++;
  if (loads && control.controlType === "link") viewsOpened++;
  if (loads) return true;
  countEmptyUse(control); // so that no more of those like it are tried than if it had been used
  if (!isProbed(control)) updateDryness(false);
  return true;
}

function logSharedControls() {
  if (sharedSkipped === 0) return;
  const result = `${sharedSkipped} were skipped, since each did the same on other pages of the site`;
  unreported.log.push({ verb: "remember", target: "shared controls", result });
  sharedSkipped = 0;
}
