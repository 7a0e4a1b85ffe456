// Draws the view that the address names, whenever the address changes.

import { el, fill } from "./dom.js";
import { fleetView } from "./fleet/view.js";
import { chosen, here } from "./link.js";
import { showMasthead } from "./masthead.js";
import { modelsView } from "./models/view.js";
import { ofOneSite } from "./site_frame.js";
import { siteView } from "./site/view.js";
import { skillView } from "./skill/view.js";
import { failure } from "./states.js";

const VIEWS = {
  fleet: { title: "Fleet", draw: fleetView },
  site: { title: "Site", draw: ofOneSite(siteView) },
  skill: { title: "Skill", draw: ofOneSite(skillView) },
  models: { title: "Models", draw: ofOneSite(modelsView) },
};
const main = document.getElementById("main");
let showing = new AbortController();
let shownView = null;

async function show() {
  showing.abort();
  const { signal } = (showing = new AbortController());
  const view = chosen(VIEWS, here().view);
  showMasthead(VIEWS, view);
  main.setAttribute("aria-busy", true);
  const content = await VIEWS[view].draw(signal).catch((error) => el("div.card", failure(error)));
  if (signal.aborted) return;

  fill(main, el("div.stack", content));
  main.setAttribute("aria-busy", false);
  document.title = [...new Set([main.querySelector("h1")?.textContent, VIEWS[view].title, "sitecast"])].filter(Boolean).join(" · ");
  if (shownView && shownView !== view) {
    scrollTo(0, 0);
    main.focus({ preventScroll: true });
  }
  shownView = view;
  main.querySelector(".key-form input")?.focus();
}

document.getElementById("skip").addEventListener("click", () => main.focus());
addEventListener("hashchange", show);
show();
