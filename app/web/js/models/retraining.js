// Asking for training, and following its job. The job's id is in the link, so a reload goes on following it.

import { get, path, post } from "../api.js";
import { forgetFleet } from "../directory.js";
import { el, fill } from "../dom.js";
import { go, here, note, reload } from "../link.js";
import { badge, card, table } from "../parts.js";
import { failure } from "../states.js";
import { named } from "../words.js";

const POLL_MS = 700;
const TONES = { promoted: "good", held: "warn", rejected: "bad", failed: "bad" };
const isOver = (job) => !["queued", "running"].includes(job.status);

export function retraining({ site, signal }) {
  const progress = el("div", { hidden: true, "aria-live": "polite" });
  const button = el("button.primary", { id: "retrain", onclick: start }, "Retrain this site");
  let busy = false;
  const setBusy = (state) => button.setAttribute("aria-disabled", (busy = state));
  const show = (content) => (fill(progress, content).hidden = false);
  const fail = (retry) => (error) => {
    setBusy(false);
    show(el("div.card", failure(error, retry)));
  };

  function start() {
    if (busy) return;
    setBusy(true);
    post("retrain", { sites: [site.site] }).then(({ id }) => {
      if (signal.aborted) return;
      note({ job: id });
      follow(id, { started: true });
    }, fail(start));
  }

  async function follow(id, { started, shown } = {}) {
    const job = await get(path`jobs/${id}`).catch(fail(() => follow(id, { started })));
    if (!job || signal.aborted) return;
    if (isOver(job) && started) {
      forgetFleet();
      return reload(); // for the new versions
    }
    const state = JSON.stringify(job);
    if (state !== shown) show(isOver(job) ? outcome(job) : underWay(job));
    setBusy(!isOver(job));
    if (!isOver(job)) setTimeout(() => follow(id, { started: true, shown: state }), POLL_MS);
  }

  if (here().job) follow(here().job);
  return { button, progress };
}

function underWay({ status, progress: { activity, done, total } }) {
  const note = status === "queued" ? "Waiting for a worker" : total > 1 ? `${activity}: ${done} of ${total}` : activity || "Starting";
  const measured = total > 1 ? { value: done, max: total } : {};
  return card({ title: "Training", note }, el("progress", { "aria-label": "Training", ...measured }));
}

function outcome({ status, error, results }) {
  const tools = el("button", { onclick: () => go({ job: null }) }, "Dismiss");
  const columns = [
    { title: "Variable", classes: "nowrap", cell: (result) => (result.variable ? named(result.variable) : "All") },
    { title: "Verdict", cell: (result) => badge(named(result.verdict), TONES[result.verdict]) },
    { title: "Reason", classes: "verdict", cell: (result) => result.reason },
  ];
  const title = status === "succeeded" ? "Training has finished" : "Training failed";
  return card({ title, note: error, tools }, results.length > 0 && el("div.versions", table(columns, results)));
}
