// A waterfall from one value to another, as a table whose middle column holds the bars.

import { el } from "../dom.js";
import { signed } from "../numbers.js";
import { named } from "../words.js";

const MOST_CAUSES = 7;

/** The largest causes at a step, and the rest as one. */
function largest(contributions, step, decimals) {
  const all = Object.entries(contributions).map(([cause, sizes]) => [named(cause), sizes[step] ?? 0]);
  const shows = ([, size]) => Number(size.toFixed(decimals)) !== 0;
  const listed = all.filter(shows).sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
  const kept = listed.slice(0, listed.length > MOST_CAUSES ? MOST_CAUSES - 1 : MOST_CAUSES);
  const rest = ["Other causes", all.reduce((sum, each) => sum + (kept.includes(each) ? 0 : each[1]), 0)];
  return shows(rest) ? [...kept, rest] : kept;
}

/** `from` and `to` are [label, value]. */
export function waterfall(from, contributions, step, to, measure) {
  const decimals = measure.decimals + 1;
  const causes = largest(contributions, step, decimals);
  const levels = causes.reduce((list, [, size]) => [...list, list.at(-1) + size], [0]);
  const [low, high] = [Math.min(...levels), Math.max(...levels)];
  const scale = high > low ? 92 / (high - low) : 0;
  const place = (level) => `${50 + (level - (low + high) / 2) * scale}%`;
  const row = (kind, label, bar, joinAt, text) =>
    el(
      `div.${kind}`,
      { role: "row" },
      el("span", { role: "rowheader" }, label),
      el("span.track", { "aria-hidden": true }, el("i", { style: bar }), joinAt != null && el("b", { style: { left: place(joinAt) } })),
      el("span.number", { role: "cell" }, text),
    );
  const bar = ([label, size], index) => {
    const style = { left: place(Math.min(levels[index], levels[index + 1])), width: `${Math.abs(size) * scale}%` };
    return row(size > 0 ? "up" : "down", label, style, levels[index + 1], signed(size, decimals));
  };
  return el(
    "div.waterfall",
    { role: "table", "aria-label": `From ${from[0]} to ${to[0]}` },
    row("total", from[0], { left: place(0) }, 0, measure.text(from[1], decimals)),
    causes.map(bar),
    row("total", to[0], { left: place(levels.at(-1)) }, null, measure.text(to[1], decimals)),
  );
}
