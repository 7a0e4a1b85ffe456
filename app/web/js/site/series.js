// One variable of a forecast, cut to the span on show, with its observations and its explanation.

import { get, path } from "../api.js";
import { DAY, HOUR, clockIn, iso, ms, zoneOf } from "../times.js";
import { measureOf } from "../units.js";
import { issueBefore } from "./issues.js";

export async function readSeries({ site, now, clock }, forecast, variable, days, query) {
  const daily = !Object.hasOwn(forecast.variables, variable);
  const steps = daily ? forecast.daily : forecast;
  const whole = steps.variables[variable];
  const length = daily ? Infinity : 24 * days;
  const times = steps.valid_time.slice(0, length).map(ms);
  const cut = (name) => whole[name]?.slice(0, length) ?? times.map(() => null);
  const start = times[0] - (daily ? 3 * DAY : DAY);
  const span = { start: iso(start), end: iso(Math.min(times.at(-1) + HOUR, ms(now))) };
  const corrected = whole.method !== "derived" && whole.p10.some((each) => each != null);

  const lacking = {}; // the forecast is worth showing without these
  const without = (part) => (error) => void (lacking[part] = error.message);
  const [observations = [], explanation, earlier] = await Promise.all([
    get(path`observations/${site.site}`, { ...span, resolution: daily ? "reported" : "1h", units: query.units }).catch(without("observations")),
    corrected && get(path`explain/${site.site}`, { ...query, as_of: query.as_of ?? forecast.issue_time, variable, timezone: zoneOf(site) }).catch(without("explanation")),
    daily ? null : earlierForecast(site, variable, start, times[0] - HOUR, query.units).catch(() => null),
  ]);
  const readings = observations.filter((each) => each.variable === variable);
  const circular = whole.unit === "degrees";
  return {
    ...whole,
    ...Object.fromEntries(["value", "raw", "p10", "p90", "reasons"].map((name) => [name, cut(name)])),
    variable,
    daily,
    circular,
    corrected,
    times,
    start,
    explanation,
    earlier,
    lacking,
    issued: ms(forecast.issue_time),
    reachesBeyondTwoDays: !daily && steps.valid_time.length > 48,
    measure: measureOf(whole.unit),
    observed: new Map(readings.filter((each) => !each.mark).map((each) => [ms(each.valid_time), each.value])),
    label: daily ? dayLabel(site) : clock.moment,
    between: (from, to) => (circular ? ((to - from + 540) % 360) - 180 : to - from),
  };
}

/** What the last issue before `start` said of the hours that have since passed. */
async function earlierForecast(site, variable, start, end, units) {
  const issued = await issueBefore(site, iso(start));
  if (!issued) return null;
  const query = { as_of: issued, start: iso(start), end: iso(end), variables: variable, units };
  const { valid_time: times, variables } = await get(path`forecast/${site.site}`, query);
  return { ...variables[variable], issued, times: times.map(ms) };
}

/** A day is the site's own, whichever clock the reader has chosen. */
const dayLabel = (site) => clockIn(site.timezone).weekday;
