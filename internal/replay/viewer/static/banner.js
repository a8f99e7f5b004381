// Draws the banner: the page's date, its versions, and what in it is not of that date.

import { dateText, day, distanceText, timestampOf } from "./dates.js";

/**
 * @typedef {object} About what the server knows of an address at a time
 * @property {string} url
 * @property {string} [asked] the date in the address
 * @property {string} [time] of the capture, if there is one
 * @property {number} [status]
 * @property {string} [instead] the address that was captured, if it is another
 * @property {boolean} [partial]
 * @property {string[]} versions
 * @property {string} search
 * @property {string} [capture] where a curator can capture it
 */

/**
 * @typedef {object} Part a request of the page that was not answered just so
 * @property {string} url
 * @property {string} destination
 * @property {boolean} [missing]
 * @property {string} [time] of its capture, if that is not the page's
 * @property {string} [instead] the address whose capture answered it
 */

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(name: string, properties: object) => HTMLElement} */
const make = (name, properties) => Object.assign(document.createElement(name), properties);

/** @type {(url: string, time: string) => string} */
const addressOf = (url, time) => `/web/${timestampOf(time)}/${url}`;

/** @type {(id: string, href: string | undefined) => void} */
const link = (id, href) => (href ? element(id).setAttribute("href", href) : element(id).removeAttribute("href"));

/** @param {About} about */
function drawVersions({ url, time, versions }) {
  const times = versions.map(Date.parse);
  const distances = times.map((other) => Math.abs(other - Date.parse(time ?? "")));
  const shown = distances.indexOf(Math.min(...distances));
  const span = times[times.length - 1] - times[0];
  element("versions").hidden = versions.length < 2;
  element("timeline").replaceChildren(...versions.map((version, i) => make("a", {
    href: addressOf(url, version), title: dateText(version), tabIndex: -1, className: i === shown ? "shown" : "",
    style: `left: ${(100 * (times[i] - times[0])) / span}%`,
  })));
  element("dates").replaceChildren(
    new Option(`${versions.length} versions`, ""), ...versions.map((version) => new Option(dateText(version), addressOf(url, version))));
  link("earlier", versions[shown - 1] && addressOf(url, versions[shown - 1]));
  link("later", versions[shown + 1] && addressOf(url, versions[shown + 1]));
}

/** @param {About} about */
function drawAbsence({ url, time, status = 0, versions, capture }) {
  const [, address, introduction, list] = element("absent").children;
  element("absent").hidden = Boolean(time) && (status < 400 || versions.length === 0);
  address.textContent = url;
  introduction.toggleAttribute("hidden", versions.length === 0);
  list.replaceChildren(...versions.map((version) => {
    const item = make("li", {});
    item.append(make("a", { href: addressOf(url, version), textContent: dateText(version) }));
    return item;
  }));
  element("capture").hidden = !capture;
  link("capture", capture);
}

/**
 * @param {About} about
 * @param {{time?: string, words: string}} before the date that the reader expects
 */
export function drawPage(about, before) {
  const { time, instead, partial } = about;
  const notices = [];
  if (time && before.time && Math.abs(Date.parse(time) - Date.parse(before.time)) > day) {
    notices.push(`This page is from ${distanceText(time, before.time)} than ${before.words}.`);
  }
  if (instead) notices.push(`It was captured as ${instead}.`);
  if (partial) notices.push("Not all of this page could be captured.");
  Object.assign(element("jump"), { hidden: notices.length === 0, textContent: notices.join(" ") });
  Object.assign(element("date"), { dateTime: time ?? "", textContent: time ? dateText(time) : "" });
  Object.assign(element("address"), { value: about.url });
  link("search", about.search);
  drawVersions(about);
  drawAbsence(about);
}

/** @type {(part: Part, pageTime: string) => string} */
function describe({ missing, time, instead }, pageTime) {
  const facts = [
    missing && "Not in the archive", time && `From ${dateText(time)}, ${distanceText(time, pageTime)}`, instead && `Shown from ${instead}`,
  ];
  return facts.filter(Boolean).join(". ");
}

/** @type {(parts: Part[], pageTime: string) => void} */
export function drawParts(parts, pageTime) {
  const distance = (/** @type {Part} */ { time = pageTime }) => Math.abs(Date.parse(time) - Date.parse(pageTime));
  const sorted = parts.toSorted((a, b) => distance(b) - distance(a));
  /** @type {(isCounted: (part: Part) => unknown, words: string) => string} */
  const counted = (isCounted, words) => {
    const { length } = parts.filter(isCounted);
    return length ? `${length} ${length === 1 ? "part is" : "parts are"} ${words}.` : "";
  };
  element("notes").hidden = parts.length === 0;
  element("notes").classList.toggle("mild", !sorted[0]?.time);
  element("notes").children[0].textContent = [
    counted(({ time }) => time, `from another time, up to ${distanceText(sorted[0]?.time ?? pageTime, pageTime)}`),
    counted(({ instead }) => instead, "matched loosely"),
    counted(({ missing }) => missing, "not in the archive"),
  ].join(" ").trim();
  element("parts").replaceChildren(...sorted.map((part) => {
    const item = make("li", { textContent: describe(part, pageTime) });
    item.append(make("p", { className: "url", textContent: part.url }));
    item.dataset.part = JSON.stringify(part);
    return item;
  }));
}

/** @param {string} sentence */
export function drawTrouble(sentence) {
  const pieces = sentence.split(/(https?:\/\/\S+)/).map((piece, i) => (i % 2 ? make("a", { href: piece, textContent: piece }) : piece));
  element("trouble").hidden = false;
  element("trouble").children[1].replaceChildren(...pieces);
}
