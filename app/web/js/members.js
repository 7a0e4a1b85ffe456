// The sites of a zone, with the weights that are in force.

import { get, path } from "./api.js";
import { fleet, nameOf } from "./directory.js";
import { el } from "./dom.js";
import { here, linkTo } from "./link.js";
import { count, percent } from "./numbers.js";
import { card, facts } from "./parts.js";
import { later } from "./states.js";
import { ms } from "./times.js";

const MOST_LISTED = 20;

/** Each site links to its own `view`. */
export const membersCard = (zone, at, view, note) => card({ title: "Sites in the zone", note }, later(() => members(zone, at, view)));

async function members(zone, at, view) {
  const [{ weights }, { sites }] = await Promise.all([get(path`zones/${zone.site}`), fleet()]);
  const names = new Map(sites.map((site) => [site.site, nameOf(site)]));
  const inForce = weights.findLast((each) => !each.from || ms(each.from) <= ms(at)) ?? weights[0];
  const entries = Object.entries(inForce.sites).sort((a, b) => b[1] - a[1]);
  const total = entries.reduce((sum, [, weight]) => sum + weight, 0);
  const line = ([id, weight]) => [el("a", { href: linkTo(view, id, { variable: here().variable }) }, names.get(id) ?? id), percent(weight / total, 1)];
  const more = entries.length - MOST_LISTED;
  return [facts(entries.slice(0, MOST_LISTED).map(line)), more > 0 && el("small", `And ${count(more)} more, of less weight`)];
}
