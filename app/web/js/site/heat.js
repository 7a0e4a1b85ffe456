// The chance of extreme heat in the next three days.

import { get, path } from "../api.js";
import { el } from "../dom.js";
import { chance } from "../numbers.js";
import { card, meter } from "../parts.js";
import { later } from "../states.js";
import { clockIn } from "../times.js";
import { measureOf, system } from "../units.js";

export const heatCard = ({ site }) => card({ title: "Heat outlook" }, later(() => outlook(site)));

async function outlook(site) {
  const heat = await get(path`heat/${site.site}`, { explain: "false", units: system() }).catch((error) => {
    if (error.code !== "invalid_input") throw error;
  });
  if (!heat) return el("p.muted", "Too few days have been observed to say what is extreme here.");
  const degrees = measureOf(heat.unit).text;
  const clock = clockIn(site.timezone);
  const day = (time, index) =>
    el(
      "div",
      el("small", clock.weekday(time)),
      el("div.figure", chance(heat.probability[index])),
      meter(heat.probability[index], "hot"),
      el("small", heat.value[index] == null ? "Not yet forecast" : `Max ${degrees(heat.value[index])}`),
    );
  const record = heat.warnings.includes("short_record") ? "a record shorter than a year" : "its record";
  return [
    el("div.days", heat.valid_time.map(day)),
    el("small", `The chance of reaching ${degrees(heat.threshold)}, which the site has reached on 5% of the days in ${record}.`),
  ];
}
