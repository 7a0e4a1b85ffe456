// Site: one issue of one variable, beside what was observed, with the reasons for each hour.

import { download, get, path } from "../api.js";
import { toggle } from "../controls.js";
import { forgetFleet } from "../directory.js";
import { el, fill } from "../dom.js";
import { chosen, go, here, note, reload } from "../link.js";
import { card, notice } from "../parts.js";
import { keptCurrent } from "../polling.js";
import { chooseVariable, variablesOf } from "../site_frame.js";
import { empty, failure } from "../states.js";
import { ago, iso, ms, zoneOf } from "../times.js";
import { system } from "../units.js";
import { named } from "../words.js";
import { heatCard } from "./heat.js";
import { explanationCards } from "./hour.js";
import { issueStepper, issuesAround, newestIssue } from "./issues.js";
import { forecastPlot } from "./plot.js";
import { provenanceCard, valuesTable } from "./record.js";
import { readSeries } from "./series.js";

const SPANS = { 2: "2 days", 4: "4 days", 8: "8 days" };

export async function siteView(page) {
  const { site, now, clock, signal } = page;
  const { issue } = here();
  const query = { as_of: issue, units: system() };
  const forecast = await get(path`forecast/${site.site}`, { ...query, variables: "all" }).catch((error) => {
    if (error.code === "no_current_forecast" || (issue && [404, 422].includes(error.status))) return { error };
    throw error;
  });
  if (forecast.error) return withoutForecast(page, forecast.error);

  const variable = chooseVariable(variablesOf(forecast), page);
  const [series, issues] = await Promise.all([
    readSeries(page, forecast, variable, Number(chosen(SPANS, here().days, "4")), query),
    issuesAround(site, forecast.issue_time),
  ]);
  const staleness = keptCurrent(signal, async () => {
    if (issue || (await newestIssue(site)) === forecast.issue_time) return;
    forgetFleet();
    reload();
  });
  const explanations = explanationCards(page, series, pick);
  const plot = forecastPlot(page, series, pick);
  function pick(step) {
    note({ hour: iso(series.times[step]) });
    show(step);
  }
  function show(step) {
    plot.select(step);
    explanations.select(step);
  }
  show(firstShown(series));

  const trouble = el("div", { hidden: true });
  const save = () =>
    download(path`forecast/${site.site}`, { ...query, timezone: zoneOf(site), variables: variable, format: "csv" }, `${site.site}-${variable}.csv`)
      .then(() => (trouble.hidden = true), (error) => (fill(trouble, failure(error, save)).hidden = false));
  const tools = el(
    "div.row",
    issueStepper(issues, forecast.issue_time, clock),
    !series.daily && series.reachesBeyondTwoDays && toggle("days", "Span", SPANS, String(series.days), (days) => go({ days })),
    el("button", { id: "csv", onclick: save }, "Download CSV"),
  );
  const heading = { title: `${named(variable)}, ${series.measure.symbol}`, note: `Issued ${ago(forecast.issue_time, now)}`, tools };
  const isEarlier = ms(issues[0]) > ms(forecast.issue_time);
  return [
    staleness,
    isEarlier && notice("An earlier issue.", ["It is shown as it stood then, beside what has been observed since. ", backToNow()]),
    Object.entries(forecast.warning_details).map(([code, detail]) => notice(`${named(code)}.`, detail, "warn")),
    card(heading, trouble, plot.content),
    el(
      "div.columns.uneven",
      el("div.stack", explanations.why, explanations.change),
      el("div.stack", !isEarlier && "temperature_max" in (forecast.daily?.variables ?? {}) && heatCard(page), provenanceCard(page, forecast, series)),
    ),
    valuesTable(series),
  ];
}

const backToNow = () => el("button", { id: "latest", onclick: () => go({ issue: null, hour: null }) }, "Show the latest");

/** The step that the link names, or else the one with the largest correction of the first day. */
function firstShown({ times, value, raw, between }) {
  const named = times.indexOf(ms(here().hour));
  if (named >= 0) return named;
  const sizes = value.slice(0, 24).map((each, step) => (each == null ? -1 : Math.abs(between(raw[step] ?? each, each))));
  return sizes.indexOf(Math.max(...sizes));
}

async function withoutForecast(page, error) {
  if (here().issue) return el("div.card", empty("No forecast at that time", error.message, backToNow()));
  const last = await newestIssue(page.site);
  const earlier = last && el("button", { onclick: () => go({ issue: last }) }, "Show the last issue");
  const fromObservations = !last && page.site.heat;
  return [el("div.card", empty("No current forecast", error.message, earlier)), fromObservations && heatCard(page)];
}
