// The model in service, explained as a whole. Each plot costs the server a moment, so only the chosen one is asked for.

import { get, path } from "../api.js";
import { toggle } from "../controls.js";
import { el, fill } from "../dom.js";
import { chosen, here, note } from "../link.js";
import { card } from "../parts.js";
import { later } from "../states.js";
import { measureOf, system } from "../units.js";
import { cohorts } from "./cohorts.js";
import { dependence, importance, interactions, summary } from "./shap.js";

const PLOTS = { importance, summary, dependence, interactions, cohorts };
const TITLES = { importance: "Importance", summary: "Summary", dependence: "Dependence", interactions: "Interactions", cohorts: "Error cohorts" };

export function insightCard({ site, variable }) {
  const [tools, body] = [el("div"), el("div")];
  const show = (plot) => {
    const choose = (plot) => {
      note({ plot });
      show(plot);
    };
    const load = async () => {
      const reply = await get(path`explain/${site}/${plot}`, { variable, units: system() });
      return PLOTS[plot](reply, measureOf(reply.unit));
    };
    fill(tools, toggle("plot", "Plot", TITLES, plot, choose));
    fill(body, later(load, "Working out the SHAP values…"));
  };
  show(chosen(PLOTS, here().plot));
  return card({ title: "What the model has learned", note: "SHAP values over its latest observed cases", tools }, body);
}
