// The chosen hour: why it differs from the models, and from the last issue.

import { stepButton } from "../controls.js";
import { el, fill } from "../dom.js";
import { badge, card } from "../parts.js";
import { ms } from "../times.js";
import { named, typeset } from "../words.js";
import { waterfall } from "./waterfall.js";

const ISO_TIME = /\d{4}-\d\d-\d\dT[\d:]+(?:Z|[+-]\d\d:\d\d)/;

export function explanationCards({ clock }, series, pick) {
  const [why, change] = [el("div.explanation", { id: "why" }), el("div.explanation")];
  const { explanation, times, measure } = series;
  const unit = series.daily ? "day" : "hour";
  const select = (step) => {
    const index = explanation ? explanation.valid_time.map(ms).indexOf(times[step]) : -1;
    const tools = el(
      "div.row.issues",
      stepButton("previous-step", `Previous ${unit}`, "‹", step > 0 && (() => pick(step - 1))),
      stepButton("next-step", `Next ${unit}`, "›", step < times.length - 1 && (() => pick(step + 1))),
    );
    const title = `${series.label(times[step])}: ${measure.text(series.value[step])}`;
    fill(why, card({ title, note: summary(series, step), tools }, flags(series.reasons[step]), reasoning(series, index)));
    if (explanation) fill(change, sinceLastIssue(series, index, clock));
  };
  return { content: el(explanation ? "div.columns" : "div", why, explanation && change), select };
}

function summary({ times, p10, p90, observed, partial, measure }, step) {
  const range = p10[step] != null && `80% range ${measure.text(p10[step])} to ${measure.text(p90[step])}`;
  const seen = observed.has(times[step]) && `Observed ${measure.text(observed.get(times[step]))}`;
  return [range, seen, partial?.[step] && "Only part of the day is covered"].filter(Boolean).join(" · ");
}

const flags = (reasons) =>
  reasons?.length > 0 && el("div.row", el("strong", "Unreliable"), reasons.map((code) => badge(named(code), "warn")));

function reasoning({ explanation, lacking, measure }, index) {
  if (!explanation) return el("p.muted", lacking.explanation ?? "This variable has no correction of its own to explain.");
  const { raw, value, contributions, sentences } = explanation;
  if (value[index] == null) return el("p.muted", "No source reaches this time.");
  return [
    el("p.sentence", typeset(sentences[index])),
    waterfall(["Raw models", raw[index]], contributions, index, ["Forecast", value[index]], measure),
  ];
}

function sinceLastIssue({ explanation, measure, circular, label }, chosen, clock) {
  const title = "Since the last issue";
  const since = explanation.since_last_issue;
  if (!since) return card({ title }, el("p.muted", "There is no earlier forecast of this to compare with."));
  const sizes = since.change.map((change) => (change == null ? -1 : Math.abs(change)));
  const index = since.change[chosen] == null ? sizes.indexOf(Math.max(...sizes)) : chosen;
  const [value, change] = [explanation.value[index], since.change[index]];
  const before = circular ? (value - change + 360) % 360 : value - change;
  const sentence = since.sentence.replace(ISO_TIME, label).replace(/^Since the last issue[,:] (.)/, (_, first) => first.toUpperCase());
  const aside = index !== chosen && el("small", " · the largest change, as the last issue did not reach the chosen time");
  return card(
    { title, note: `That of ${clock.moment(since.issue_time)}` },
    el("p.sentence", typeset(sentence)),
    change != null && [
      el("h3", label(explanation.valid_time[index]), aside),
      waterfall(["Last issue", before], since.contributions, index, ["This issue", value], measure),
    ],
  );
}
