// The links to the views, and the reader's preferences.

import { toggle } from "./controls.js";
import { el, fill } from "./dom.js";
import { forgetKey, key } from "./key.js";
import { go, here, linkTo, reload } from "./link.js";
import { system } from "./units.js";

export function showMasthead(views, current) {
  const { site, variable, time } = here();
  const link = ([view, { title }]) => {
    const href = view === "fleet" ? linkTo(view) : linkTo(view, site, { variable });
    return el("a", { id: `to-${view}`, href, "aria-current": view === current ? "page" : null }, title);
  };
  const forget = () => {
    forgetKey();
    reload();
  };
  document.querySelector(".brand").href = linkTo("fleet");
  fill(document.getElementById("views"), Object.entries(views).map(link));
  fill(
    document.getElementById("preferences"),
    toggle("units", "Units", { metric: "°C", imperial: "°F" }, system(), (units) => go({ units })),
    toggle("time", "Time", { local: "Local", utc: "UTC" }, time === "utc" ? "utc" : "local", (time) => go({ time })),
    key() && el("button", { onclick: forget }, "Forget key"),
  );
}
