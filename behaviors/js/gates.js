// Knows the gates that a reader must pass to enter a site.

/**
 * Reports whether a control accepts a notice, or is on a splash page that only leads into the site.
 * @param {Control} control
 */
function isGate({ element, firstSeen, label }) {
  if (firstSeen > 0 || saysNotAccept(label) || /^no\b/i.test(label)) return false;
  const overlay = overlayAround(element);
  const covering = overlayAround(elementAt({ x: innerWidth / 2, y: innerHeight / 2 }) ?? document.documentElement);
  if (overlay && (overlay === covering || saysAccept(label))) return true;
  if (window !== top || document.links.length > 100 || document.body.innerText.length >= 1500) return false;
  const linksIn = [...document.links].filter((link) => link.origin === origin && destinationOf(link)).length;
  return linksIn === 0 || (linksIn < 6 && (saysAccept(label) || saysEnter(label)));
}

/**
 * @typedef {object} Gate a question that stands between a reader and the page
 * @property {Element} element
 * @property {"age" | "terms" | "region"} topic
 * @property {string} text
 * @property {Element[]} buttons
 * @property {HTMLInputElement[]} fields
 * @property {boolean} covers it lies over the page, and not in its place
 */

const pageFurniture = "nav, aside, footer, body > header, [role=navigation], [role=banner], [role=contentinfo], [role=search]";
/** An age and then a question mark, in any language. */
const ageQuestion = /(^|\D)(1[689]|2[01])(\+|\D{1,40}[?？؟])/;
/** @type {Set<string>} The texts of the gates that were answered in this document. */
const gatesTried = new native.Set();

/** Returns the layer that keeps a reader from the whole window, if there is one. */
function coveringLayer() {
  const isLayer = (/** @type {Element} */ outer) => {
    if (getComputedStyle(outer).position !== "absolute") return false;
    const { width, height } = outer.getBoundingClientRect();
    return width > innerWidth * 0.95 && height > innerHeight * 0.95 && Number(getComputedStyle(outer).zIndex) > 0;
  };
  const layerAt = (/** @type {number} */ x, /** @type {number} */ y) => {
    const hit = elementAt({ x: innerWidth * x, y: innerHeight * y });
    return hit && (overlayAround(hit) ?? ancestry(hit).findLast(isLayer));
  };
  const modal = document.querySelector("dialog:modal");
  if (modal) return modal;
  const middle = layerAt(0.5, 0.5);
  if (!middle) return;
  if (!layerAt(0.03, 0.5) && !middle.matches("[aria-modal=true]")) return;
  // A box near the top may leave only its backdrop in the middle.
  return [middle, layerAt(0.5, 0.3), layerAt(0.5, 0.15)].find((layer) => layer && textOf(layer).trim()) ?? undefined;
}

/** @param {Element} field a checkbox or a radio button, perhaps hidden behind its label */
function isRestyledTick(field) {
  return field instanceof HTMLInputElement && /^(checkbox|radio)$/.test(field.type) && [...(field.labels ?? [])].some(isShown);
}

/**
 * Returns the buttons and fields that are shown in element, unless it has more than a gate would.
 * @param {Element} element
 * @param {boolean} covers
 */
function controlsOfGate(element, covers) {
  if (element.querySelectorAll(buttonSelector).length > 400) return;
  const isOwn = (/** @type {Element} */ control) => covers || !control.closest(pageFurniture);
  if (!covers && [...element.querySelectorAll("a[href]")].filter(isOwn).length > 12) return;
  const elements = drawnElements(element);
  const isPresent = (/** @type {Element} */ part) => isOwn(part) && (isShown(part) || isRestyledTick(part));
  const fields = elements.filter((part) => part.matches("select, textarea, input:not([type=hidden])") && !part.matches(buttonSelector));
  const buttons = buttonsAmong(elements, (part) => elements.length < 500 && part !== element && startsPointer(part));
  return { buttons: buttons.filter(isPresent), fields: /** @type {HTMLInputElement[]} */ (fields.filter(isPresent)) };
}

/**
 * Returns what a part of the page asks a reader, if it is what gates ask.
 * @param {Omit<Gate, "topic">} part
 * @returns {Gate["topic"] | undefined}
 */
function topicOf({ element, text, buttons, fields, covers }) {
  const hasRefusal = buttons.some(refuses);
  const answers = buttons.filter((button) => !destinationOf(button));
  const isOnlyQuestion = text.length < 400 && answers.length >= 2 && answers.length <= 3 && fields.length === 0;
  if (text.length < 3000 && (saysAge(text) || (ageQuestion.test(text) && (isOnlyQuestion || (covers && hasRefusal))))) return "age";
  const hasTick = fields.some(({ type }) => type === "checkbox");
  if (/cookie/i.test(text) && (covers || !hasTick)) return; // a consent notice, which may well mention terms or offer languages
  const asksToAgree = buttons.some((button) => saysAgree(labelOf(button))) || hasTick || (covers && hasRefusal);
  if (asksToAgree && saysTerms(covers ? text : `${document.title} ${text}`)) return "terms";
  if (text.length > (covers ? 3000 : 1000)) return;
  const headings = covers ? [text] : [document.title, ...[...element.querySelectorAll("h1, h2, h3, legend")].map((part) => textOf(part))];
  const languages = buttons.filter((button) => button.matches("[hreflang], [lang]"));
  if (headings.some(saysRegion) || (covers && languages.length > 1 && languages.length >= buttons.length - 1)) return "region";
}

/** @returns {Gate | undefined} */
function findGate() {
  if (window !== top || !document.body) return;
  const layer = coveringLayer();
  const element = layer ?? document.querySelector("main, [role=main]") ?? document.body;
  const covers = Boolean(layer);
  const found = controlsOfGate(element, covers);
  if (!found || found.buttons.length + found.fields.length === 0) return;
  if (found.fields.some((field) => fieldKindOf(field) === "personal")) return; // a login, or a newsletter
  const text = shownTextOf(element, 30_000, covers ? "select" : `select, ${pageFurniture}`);
  const topic = topicOf({ element, text, covers, ...found });
  if (topic === "region" || (topic && found.buttons.length <= 15)) return { element, topic, text, covers, ...found };
}

/**
 * Rates a choice as the reader's own language or country: 0 if it is not.
 * @param {string} label
 * @param {string} code a value, or a link's language
 */
function localeRating(label, code) {
  const { language, region = "US" } = new Intl.Locale(navigator.language).maximize();
  const namesOf = (/** @type {"language" | "region"} */ type, /** @type {string} */ own) =>
    [navigator.language, "en", document.documentElement.lang.match(/^[a-z]{2}\b/)?.[0] ?? "en"].map((shownIn) =>
      (new Intl.DisplayNames(shownIn, { type }).of(own) ?? own).toLowerCase(),
    );
  ownLocaleNames ??= { language: namesOf("language", language), region: namesOf("region", region) };
  const codes = code.toLowerCase().split(/[^a-z]+/);
  const matches = (/** @type {string[]} */ names, /** @type {string} */ own) =>
    names.some((name) => label.toLowerCase().includes(name)) || codes.includes(own.toLowerCase());
  return 2 * Number(matches(ownLocaleNames.region, region)) + Number(matches(ownLocaleNames.language, language));
}
/** @type {{ language: string[], region: string[] } | undefined} */
let ownLocaleNames;

/**
 * Returns the item with the highest rating above 0, and the first among equals.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} rate
 */
function bestOf(items, rate) {
  const rated = items.map((item) => ({ item, rating: rate(item) })).filter(({ rating }) => rating > 0);
  return rated.sort((a, b) => b.rating - a.rating)[0]?.item;
}

/**
 * Rates a button as the way through a gate: 0 if it is not.
 * @param {Gate} gate
 * @param {Element} button
 */
function entryRating({ topic, covers, fields, buttons }, button) {
  const label = labelOf(button);
  const destination = destinationOf(button);
  if (label.length > 80 || refuses(button) || (saysSideEffect(label) && !saysSubmit(label))) return 0;
  if (destination && !destination.startsWith(origin + "/")) return 0; // the way out
  if (saysAgree(label) || saysEnter(label)) return destination ? 8 : 9;
  if (topic !== "region" && (saysDetails(label) || (destination && saysTerms(label)))) return 0;
  if (saysAccept(label) && (!destination || covers || buttons.some(refuses))) return 7;
  const isSubmit = button.matches("form :is(button:not([type=button]), [type=submit], [type=image])");
  const sendsAnswer = saysSubmit(label) || /\b(verif|confirm|view)/i.test(label) || (isSubmit && (covers || topic !== "age"));
  if (fields.length > 0 && sendsAnswer) return 6;
  if (topic === "region" && fields.length === 0) {
    if (destination && !covers && location.pathname === "/" && !destination.includes("?")) return 0; // a front page of plain links
    const code = ["hreflang", "lang", "value", "href"].map((name) => button.getAttribute(name)).find(Boolean) ?? "";
    return 2 + localeRating(label, code) - (destination && !button.matches("[hreflang], [lang]") ? 0.5 : 0);
  }
  // In a language that is not listed, the highlighted button usually lets in, or else the first.
  const isAnswer = !destination && (covers || buttons.some(refuses) || (fields.length === 0 && buttons.length <= 3 && buttons.length > 1));
  if (!isAnswer || saysClose(label)) return 0;
  return /\b(primary|success|confirm|accept|agree|yes|enter)/i.test(hintsOf(button)) ? 2 : 1;
}

/**
 * Returns an adult's answer for a field, or the reader's own country.
 * @param {HTMLInputElement} field
 */
function answerFor(field) {
  const year = new Date().getFullYear() - 40;
  if (field instanceof HTMLSelectElement) {
    const options = [...field.options].filter(({ value, disabled, label }) => value && !disabled && !saysRefuse(label));
    const born = options.find(({ label }) => label.trim() === String(year));
    const own = bestOf(options, ({ label, value }) => localeRating(label, value));
    return (born ?? own ?? (field.selectedIndex > 0 ? field : (options[1] ?? options[0])))?.value;
  }
  const hints = `${hintsOf(field)} ${field.placeholder}`;
  if (field.type === "date" || /yyyy-mm/i.test(hints)) return `${year}-01-01`;
  const separator = hints.match(/(?:dd|mm|tt|jj)([./-])(?:dd|mm)/i)?.[1];
  if (separator) return ["01", "01", year].join(separator);
  if (/year|yyyy|jahr|jjjj|aaaa/i.test(hints) || field.maxLength === 4) return String(year);
  if (/\bage\b|alter/i.test(hints) && !/day|month/i.test(hints)) return "40";
  if (/day|month|\b(dd|mm)\b/i.test(hints) || field.maxLength === 2) return "01";
  if (/birth|\bdob\b/i.test(hints)) return `01/01/${year}`;
}

/** @param {Gate} gate */
function fillIn({ element, fields }) {
  const radios = fields.filter(({ type }) => type === "radio");
  const chosen = bestOf(radios, (radio) => (refuses(radio) ? 0 : 1 + localeRating(labelOf(radio), radio.value)));
  for (const field of fields) {
    if (field.type === "radio" || field.type === "checkbox") {
      const label = field.labels?.[0]?.textContent ?? "";
      const signsUp = /newsletter|e-?mail/i.test(label + field.name) || saysSideEffect(label);
      const isWanted = field === chosen || (field.type === "checkbox" && !signsUp);
      if (isWanted && !field.checked) field.click();
      continue;
    }
    const value = answerFor(field);
    if (value === undefined) continue;
    Reflect.set(Object.getPrototypeOf(field), "value", value, field); // past the setter by which React would ignore it
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
  }
  const panes = drawnElements(element).filter((pane) => !isPageRoot(pane) && pane.scrollHeight > pane.clientHeight + 100);
  for (const pane of panes) pane.scrollTop = pane.scrollHeight; // terms must often be read to their end
}

/** @param {Gate} gate */
function entryOf(gate) {
  return bestOf(gate.buttons, (button) => entryRating(gate, button));
}

/** Returns the action that answers a gate, if one stands and has not been tried. */
function passGate() {
  const gate = findGate();
  if (!gate || gatesTried.has(gate.text)) return;
  const button = entryOf(gate);
  if (!button && !(gate.fields.length > 0 && gate.covers) && !(gate.topic === "region" && gate.fields.length > 0)) return;
  gatesTried.add(gate.text);
  followingLinks = true;
  if (!button) return scriptedAction("fill", describe(gate.element), () => fillIn(gate));
  fillIn(gate);
  return answer(gate.element, button);
}

expose({
  /** Returns the topic of a gate that could not be passed. In a page's flow, the words alone do not make one. */
  standingGate() {
    const gate = findGate();
    const asksForProof = gate?.topic === "age" && gate.text.length < 600 && saysAgeProof(gate.text);
    return gate && (gate.covers || asksForProof || entryOf(gate)) ? gate.topic : "";
  },
});
