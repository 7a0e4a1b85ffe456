// The tree that parts a model's cases by the size of its miss.

import { el } from "../dom.js";
import { percent } from "../numbers.js";
import { badge } from "../parts.js";

const MUCH_WORSE = 1.25;

export function cohorts({ tree, held_out: heldOut }, measure) {
  const branch = ({ rule, mae, share_of_cases: cases, share_of_error: error, parts }) =>
    el(
      "li",
      el(
        "div.row",
        el("code", rule),
        badge(`MAE ${measure.text(mae, 2)}`, mae > MUCH_WORSE * tree.mae ? "warn" : ""),
        el("small", `${percent(cases)} of the cases, ${percent(error)} of the error`),
      ),
      parts.length > 0 && el("ul", parts.map(branch)),
    );
  const basis = heldOut ? "Each miss was made without its own days." : "These misses include days that the model learned from.";
  return [el("ul.cohorts", branch(tree)), el("small", `${basis} Rules are in metric units.`)];
}
