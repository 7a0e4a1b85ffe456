// The verification plots. Each group holds a list of comparisons, with the raw blend first.

import { chart, colour, legend } from "../chart.js";

const PARTS = { mse_bias: ["Bias", "accent"], mse_distribution: ["Distribution", "flag"], mse_sequence: ["Sequence", "raw"] };
const across = (title) => ({ type: "category", title: { text: title, standoff: 8 }, tickangle: 0, nticks: 12 });
const againstRaw = (groups) => Object.values(groups).map(([raw]) => raw);

export function rmseChart(groups, title, measure) {
  const trace = (name, tone, scores, dash) => ({
    name,
    x: Object.keys(groups),
    y: againstRaw(groups).map((each) => measure.difference(scores(each).rmse)),
    mode: "lines+markers",
    line: { color: colour(tone), width: 2.2, dash },
    marker: { size: 6 },
    hovertemplate: "%{y:.2f}",
  });
  const figure = () => ({
    data: [trace("Raw models", "raw", (each) => each.theirs, "5px,4px"), trace("sitecast", "accent", (each) => each.ours.sitecast)],
    layout: { hovermode: "x unified", xaxis: across(title), yaxis: { rangemode: "tozero" } },
  });
  return [chart(`RMSE by ${title.toLowerCase()}`, figure), legend(["sitecast", "accent"], ["Raw models", "raw", "dashed"])];
}

export function gainChart(groups, title) {
  const gains = againstRaw(groups).map((each) => each.gains.sitecast ?? {});
  const reach = (end) => gains.map((gain) => (gain[end] == null ? null : Math.abs(gain[end] - gain.percent)));
  const figure = () => ({
    data: [{
      type: "bar",
      x: Object.keys(groups),
      y: gains.map((gain) => gain.percent),
      width: Math.min(0.6, 0.12 * gains.length),
      marker: { color: gains.map((gain) => colour(gain.percent < 0 ? "bad" : "accent")), cornerradius: 3 },
      error_y: { array: reach("high"), arrayminus: reach("low"), color: colour("ink"), thickness: 1.2, width: 4 },
      hovertemplate: "%{y:.1f}%<extra></extra>",
    }],
    layout: { xaxis: across(title), yaxis: { ticksuffix: "%", zeroline: true } },
  });
  const hasInterval = gains.some((gain) => gain.low != null);
  return [chart(`Gain by ${title.toLowerCase()}`, figure), legend(["Gain", "accent", "area"], hasInterval && ["95% interval", "ink"])];
}

export function errorSplit({ theirs, ours }, measure) {
  if (theirs.mse_bias == null) return null;
  const trace = ([part, [name, tone]]) => ({
    type: "bar",
    orientation: "h",
    name,
    y: ["sitecast", "Raw models"],
    x: [ours.sitecast, theirs].map((scores) => scores[part] * measure.factor ** 2),
    width: 0.45,
    marker: { color: colour(tone) },
    hovertemplate: `${name} %{x:.2f}<extra></extra>`,
  });
  const figure = () => ({ data: Object.entries(PARTS).map(trace), layout: { barmode: "stack", xaxis: { showgrid: true }, yaxis: { showgrid: false } } });
  return [chart("The parts of the mean squared error", figure), legend(...Object.values(PARTS).map((part) => [...part, "area"]))];
}
