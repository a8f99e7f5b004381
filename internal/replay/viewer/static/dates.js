// Dates, as addresses and as readers have them.

export const day = 24 * 3600 * 1000;

/** @param {string} time in ISO 8601 */
export const timestampOf = (time) => new Date(time).toISOString().replace(/\D/g, "");

/** @param {string} time in ISO 8601 */
export const dateText = (time) =>
  new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "medium", timeZone: "UTC" }) + " UTC";

/**
 * Returns such as "3 days later".
 * @type {(time: string, from: string) => string}
 */
export function distanceText(time, from) {
  const milliseconds = Date.parse(time) - Date.parse(from);
  const units = { year: 365 * day, month: 30 * day, day, hour: day / 24, minute: 60_000 };
  const [unit, length] = Object.entries(units).find(([, length]) => Math.abs(milliseconds) >= 2 * length) ?? ["second", 1000];
  const count = Math.round(Math.abs(milliseconds) / length);
  const amount = count.toLocaleString("en", { style: "unit", unit, unitDisplay: "long" });
  return `${amount} ${milliseconds < 0 ? "earlier" : "later"}`;
}
