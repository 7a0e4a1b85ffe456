// The versions of one model, and the way back to an earlier one.

import { path, post } from "../api.js";
import { confirmed } from "../controls.js";
import { forgetFleet } from "../directory.js";
import { el, fill } from "../dom.js";
import { reload } from "../link.js";
import { NONE, signedPercent } from "../numbers.js";
import { badge, card, table } from "../parts.js";
import { failure } from "../states.js";
import { named } from "../words.js";

const STATUS = {
  active: ["In service", "good"],
  superseded: ["Superseded"],
  held: ["Held", "warn"],
  rejected: ["Rejected", "bad"],
  retired: ["Retired"],
};

export function versionsCard({ clock }, versions) {
  const trouble = el("div", { hidden: true });
  const serving = versions.findIndex((version) => version.status === "active");
  const action = (version) => {
    if (["active", "rejected"].includes(version.status)) return null;
    const verb = serving >= 0 && versions.indexOf(version) > serving ? "Roll back" : "Promote";
    const onclick = async () => {
      const effect = `The version trained on ${clock.full(version.trained_at)} goes into service, and a new forecast is issued at once.`;
      const pin = verb === "Roll back" ? " Scheduled training will leave it there until you retrain." : "";
      if (!(await confirmed(`${verb} to ${version.id}?`, effect + pin, verb))) return;
      try {
        await post(path`models/${version.id}/promote`);
        forgetFleet();
        reload();
      } catch (error) {
        fill(trouble, failure(error, onclick)).hidden = false;
      }
    };
    return el("button", { id: `promote-${version.id}`, onclick }, verb);
  };
  const gain = ({ verdict: { overall } }) =>
    overall?.raw ? [el("strong", signedPercent(1 - overall.model / overall.raw)), el("small", `on ${overall.days} days left out`)] : NONE;
  const columns = [
    { title: "Version", cell: (version) => [el("code", version.id), el("small", version.method)] },
    { title: "Status", cell: (version) => el("div.row", badge(...STATUS[version.status]), version.pinned && badge("Rolled back to", "warn")) },
    {
      title: "Trained",
      classes: "nowrap",
      cell: (version) => [clock.full(version.trained_at), el("small", `on ${clock.date(version.window_start)} to ${clock.date(version.window_end)}`)],
    },
    { title: "Gain on raw", classes: "nowrap", cell: gain },
    { title: "Verdict", classes: "verdict", cell: (version) => version.verdict.reason },
    { title: "", classes: "number", cell: action },
  ];
  const note = "Each must beat the simpler tiers on days that it has not seen. Verdicts are in metric units.";
  return card({ title: `Versions for ${named(versions[0].variable).toLowerCase()}`, note }, trouble, el("div.versions", table(columns, versions)));
}
