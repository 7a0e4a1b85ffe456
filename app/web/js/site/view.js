// Site: one issue of one variable, beside what was observed, with the reasons for each hour.

import { download, get, path } from "../api.js";
import { toggle } from "../controls.js";
import { fleet, forgetFleet } from "../directory.js";
import { el, fill } from "../dom.js";
import { chosen, go, here, note, reload } from "../link.js";
import { membersCard } from "../members.js";
import { badge, card, notice } from "../parts.js";
import { keptCurrent } from "../polling.js";
import { chooseVariable, variablesOf } from "../site_frame.js";
import { empty, failure } from "../states.js";
import { ago, iso, ms, zoneOf } from "../times.js";
import { system } from "../units.js";
import { named } from "../words.js";
import { heatCard } from "./heat.js";
import { explanationCards } from "./hour.js";
import { backToLatest, issueStepper, issuesAround, newestIssue } from "./issues.js";
import { forecastPlot } from "./plot.js";
import { provenanceCard, valuesTable } from "./record.js";
import { readSeries } from "./series.js";

const SPANS = { 2: "2 days", 4: "4 days", 8: "8 days" };

export async function siteView(page) {
  const { site, now, clock } = page;
  const query = { as_of: here().issue, units: system() };
  const forecast = await get(path`forecast/${site.site}`, { ...query, variables: "all" }).catch((error) => {
    if (error.code === "no_current_forecast" || (query.as_of && [404, 422].includes(error.status))) return { error };
    throw error;
  });
  if (forecast.error) return withoutForecast(page, forecast.error);

  const variable = chooseVariable(variablesOf(forecast), page);
  const days = chosen(SPANS, here().days, "4");
  const [series, issues] = await Promise.all([
    readSeries(page, forecast, variable, Number(days), query),
    issuesAround(site, forecast.issue_time),
  ]);
  const { plot, explanations } = linkedByHour(page, series);
  const csv = csvButton(site, { ...query, variables: variable });
  const age = el("span", `Issued ${ago(forecast.issue_time, now)}`);
  const heading = {
    title: `${named(variable)}, ${series.circular ? "blowing from" : series.measure.symbol}`,
    note: [age, query.as_of && [" · ", badge("As it stood then", "warn"), " ", backToLatest()]],
    tools: el(
      "div.row",
      issueStepper(issues, forecast.issue_time, clock),
      series.reachesBeyondTwoDays && toggle("days", "Span", SPANS, days, (days) => go({ days })),
    ),
  };
  const hasHeat = !query.as_of && !site.is_zone && forecast.daily?.variables.temperature_max;
  return [
    !query.as_of && following(page, forecast, age),
    Object.entries(forecast.warning_details).map(([code, detail]) => notice(`${named(code)}.`, detail, "warn")),
    series.lacking.observations && notice("The observations could not be read.", series.lacking.observations, "warn"),
    card(heading, plot.slider, el("div.row.apart", plot.key, el("div.row", plot.hint, csv.button)), csv.trouble),
    explanations.content,
    el(
      "div.wrap",
      hasHeat && heatCard(page),
      site.is_zone && membersCard(site, forecast.issue_time, "site"),
      provenanceCard(page, forecast, series),
    ),
    valuesTable(series),
  ];
}

function linkedByHour(page, series) {
  const show = (step) => {
    plot.select(step);
    explanations.select(step);
  };
  const pick = (step) => {
    show(step);
    note({ hour: iso(series.times[step]) });
  };
  const plot = forecastPlot(page, series, pick);
  const explanations = explanationCards(page, series, pick);
  show(firstShown(series));
  return { plot, explanations };
}

/** The step that the link names, or else the one with the largest correction among the first 24. */
function firstShown({ times, value, raw, between }) {
  const linked = times.indexOf(ms(here().hour));
  if (linked >= 0) return linked;
  const sizes = value.slice(0, 24).map((each, step) => (each == null ? -1 : Math.abs(between(raw[step] ?? each, each))));
  return sizes.indexOf(Math.max(...sizes));
}

/** Draws the view again once there is a new issue, a new warning or a new hour. */
function following({ site, signal }, shown, age) {
  const gist = (forecast) => String([forecast.issue_time, forecast.valid_time[0], forecast.warnings]);
  return keptCurrent(signal, async () => {
    const [{ now }, current] = await Promise.all([fleet(), get(path`forecast/${site.site}`, { variables: "all" })]);
    fill(age, `Issued ${ago(shown.issue_time, now)}`);
    if (gist(current) === gist(shown) || signal.aborted) return;
    forgetFleet();
    reload();
  });
}

function csvButton(site, query) {
  const trouble = el("div", { hidden: true });
  const save = async () => {
    trouble.hidden = true;
    try {
      const options = { ...query, timezone: zoneOf(site), format: "csv" };
      await download(path`forecast/${site.site}`, options, `${site.site}-${query.variables}.csv`);
    } catch (error) {
      fill(trouble, failure(error, save)).hidden = false;
    }
  };
  return { button: el("button", { id: "csv", onclick: save }, "Download CSV"), trouble };
}

async function withoutForecast(page, error) {
  if (here().issue) return el("div.card", empty("No forecast at that time", error.message, backToLatest()));
  const last = await newestIssue(page.site);
  const earlier = last && el("button", { onclick: () => go({ issue: last }) }, "Show the last issue");
  const fromObservations = !last && page.site.heat;
  return [el("div.card", empty("No current forecast", error.message, earlier)), fromObservations && heatCard(page)];
}
