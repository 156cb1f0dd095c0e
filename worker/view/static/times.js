// Times, as the reader is shown them.

import { locale } from "./words.js";

const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
];
const WHOLE_DAY = /^(\d{4}-\d\d-\d\d)([T ]00:00(:00)?(Z|[+-][\d:]+)?)?$/;

let skew = null; // the server's clock less ours, as a wall screen's own is often wrong; a saved page has none

export const setServerTime = (seconds) => (skew = 1000 * seconds - Date.now());
export const now = () => Date.now() + (skew ?? 0);

const pad = (value) => String(value).padStart(2, "0");
const dateOf = (time) => `${time.getFullYear()}-${pad(time.getMonth() + 1)}-${pad(time.getDate())}`;

/** The time of day, with the date unless it is today's. */
export function clock(text) {
  const time = new Date(text);
  const ofDay = `${pad(time.getHours())}:${pad(time.getMinutes())}`;
  return dateOf(time) === dateOf(new Date(now())) ? ofDay : `${dateOf(time)} ${ofDay}`;
}

/** When a document appeared. A date that came with no time is shown as a date. */
export const whenOf = ({ published, time }) => WHOLE_DAY.exec(published)?.[1] ?? (time ? clock(time) : published);

export function ago(seconds) {
  const [unit, length] = UNITS.find(([, each]) => seconds >= each) ?? ["second", Infinity];
  const numeric = unit === "second" ? "auto" : "always"; // no seconds at all reads "now"
  return new Intl.RelativeTimeFormat(locale(), { style: "short", numeric }).format(-Math.floor(seconds / length), unit);
}

/** How long ago, within a day of a live page's present, and otherwise the date. */
export function age(text) {
  const seconds = (now() - Date.parse(text)) / 1000;
  if (skew !== null && seconds < 86400) return ago(Math.max(0, seconds));
  return WHOLE_DAY.exec(text)?.[1] ?? dateOf(new Date(text));
}
