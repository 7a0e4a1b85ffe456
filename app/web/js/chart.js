// Plotly, fetched when the first chart is shown, and the one look of all charts.

import { Problem } from "./api.js";
import { el } from "./dom.js";
import { failure } from "./states.js";

const CONFIG = { displayModeBar: false, doubleClick: false, showTips: false };
let library = null;

function plotly() {
  library ??= new Promise((resolve, reject) => {
    const onerror = () => {
      library = null;
      reject(new Problem(0, "unreachable", "The chart library could not be fetched. Check your connection."));
    };
    document.head.append(el("script", { src: "assets/plotly.min.js", onload: () => resolve(window.Plotly), onerror }));
  });
  return library;
}

export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** Plotly reads tags and entities in any label. */
export const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export const titled = (text) => ({ title: { text: plain(text), standoff: 12, font: { size: 12 } } });

function styled({ xaxis, yaxis, ...layout }) {
  const font = { family: getComputedStyle(document.body).fontFamily, size: 12, color: colour("muted") };
  const line = colour("line");
  const axis = { fixedrange: true, automargin: true, zeroline: false, gridcolor: line, zerolinecolor: colour("raw") };
  return {
    font,
    paper_bgcolor: colour("card"),
    plot_bgcolor: colour("card"),
    margin: { l: 8, r: 8, t: 8, b: 8, pad: 6 },
    showlegend: false,
    dragmode: false,
    hoverlabel: { bgcolor: colour("card"), bordercolor: line, align: "left", font: { ...font, color: colour("ink") } },
    xaxis: { ...axis, showgrid: false, ...xaxis },
    yaxis: { ...axis, ...yaxis },
    ...layout,
  };
}

/**
 * An element that draws `figure(width)`, which gives {data, layout}, whenever it is shown or resized.
 * `redraw()` draws it anew; `onPick` is given the x of a click.
 */
export function chart(label, figure, { classes = "", onPick } = {}) {
  const node = el(`div.chart.${classes}`, { role: "img", "aria-label": label });
  node.redraw = async () => {
    try {
      const Plotly = await plotly();
      const { clientWidth: width, clientHeight: height } = node;
      if (!node.isConnected) {
        sizes.disconnect();
        Plotly.purge(node);
      } else if (width) {
        const { data, layout } = figure(width);
        await Plotly.react(node, data, { ...styled(layout), width, height }, CONFIG);
        node.removeAllListeners("plotly_click");
        if (onPick) node.on("plotly_click", (event) => onPick(event.points[0].x));
      }
    } catch (error) {
      node.replaceWith(failure(error));
    }
  };
  const sizes = new ResizeObserver(() => node.isConnected || node.data ? node.redraw() : null);
  sizes.observe(node);
  return node;
}

/** Each entry is [label, colour, shape], the shape being a line unless it is "dot", "area", "dashed" or "faint". */
export function legend(...entries) {
  const entry = ([label, name, shape = ""]) => el("span", el(`i.${shape}`, { style: { color: `var(--${name})` } }), label);
  return el("div.row.legend", entries.filter(Boolean).map(entry));
}

/** A trace that shades from `low` to `high`, stretch by stretch so that a gap stays a gap. */
export function band(x, low, high) {
  const outline = [];
  for (let start = 0, end = 0; end <= x.length; end++) {
    if (low[end] != null && high[end] != null) continue;
    const steps = Array.from({ length: end - start }, (_, index) => start + index);
    if (steps.length) outline.push(...steps.map((i) => [x[i], high[i]]), ...steps.reverse().map((i) => [x[i], low[i]]), [null, null]);
    start = end + 1;
  }
  const [xs, ys] = [0, 1].map((axis) => outline.map((point) => point[axis]));
  return { x: xs, y: ys, mode: "lines", line: { width: 0 }, fill: "toself", fillcolor: colour("accent-wash"), hoverinfo: "skip" };
}

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  for (const node of document.querySelectorAll(".chart")) node.redraw();
});
