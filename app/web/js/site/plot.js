// The forecast's chart, on which an hour is chosen by pointer or by keyboard.

import { chart, legend } from "../chart.js";
import { el } from "../dom.js";
import { figureOf } from "./figure.js";

export function forecastPlot({ clock }, series, pick) {
  const { times, daily } = series;
  let selected = 0;
  const nearest = (time) => times.reduce((best, each, step) => (Math.abs(each - time) < Math.abs(times[best] - time) ? step : best), 0);
  const plot = chart("Forecast", (width) => figureOf(series, selected, clock, width), {
    classes: "tall.forecast",
    onPick: (time) => pick(nearest(time)),
  });
  const onkeydown = (event) => {
    const day = daily ? 1 : 24;
    const move = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -day, PageUp: day, Home: -Infinity, End: Infinity }[event.key];
    if (!move || event.altKey || event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    pick(Math.min(Math.max(selected + move, 0), times.length - 1));
  };
  const label = `${daily ? "Day" : "Hour"} to explain`;
  const range = { "aria-valuemin": 0, "aria-valuemax": times.length - 1 };
  const slider = el("div", { id: "hour", role: "slider", tabindex: 0, "aria-label": label, ...range, onkeydown }, plot);
  const key = legend(
    series.observed.size > 0 && ["Observed", "ink", "dot"],
    ["Forecast", "accent"],
    series.earlier && ["Earlier forecast", "accent", "faint"],
    series.raw.some((each, step) => each !== series.value[step]) && ["Raw models", "raw", "dashed"],
    series.p10.some((each) => each != null) && !series.circular && ["80% range", "accent-wash", "area"],
    series.reasons.some((each) => each?.length) && ["Flagged as unreliable", "flag", "dot"],
  );
  const hint = el("small.wide-only", `Click ${daily ? "a day" : "an hour"} to see why, or use the arrow keys`);
  return {
    slider,
    key,
    hint,
    select(step) {
      selected = step;
      slider.setAttribute("aria-valuenow", step);
      slider.setAttribute("aria-valuetext", `${series.label(times[step])}: ${series.measure.text(series.value[step])}`);
      if (plot.isConnected) plot.redraw();
    },
  };
}
