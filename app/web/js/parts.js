// The pieces that views are made of.

import { el } from "./dom.js";

export const badge = (text, tone = "") => el(`span.badge.${tone}`, text);
export const tierBadge = (tier) => badge(tier, tier === "trained" ? "accent" : "");
export const notice = (title, text, tone = "") => el(`p.notice.${tone}`, el("strong", title), " ", text);

export function card({ title, note, tools }, ...content) {
  const heading = el("div", el("h2", title), note && el("small", note));
  return el("section.card", { "aria-label": title }, el("div.row.apart", heading, tools), content);
}

/** Headline figures, each as [label, figure, note]. */
export function tiles(...entries) {
  const tile = ([label, figure, note]) =>
    el("div.card", el("dt", label), el("dd.figure", figure), el("dd", el("small", note)));
  return el("dl.tiles", entries.map(tile));
}

export const facts = (pairs) => el("dl.facts", pairs.filter(Boolean).map(([name, it]) => [el("dt", name), el("dd", it)]));

export function meter(fraction, tone = "") {
  return el(`span.meter.${tone}`, el("i", { style: { width: `${100 * Math.min(Math.abs(fraction), 1)}%` } }));
}

/** Each column has a `title`, a `cell(row)`, and perhaps `classes` and the way it is `sorted`. */
export function table(columns, rows) {
  const heading = ({ title, classes = "", sorted }) => el(`th.${classes}`, { scope: "col", "aria-sort": sorted }, title);
  const line = (row) => el("tr", columns.map(({ cell, classes = "" }) => el(`td.${classes}`, cell(row))));
  return el("div.scroll", el("table", el("thead", el("tr", columns.map(heading))), el("tbody", rows.map(line))));
}

/** Its content is made when it is first opened. */
export function disclosure(selector, summary, content) {
  const node = el(selector, el("summary", summary));
  node.addEventListener("toggle", () => node.append(content()), { once: true });
  return node;
}
