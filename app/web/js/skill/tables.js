// The scores as tables.

import { el } from "../dom.js";
import { NONE, count, fixed, percent, signed } from "../numbers.js";
import { table } from "../parts.js";

export const intervalOf = (gain) => gain?.low != null && `${fixed(gain.low, 0)} to ${fixed(gain.high, 0)}%`;
const size = (value) => fixed(value, 2);
const number = (title, cell, classes = "") => ({ title, cell, classes: `number.${classes}` });

export function rivalsTable(comparisons) {
  const gain = ({ gains: { sitecast: it } }) => (it ? [el("strong", `${signed(it.percent)}%`), el("small", intervalOf(it))] : NONE);
  const columns = [
    { title: "Rival", cell: ({ kind, rival }) => (kind === "blend" ? "Raw models" : rival) },
    number("Cases", (each) => count(each.cases), "wide-only"),
    number("Its RMSE", (each) => size(each.theirs.rmse)),
    number("sitecast", (each) => size(each.ours.sitecast.rmse)),
    number("Gain", gain),
  ];
  return table(columns, comparisons);
}

export function scoresTable({ theirs, ours: { sitecast: ours } }) {
  const scores = [
    ["rmse", "RMSE", size],
    ["mae", "Mean absolute error", size],
    ["bias", "Bias", (value) => signed(value, 2)],
    ["crps", "CRPS", size],
    ["correlation", "Correlation", (value) => fixed(value, 3)],
    ["critical_error_rate", "Errors over 2\u00a0°C (3.6\u00a0°F)", (share) => percent(share, 1)],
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
