// The verification plots. Each group holds a list of comparisons, with the raw blend first.

import { chart, colour, legend, titled } from "../chart.js";

const MOST_BARS = 3;
const PARTS = { mse_bias: ["Bias", "accent"], mse_distribution: ["Distribution", "flag"], mse_sequence: ["Sequence", "raw"] };
const across = (title) => ({ type: "category", ...titled(title), tickangle: 0, nticks: 12 });
const againstRaw = (groups) => Object.values(groups).map(([raw]) => raw);

export function rmseChart(groups, title) {
  const asBars = Object.keys(groups).length <= MOST_BARS;
  const trace = (name, tone, scores, dash) => ({
    name,
    x: Object.keys(groups),
    y: againstRaw(groups).map((each) => scores(each).rmse),
    ...(asBars
      ? { type: "bar", marker: { color: colour(tone), cornerradius: 3 } }
      : { mode: "lines+markers", line: { color: colour(tone), width: 2.2, dash }, marker: { size: 6 } }),
    hovertemplate: "%{y:.2f}",
  });
  const figure = () => ({
    data: [trace("Raw models", "raw", (each) => each.theirs, "5px,4px"), trace("sitecast", "accent", (each) => each.ours.sitecast)],
    layout: { hovermode: "x unified", bargap: 0.5, bargroupgap: 0.08, xaxis: across(title), yaxis: { rangemode: "tozero" } },
  });
  const key = legend(["Raw models", "raw", asBars ? "area" : "dashed"], ["sitecast", "accent", asBars ? "area" : ""]);
  return [chart(`RMSE by ${title.toLowerCase()}`, figure), key];
}

export function gainChart(groups, title) {
  const gains = againstRaw(groups).map((each) => each.gains.sitecast ?? {});
  const intervals = Object.keys(groups).flatMap((group, index) => [[group, gains[index].low], [group, gains[index].high], [group, null]]);
  const figure = () => ({
    data: [{
      type: "bar",
      x: Object.keys(groups),
      y: gains.map((gain) => gain.percent),
      width: Math.min(0.6, 0.12 * gains.length),
      marker: { color: gains.map((gain) => colour(gain.percent < 0 ? "bad" : "accent")), cornerradius: 3 },
      hovertemplate: "%{y:.1f}%<extra></extra>",
    }, {
      x: intervals.map(([group]) => group),
      y: intervals.map(([, end]) => end),
      mode: "lines",
      line: { color: colour("ink"), width: 1.5 },
      hoverinfo: "skip",
    }],
    layout: { xaxis: across(title), yaxis: { ticksuffix: "%", zeroline: true } },
  });
  const hasInterval = gains.some((gain) => gain.low != null);
  return [chart(`Gain by ${title.toLowerCase()}`, figure), legend(["Gain", "accent", "area"], hasInterval && ["95% interval", "ink"])];
}

export function errorSplit({ theirs, ours }) {
  if (theirs.mse_bias == null) return null;
  const trace = ([part, [name, tone]]) => ({
    type: "bar",
    orientation: "h",
    name,
    y: ["sitecast", "Raw models"],
    x: [ours.sitecast, theirs].map((scores) => scores[part]),
    width: 0.45,
    marker: { color: colour(tone) },
    hovertemplate: `${name} %{x:.2f}<extra></extra>`,
  });
  const figure = () => ({ data: Object.entries(PARTS).map(trace), layout: { barmode: "stack", xaxis: { showgrid: true }, yaxis: { showgrid: false } } });
  return [chart("The parts of the mean squared error", figure), legend(...Object.values(PARTS).map((part) => [...part, "area"]))];
}
