// What the views of one site share: finding the site, its heading, and the choice of variable.

import { menu } from "./controls.js";
import { alphabetically, fleet, forgetFleet, isSimulated, nameOf } from "./directory.js";
import { el } from "./dom.js";
import { go, here, linkTo } from "./link.js";
import { badge, notice } from "./parts.js";
import { empty, failure } from "./states.js";
import { clockIn, zoneOf } from "./times.js";
import { named } from "./words.js";

export const noSites = () =>
  el("div.card", empty("No sites yet", "Add one with “sitecast site add”, or bring an archive with “sitecast import”."));

export const simulatedNotice = (sites) =>
  sites.some(isSimulated) && notice("Simulated data.", "Sites marked as simulated have made-up weather and made-up models.");

/** `view({site, now, clock, signal, tools})` gives the content, and may add controls to `tools`. */
export const ofOneSite = (view) => async (signal) => {
  const { sites, now } = await fleet();
  if (!sites.length) return noSites();
  const listed = sites.toSorted((a, b) => alphabetically(nameOf(a), nameOf(b)));
  const id = here().site || (listed.find((each) => !each.is_zone) ?? listed[0]).site;
  const site = sites.find((each) => each.site === id);
  if (!site) {
    forgetFleet();
    const back = el("a", { href: linkTo("fleet") }, "See the fleet");
    return el("div.card", empty("No such site", `There is no site “${id}”, or your key does not cover it.`, back));
  }

  const options = listed.map((each) => [each.site, nameOf(each)]);
  const choose = (site) => go({ site, issue: null, hour: null, job: null });
  const tools = el("div.row.tools", menu("site", "Site", options, id, choose));
  const clock = clockIn(zoneOf(site));
  const content = await view({ site, now, clock, signal, tools }).catch((error) => el("div.card", failure(error)));
  const about = el("p", `${id} · Times in ${zoneOf(site)}`);
  const heading = el("div.heading", el("div.row", el("h1", nameOf(site)), site.is_zone && badge("Zone")), about);
  return [el("div.row.apart", heading, tools), simulatedNotice([site]), content];
};

/** The variable that the link names if the site has it, or else the site's main one. Its menu joins `tools`. */
export function chooseVariable(names, { site, tools }) {
  const variable = [here().variable, site.variable].find((name) => names.includes(name)) ?? names[0];
  const options = names.map((name) => [name, named(name)]);
  tools.append(menu("variable", "Variable", options, variable, (variable) => go({ variable })));
  return variable;
}

export const variablesOf = (forecast) => Object.keys({ ...forecast.variables, ...forecast.daily?.variables });
