// Skill: how the forecasts that were really issued compare with the raw models.

import { get, path } from "../api.js";
import { toggle } from "../controls.js";
import { el } from "../dom.js";
import { chosen, go, here } from "../link.js";
import { membersCard } from "../members.js";
import { count, counted, percent, signed } from "../numbers.js";
import { card, tiles } from "../parts.js";
import { newestIssue } from "../site/issues.js";
import { chooseVariable, variablesOf } from "../site_frame.js";
import { empty } from "../states.js";
import { DAY, iso, ms } from "../times.js";
import { measureOf, system } from "../units.js";
import { errorSplit, gainChart, rmseChart } from "./charts.js";
import { intervalOf, rivalsTable, scoresTable } from "./tables.js";

const LEAD = "Lead day (0 is the first 24 hours)";
const PERIODS = { 7: "7 days", 30: "30 days", 90: "90 days", 365: "Year" };

export async function skillView(page) {
  const days = chosen(PERIODS, here().period, "30");
  const names = await correctedVariables(page.site);
  if (!names.length) return nothingToScore("No forecast has been issued for this site.");
  const variable = chooseVariable(names, page);
  page.tools.append(toggle("period", "Period", PERIODS, days, (period) => go({ period })));
  const query = { start: iso(ms(page.now) - days * DAY), variables: variable, units: system() };
  const { variables, cutoff } = await get(path`verification/${page.site.site}`, query);
  if (!variables[variable]) return nothingToScore(`No forecast of this variable from the last ${days} days has been observed.`);

  const { overall, by, unit, at_cutoff: atCutoff } = variables[variable];
  const measure = measureOf(unit);
  const inUnit = `RMSE in ${measure.symbol}; lower is better`;
  const errorBy = (name, groups = {}, axis) =>
    Object.keys(groups).length > 1 && card({ title: `Error by ${name}`, note: inUnit }, rmseChart(groups, axis));
  const split = errorSplit(overall[0]);
  return [
    headline(overall[0], measure),
    atCutoff && card({ title: "Against your vendor", note: `Each day at ${cutoff} on the site's clock` }, rivalsTable(atCutoff.overall)),
    el(
      "div.wrap",
      errorBy("lead", by.lead_day, LEAD),
      card({ title: "Gain by lead", note: "The fall in RMSE from the raw models" }, gainChart(by.lead_day, LEAD)),
      split && card({ title: "What the error is made of", note: `Mean squared error in (${measure.symbol})²` }, split),
      errorBy("time of day", by.hour, "Hour at the site"),
      errorBy("month", by.month, "Month"),
    ),
    el(
      "div.columns",
      page.site.is_zone
        ? membersCard(page.site, page.now, "skill", "Choose one to see it against each source")
        : card({ title: "Against each source", note: "On the cases that both have" }, rivalsTable(overall)),
      card({ title: "Every score", note: `${count(overall[0].cases)} cases on ${counted(overall[0].days, "day")}` }, scoresTable(overall[0])),
    ),
  ];
}

const nothingToScore = (why) => el("div.card", empty("Nothing to score yet", why));

async function correctedVariables(site) {
  const newest = await newestIssue(site);
  return newest ? variablesOf(await get(path`forecast/${site.site}`, { as_of: newest, hours: 1 })) : [];
}

function headline({ theirs, ours: { sitecast: ours }, gains: { sitecast: gain }, days }, measure) {
  const error = (size) => measure.text(size, measure.decimals + 1);
  const interval = intervalOf(gain);
  return tiles(
    ["Gain on raw", gain ? `${signed(gain.percent, 0)}%` : "–", interval ? `95% interval ${interval}` : `${counted(days, "day")}: too few for an interval`],
    ["RMSE", error(ours.rmse), `${error(theirs.rmse)} for the raw models`],
    ["Within the range", percent(ours.cover), "80% is right"],
    ["Flagged", percent(ours.flagged_share, 1), ours.flagged_rmse == null ? "No case was flagged" : `RMSE ${error(ours.flagged_rmse)}, others ${error(ours.unflagged_rmse)}`],
  );
}
