// What a forecast was made from, and its values as a table.

import { el } from "../dom.js";
import { linkTo } from "../link.js";
import { fixed } from "../numbers.js";
import { card, disclosure, facts, table, tierBadge } from "../parts.js";
import { TIERS, named } from "../words.js";

export function provenanceCard({ site, clock }, { inputs, issue_time: issued }, { tier, method, model, variable }) {
  const version = model && el("a", { href: linkTo("models", site.site, { variable }) }, el("code", model));
  return card(
    { title: "How it was made", note: TIERS[tier], tools: tier && tierBadge(tier) },
    facts([
      ["Issued", clock.full(issued)],
      method && ["Method", method],
      model && ["Model version", version],
      ...Object.entries(inputs.runs).map(([source, time]) => [`Run of ${source}`, clock.full(time)]),
      ["Last observation", inputs.last_observation ? clock.full(inputs.last_observation) : "None"],
    ]),
  );
}

export function valuesTable(series) {
  const { times, measure } = series;
  const numbers = (title, at) => ({ title, classes: "number", cell: (step) => fixed(at(step), measure.decimals) });
  const columns = [
    { title: "Time", classes: "nowrap", cell: (step) => series.label(times[step]) },
    numbers("Forecast", (step) => series.value[step]),
    numbers("p10", (step) => series.p10[step]),
    numbers("p90", (step) => series.p90[step]),
    numbers("Raw", (step) => series.raw[step]),
    numbers("Observed", (step) => series.observed.get(times[step])),
    { title: "Flags", cell: (step) => series.reasons[step]?.map(named).join("; ") },
  ];
  return disclosure("details.card", `The values as a table, in ${measure.symbol}`, () => el("div.hours", { tabindex: 0 }, table(columns, [...times.keys()])));
}
