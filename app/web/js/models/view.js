// Models: a site's versions and their verdicts, training, and what the model in service has learned.

import { get } from "../api.js";
import { el } from "../dom.js";
import { membersCard } from "../members.js";
import { chooseVariable } from "../site_frame.js";
import { empty } from "../states.js";
import { insightCard } from "./insight.js";
import { retraining } from "./retraining.js";
import { versionsCard } from "./versions.js";

const MOST_VERSIONS = 10_000;

export async function modelsView(page) {
  const { site } = page;
  if (site.is_zone) return membersCard(site, page.now, "models", "A zone has no models of its own. Choose one of its sites.");
  const all = await get("models", { site: site.site, limit: MOST_VERSIONS });
  const names = [...new Set(all.map((version) => version.variable))].sort();
  const variable = names.length > 0 && chooseVariable(names, page);
  const versions = all.filter((version) => version.variable === variable);
  const training = retraining(page);
  page.tools.append(training.button);
  if (!variable) {
    const why = "Training needs some weeks of model runs and observations. Until then a simpler tier serves.";
    return [training.progress, el("div.card", empty("No model has been trained yet", why))];
  }
  const inService = versions.find((version) => version.status === "active");
  return [training.progress, versionsCard(page, versions), inService && variable !== "heat" && insightCard(inService)];
}
