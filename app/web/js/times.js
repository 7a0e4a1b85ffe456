// Times as text, on the site's clock or in UTC. They are passed as ISO strings or as milliseconds.

import { here } from "./link.js";

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;
export const ms = (time) => new Date(time).getTime();
export const iso = (time) => new Date(time).toISOString().replace(/\.\d+/, "");

const FIELDS = {
  weekday: "short", day: "numeric", month: "short", year: "numeric",
  hour: "2-digit", minute: "2-digit", hourCycle: "h23", timeZoneName: "short",
};

/** The browser's list of time zones may be older than the server's. */
function known(timeZone) {
  try {
    new Intl.DateTimeFormat("en-GB", { timeZone });
    return timeZone;
  } catch {
    return "UTC";
  }
}

export function clockIn(timeZone) {
  const format = new Intl.DateTimeFormat("en-GB", { ...FIELDS, timeZone: known(timeZone) });
  const writer = (write) => (time) =>
    write(Object.fromEntries(format.formatToParts(ms(time)).map((part) => [part.type, part.value])));
  return {
    hour: writer((t) => Number(t.hour)),
    time: writer((t) => `${t.hour}:${t.minute}`),
    day: writer((t) => `${t.weekday} ${t.day}`),
    date: writer((t) => `${t.day} ${t.month} ${t.year}`),
    weekday: writer((t) => `${t.weekday} ${t.day} ${t.month}`),
    moment: writer((t) => `${t.weekday} ${t.day} ${t.month}, ${t.hour}:${t.minute}`),
    full: writer((t) => `${t.day} ${t.month} ${t.year}, ${t.hour}:${t.minute} ${t.timeZoneName}`),
  };
}

/** The time zone that the reader has chosen for this site. */
export const zoneOf = (site) => (here().time === "utc" ? "UTC" : known(site.timezone));

export function ago(time, now) {
  const minutes = Math.floor((ms(now) - ms(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / 1440)} days ago`;
}
