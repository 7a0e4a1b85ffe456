// The fleet, which every view reads for names and time zones. It is kept for a short while.

import { get } from "./api.js";
import { key } from "./key.js";

const KEEP_MS = 20_000;
let kept = null;

export async function fleet() {
  if (!kept || kept.key !== key() || Date.now() - kept.at > KEEP_MS) {
    kept = { key: key(), content: await get("fleet"), at: Date.now() };
  }
  return kept.content;
}

export function forgetFleet() {
  kept = null;
}

export const nameOf = (site) => site.name || site.site;
export const isSimulated = (site) => nameOf(site).endsWith("(simulated)");
export const alphabetically = new Intl.Collator(undefined, { numeric: true }).compare;
