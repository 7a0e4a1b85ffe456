// The scores as tables.

import { el } from "../dom.js";
import { NONE, count, fixed, percent, signed } from "../numbers.js";
import { table } from "../parts.js";

export const intervalOf = (gain) => gain?.low != null && `${fixed(gain.low, 0)} to ${fixed(gain.high, 0)}%`;
const number = (title, cell, classes = "") => ({ title, cell, classes: `number.${classes}` });

export function rivalsTable(comparisons, measure) {
  const rmse = (scores) => fixed(measure.difference(scores.rmse), 2);
  const gain = ({ gains: { sitecast: it } }) => (it ? [el("strong", `${signed(it.percent)}%`), el("small", intervalOf(it))] : NONE);
  const columns = [
    { title: "Rival", cell: ({ kind, rival }) => (kind === "blend" ? "Raw models" : rival) },
    number("Cases", (each) => count(each.cases), "wide-only"),
    number("Its RMSE", (each) => rmse(each.theirs)),
    number("sitecast", (each) => rmse(each.ours.sitecast)),
    number("Gain", gain),
  ];
  return table(columns, comparisons);
}

export function scoresTable({ theirs, ours: { sitecast: ours } }, measure) {
  const size = (metric) => fixed(measure.difference(metric), 2);
  const scores = [
    ["rmse", "RMSE", size],
    ["mae", "Mean absolute error", size],
    ["bias", "Bias", (metric) => signed(measure.difference(metric), 2)],
    ["crps", "CRPS", size],
    ["correlation", "Correlation", (value) => fixed(value, 3)],
    ["critical_error_rate", `Errors over ${measure.text(measure.difference(2))}`, (share) => percent(share, 1)],
    ["daily_max_rmse", "RMSE of the daily maximum", size],
    ["daily_min_rmse", "RMSE of the daily minimum", size],
  ];
  const columns = [
    { title: "Score", cell: ([, label]) => label },
    number("Raw models", ([name, , write]) => write(theirs[name])),
    number("sitecast", ([name, , write]) => write(ours[name])),
  ];
  return table(columns, scores.filter(([name]) => ours[name] != null));
}
