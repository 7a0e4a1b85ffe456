// Which sites the fleet's table lists, and in what order.

import { alphabetically, nameOf } from "../directory.js";
import { LIKELY_HEAT } from "./columns.js";

export const FILTERS = {
  all: { title: "All", keeps: () => true },
  attention: { title: "Attention", keeps: (site) => site.state !== "ok" },
  flagged: { title: "Flagged", keeps: (site) => site.flagged_hours > 0 },
  heat: { title: "Heat", keeps: (site) => site.heat?.probability >= LIKELY_HEAT },
  zones: { title: "Zones", keeps: (site) => site.is_zone },
};

const folded = (text) => text.normalize("NFD").replace(/\p{Mark}/gu, "").toLowerCase();

/** Those with every word in their name or id, whatever the case and accents. */
export function matching(sites, search) {
  const words = folded(search).split(/\s+/);
  return sites.filter((site) => {
    const text = folded(`${nameOf(site)} ${site.site}`);
    return words.every((word) => text.includes(word));
  });
}

/** Sites without a value come last either way. */
export function sorted(sites, by, descending) {
  const compare = (a, b) => {
    if (a == null || b == null) return (a == null) - (b == null);
    return (typeof a === "string" ? alphabetically(a, b) : a - b) * (descending ? -1 : 1);
  };
  return sites.toSorted((a, b) => compare(by(a), by(b)) || alphabetically(nameOf(a), nameOf(b)));
}
