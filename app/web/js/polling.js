// Keeping an open page current.

import { el, fill } from "./dom.js";
import { notice } from "./parts.js";

const EVERY_MS = 60_000;

/**
 * Calls `refresh` each minute while the page is in sight, until `signal` ends it.
 * The element that it returns stays hidden unless the last call failed.
 */
export function keptCurrent(signal, refresh) {
  const node = el("div", { role: "status", hidden: true });
  const tick = async () => {
    if (signal.aborted) return clearInterval(timer);
    if (document.hidden) return;
    const error = await refresh().then(() => null, (error) => error);
    node.hidden = !error;
    fill(node, error && notice("This page may be out of date.", error.message, "warn"));
  };
  const timer = setInterval(tick, EVERY_MS);
  document.addEventListener("visibilitychange", tick, { signal });
  return node;
}
