// What the forecast's chart draws. Its x is in milliseconds, so that a change of clocks neither folds nor tears a line.

import { band, colour, plain } from "../chart.js";
import { DAY, HOUR } from "../times.js";
import { named } from "../words.js";

const QUARTER_HOUR = HOUR / 4; // some zones are not a whole number of hours from UTC
const PIXELS_PER_TICK = 52;
const PIXELS_FOR_CAPTION = 230;
const COMPASS = { range: [-8, 368], tickvals: [0, 90, 180, 270, 360], ticktext: ["N", "E", "S", "W", "N"] };

export function figureOf(series, selected, clock, width) {
  const { times, value, raw, p10, p90, observed, earlier, circular, daily } = series;
  const half = daily ? DAY / 2 : HOUR / 2;
  const range = [(observed.size || earlier ? series.start : times[0]) - half, times.at(-1) + half];
  const mode = circular ? "markers" : daily ? "lines+markers" : "lines";
  const line = (y, name, style) => ({ x: times, y, mode, line: { color: colour(name), ...style }, marker: { color: colour(name), size: 6 }, hoverinfo: "skip" });
  const faint = (y, name, style) => ({ ...line(y, name, style), x: earlier.times, opacity: 0.45 });
  const dots = (x, y, marker) => ({ x, y, mode: "markers", marker, hoverinfo: "skip" });
  const ring = { color: colour("card"), width: 2 };
  const flagged = [...times.keys()].filter((step) => series.reasons[step]?.length);
  const upright = (x0, x1, style) => ({ xref: "x", yref: "paper", x0, x1, y0: 0, y1: 1, layer: "below", ...style });
  const caption = (x, xanchor, text) => ({ x, xanchor, y: 1, yref: "paper", yanchor: "bottom", text, showarrow: false });
  const { midnights, ...ticks } = daily ? dayTicks(series, width) : hourTicks(range, clock, width);
  const showsIssue = !daily && series.issued > range[0];
  const data = [
    !circular && { name: "range", ...(daily ? dayRanges(series) : band(times, p10, p90)) },
    earlier && { name: "earlier raw", ...faint(earlier.raw, "raw", { width: 1.6, dash: "5px,4px" }) },
    earlier && { name: "earlier forecast", ...faint(earlier.value, "accent", { width: 2 }) },
    { name: "raw", ...line(raw, "raw", { width: 1.6, dash: "5px,4px" }) },
    { name: "forecast", ...line(value, "accent", { width: 2.4 }) },
    { name: "observed", ...dots([...observed.keys()], [...observed.values()], { color: colour("ink"), size: width < 600 ? 4 : 5.5 }) },
    { name: "flagged", ...dots(flagged.map((step) => times[step]), flagged.map((step) => value[step]), { color: colour("flag"), size: width < 600 ? 5 : 7 }) },
    dots([times[selected]], [value[selected]], { color: colour("accent"), size: 13, line: ring }),
    readout(series),
  ];
  const layout = {
    hovermode: "x",
    hoverdistance: -1,
    margin: { l: 8, r: 8, t: 20, b: 8, pad: 6 },
    xaxis: { type: "linear", range, ...ticks, tickangle: 0 },
    yaxis: circular ? COMPASS : {},
    shapes: [
      ...midnights.map((time) => upright(time, time, { type: "line", line: { color: colour("line"), width: 1 } })),
      ...flagged.map((step) => upright(times[step] - half, times[step] + half, { type: "rect", fillcolor: colour("warn-wash"), line: { width: 0 } })),
      showsIssue && upright(series.issued, series.issued, { type: "line", line: { color: colour("muted"), width: 1, dash: "2px,3px" } }),
      upright(times[selected], times[selected], { type: "line", line: { color: colour("accent"), width: 1 } }),
    ].filter(Boolean),
    annotations: [
      showsIssue && caption(series.issued, "center", "Issued"),
      earlier && width * (DAY / (range[1] - range[0])) > PIXELS_FOR_CAPTION && caption(range[0], "left", `As forecast on ${clock.moment(earlier.issued)}`),
    ].filter(Boolean),
  };
  return { data: data.filter(Boolean), layout };
}

/** A box for each day, since a band would have no width where there is only one. */
function dayRanges({ times, p10, p90 }) {
  const boxed = (values) => values.flatMap((each) => [each, each, null]);
  return band(times.flatMap((time) => [time - DAY / 6, time + DAY / 6, null]), boxed(p10), boxed(p90));
}

/** An unseen trace with a point at every time, which carries the text under the pointer. */
function readout({ times, value, raw, p10, p90, reasons, observed, earlier, measure, label }) {
  const steps = new Map(times.map((time, step) => [time, step]));
  const x = [...new Set([...observed.keys(), ...times])].sort((a, b) => a - b);
  const text = (time) => {
    const step = steps.get(time);
    const said = earlier?.value[earlier.times.indexOf(time)];
    const lines = [
      label(time),
      observed.has(time) && `Observed ${measure.text(observed.get(time))}`,
      said != null && `Earlier forecast ${measure.text(said)}`,
      value[step] != null && `Forecast ${measure.text(value[step])}`,
      p10[step] != null && `Range ${measure.text(p10[step])} to ${measure.text(p90[step])}`,
      raw[step] != null && `Raw ${measure.text(raw[step])}`,
      ...(reasons[step] ?? []).map(named),
    ];
    return lines.filter(Boolean).map(plain).join("<br>");
  };
  const y = x.map((time) => value[steps.get(time)] ?? observed.get(time));
  return { x, y, text: x.map(text), mode: "markers", marker: { opacity: 0 }, hovertemplate: "%{text}<extra></extra>" };
}

const everyNth = (list, most) => list.filter((_, index) => index % Math.ceil(list.length / most) === 0);

function dayTicks({ times, label }, width) {
  const tickvals = everyNth(times, width / (1.8 * PIXELS_PER_TICK));
  return { midnights: [], tickvals, ticktext: tickvals.map(label) };
}

function hourTicks([start, end], clock, width) {
  const room = width / PIXELS_PER_TICK;
  const every = [3, 6, 12].find((hours) => (end - start) / (hours * HOUR) < room * 0.85) ?? 24;
  let time = Math.ceil(start / QUARTER_HOUR) * QUARTER_HOUR;
  while (!clock.time(time).endsWith(":00")) time += QUARTER_HOUR;
  const marked = [];
  for (; time < end; time += HOUR) if (clock.hour(time) % every === 0) marked.push(time);
  const tickvals = everyNth(marked, room);
  const ticktext = tickvals.map((each) => (clock.hour(each) ? clock.time(each) : clock.day(each)));
  return { midnights: marked.filter((each) => !clock.hour(each)), tickvals, ticktext };
}
