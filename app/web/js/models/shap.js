// The SHAP plots. Features are named after users' columns and sources, so their names are escaped.

import { chart, colour, legend, plain, titled } from "../chart.js";
import { el } from "../dom.js";
import { empty } from "../states.js";
import { named } from "../words.js";

const MOST_ROWS = 12;

/** Rows by position, since two long names may be the same once shortened. Where room is short, a cause gets a line of its own. */
function rows(names, width) {
  const most = Math.max(Math.floor(width / 14), 24);
  const short = (name) => (name.length > most ? `${name.slice(0, most / 2)}…${name.slice(1 - most / 2)}` : name);
  const label = (name) => (name.length > most ? name.split(/(?<=^[^:]*:)/) : [name]).map(short).map(plain).join("<br>");
  return { tickvals: [...names.keys()], ticktext: names.map(label), ticks: "", range: [names.length - 0.4, -0.6], showgrid: false };
}

function ranking(title, sizes, name, measure) {
  const entries = Object.entries(sizes).slice(0, MOST_ROWS);
  const names = entries.map(([each]) => name(each));
  const figure = (width) => ({
    data: [{
      type: "bar",
      orientation: "h",
      y: [...names.keys()],
      x: entries.map(([, size]) => size),
      hovertext: names.map(plain),
      hovertemplate: "%{hovertext}: %{x:.3f}<extra></extra>",
      width: 0.62,
      marker: { color: colour("accent"), cornerradius: 3 },
    }],
    layout: { xaxis: { showgrid: true, ...titled(`Mean size of the effect, ${measure.symbol}`) }, yaxis: rows(names, width) },
  });
  return el("div.stack", el("h3", title), chart(`Importance ${title.toLowerCase()}`, figure, { classes: "rows" }));
}

export const importance = ({ causes, features }, measure) =>
  el("div.columns", ranking("By cause", causes, named, measure), ranking("By input", features, String, measure));

export function summary({ effects }, measure) {
  const shown = effects.slice(0, MOST_ROWS);
  const swarm = ({ value, shap }, row) => {
    const known = value.filter((each) => each != null).sort((a, b) => a - b);
    const [cmin, cmax] = [0.05, 0.95].map((share) => known[Math.floor(share * known.length)]);
    const shades = cmax > cmin ? { color: value, cmin, cmax, colorscale: [[0, colour("down")], [1, colour("up")]] } : { color: colour("raw") };
    // The golden ratio spreads the points evenly, and the same way each time.
    const y = shap.map((_, index) => row + 0.6 * (((index * 0.618034) % 1) - 0.5));
    return { x: shap, y, mode: "markers", marker: { size: 4, opacity: 0.65, ...shades }, hoverinfo: "skip" };
  };
  const figure = (width) => ({
    data: shown.map(swarm),
    layout: { xaxis: { showgrid: true, zeroline: true, ...titled(`Effect, ${measure.symbol}`) }, yaxis: rows(shown.map((each) => each.feature), width) },
  });
  return [chart("Each input's effect, case by case", figure, { classes: "rows" }), legend(["The input is low", "down", "dot"], ["The input is high", "up", "dot"])];
}

export function dependence({ effects }, measure) {
  if (!effects.length) return empty("No dependence to show", "The model's correction is the same in every case.");
  const plot = ({ feature, value, shap }) =>
    chart(`The effect of ${feature} against its value`, () => ({
      data: [{ x: value, y: shap, mode: "markers", marker: { size: 4, opacity: 0.5, color: colour("accent") }, hoverinfo: "skip" }],
      layout: { xaxis: titled(feature), yaxis: { zeroline: true, ...titled(`Effect, ${measure.symbol}`) } },
    }));
  return el("div.columns.three", effects.map(plot));
}

export function interactions({ features, scaled, note }) {
  if (!features.length) return empty("No interactions", note);
  const between = scaled.map((row, index) => row.with(index, null)); // the diagonal is 1, and would outshine the rest
  const figure = (width) => ({
    data: [{
      type: "heatmap",
      z: between,
      hoverongaps: false,
      text: features.map((one) => features.map((other) => plain(`${one} with ${other}`))),
      hovertemplate: "%{text}: %{z:.2f}<extra></extra>",
      texttemplate: width > 600 ? "%{z:.2f}" : "",
      textfont: { color: colour("ink") },
      colorscale: [[0, colour("sunken")], [1, colour("down")]],
      zmin: 0,
      zmax: 1.7 * Math.max(...between.flat()), // so that the darkest cell can still be read
      showscale: false,
      xgap: 2,
      ygap: 2,
    }],
    layout: {
      xaxis: { tickvals: [...features.keys()], ticktext: features.map((_, index) => index + 1), ticks: "" },
      yaxis: rows(features.map((name, index) => `${index + 1}. ${name}`), width),
    },
  });
  return [chart("Interactions between inputs", figure, { classes: "rows" }), el("small", "Each column is divided by its own main effect.")];
}
