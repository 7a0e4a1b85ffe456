// Stepping through a site's issues.

import { get, path } from "../api.js";
import { menu, stepButton } from "../controls.js";
import { el } from "../dom.js";
import { go } from "../link.js";

const EITHER_SIDE = 40;
const issues = async (site, query) => (await get(path`forecast/${site.site}/issues`, query)).issue_time;

export const newestIssue = async (site) => (await issues(site, { limit: 1 }))[0];

export const issueBefore = async (site, time) => (await issues(site, { before: time, limit: 1 }))[0];

/** Newest first. */
export async function issuesAround(site, issued) {
  const [later, earlier] = await Promise.all(["after", "before"].map((side) => issues(site, { [side]: issued, limit: EITHER_SIDE })));
  return [...later, issued, ...earlier];
}

export const backToLatest = () => el("button.link", { id: "latest", onclick: () => go({ issue: null }) }, "Show the latest");

export function issueStepper(listed, current, clock) {
  const index = listed.indexOf(current);
  // The newest is left out of the link, so that the page goes on following new issues.
  const show = (issue) => go({ issue: issue === listed[0] && index < EITHER_SIDE ? null : issue });
  const step = (issue) => issue && (() => show(issue));
  return el(
    "div.row.issues",
    stepButton("earlier", "Earlier issue", "‹", step(listed[index + 1])),
    menu("issue", "Issue", listed.map((issue) => [issue, clock.moment(issue)]), current, show),
    stepButton("later", "Later issue", "›", step(listed[index - 1])),
  );
}
