// The fleet's columns: what each shows, and what it sorts by.

import { nameOf } from "../directory.js";
import { el } from "../dom.js";
import { linkTo } from "../link.js";
import { NONE, chance, signedPercent } from "../numbers.js";
import { badge, meter, tierBadge } from "../parts.js";
import { ago, clockIn, ms } from "../times.js";
import { named } from "../words.js";

export const LIKELY_HEAT = 0.2;
const FULL_BAR_GAIN = 0.5;
const URGENCY = { no_forecast: 0, warning: 1, ok: 2 };
const none = () => el("span.muted", NONE);

function siteCell(site) {
  const link = el("a", { id: `open-${site.site}`, href: linkTo("site", site.site) }, nameOf(site));
  return [link, " ", site.is_zone && badge("Zone"), el("small", site.site)];
}

function stateCell({ state, warnings }) {
  if (state === "ok") return badge("Current", "good");
  if (state === "no_forecast") return badge("No forecast", "bad");
  return el("div.row", warnings.map((code) => badge(named(code), "warn")));
}

function gainCell({ site, variable, gain_on_raw: gain }) {
  if (gain == null) return none();
  const attributes = { href: linkTo("skill", site), title: `${named(variable)}: see the scores` };
  return el("a.gain", attributes, el("span", signedPercent(gain)), meter(gain / FULL_BAR_GAIN, gain < 0 ? "bad" : ""));
}

function heatCell({ heat, timezone }) {
  if (!heat) return none();
  if (heat.probability < LIKELY_HEAT) return el("span.muted", chance(heat.probability));
  return badge(`${chance(heat.probability)} ${clockIn(timezone).day(heat.valid_time)}`, "bad");
}

/** A column with `largestFirst` sorts that way at the first click. */
export function columnsAt(now) {
  const age = (title, field) => ({
    title,
    classes: "wide-only.nowrap",
    by: (site) => site[field] && ms(site[field]),
    cell: (site) => (site[field] ? el("time", { datetime: site[field], title: site[field] }, ago(site[field], now)) : none()),
  });
  return {
    name: { title: "Site", by: nameOf, cell: siteCell },
    state: { title: "State", by: (site) => URGENCY[site.state], cell: stateCell },
    issued: age("Issued", "issue_time"),
    observed: age("Observed", "last_observation"),
    run: age("Model run", "newest_run"),
    tier: { title: "Tier", classes: "wide-only", by: (site) => site.tier, cell: ({ tier }) => (tier ? tierBadge(tier) : none()) },
    gain: { title: "Gain on raw", largestFirst: true, by: (site) => site.gain_on_raw, cell: gainCell },
    flags: {
      title: "Flagged",
      classes: "number",
      largestFirst: true,
      by: (site) => site.flagged_hours,
      cell: ({ flagged_hours: hours }) => (hours ? badge(`${hours}\u00a0h`, "warn") : none()),
    },
    heat: { title: "Heat", classes: "number", largestFirst: true, by: (site) => site.heat?.probability, cell: heatCell },
  };
}
