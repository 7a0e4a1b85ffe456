// Fleet: every site and zone, with what needs attention first.

import { stepButton, toggle } from "../controls.js";
import { fleet, forgetFleet } from "../directory.js";
import { el, fill } from "../dom.js";
import { chosen, here, note } from "../link.js";
import { count, counted, percent, signedPercent } from "../numbers.js";
import { table, tiles } from "../parts.js";
import { keptCurrent } from "../polling.js";
import { noSites, simulatedNotice } from "../site_frame.js";
import { empty } from "../states.js";
import { clockIn } from "../times.js";
import { LIKELY_HEAT, columnsAt } from "./columns.js";
import { FILTERS, matching, sorted } from "./selection.js";

const PAGE_SIZE = 50;
const KEY_TO_COLUMNS =
  "Gain is the recent fall in RMSE from the raw blend of the sources. Flagged counts the unreliable hours of the " +
  "next 48. Heat is the highest chance of extreme heat in the next three days.";

export async function fleetView(signal) {
  forgetFleet();
  let current = await fleet();
  if (!current.sites.length) return noSites();

  const [top, filters, listing] = [el("div.stack"), el("div"), el("div.stack")];
  const change = (changes) => {
    note({ page: null, ...changes });
    showListing();
  };
  const showListing = () => {
    const options = Object.fromEntries(Object.entries(FILTERS).map(([name, { title }]) => [name, title]));
    fill(filters, toggle("show", "Show", options, chosen(FILTERS, here().show), (show) => change({ show })));
    fill(listing, page(current, change));
  };
  const showAll = () => {
    fill(top, summary(current));
    showListing();
  };
  const staleness = keptCurrent(signal, async () => {
    current = await fleet();
    showAll();
  });
  const search = el("input", {
    id: "search", type: "search", placeholder: "Search by name or id", "aria-label": "Search sites", value: here().search,
    oninput: (event) => change({ search: event.target.value }),
  });
  showAll();
  return [top, staleness, el("div.card.fleet", el("div.row.apart", search, filters), listing)];
}

function summary({ sites: all, now }) {
  const sites = all.filter((site) => !site.is_zone);
  const zones = all.length - sites.length;
  const number = (filter) => all.filter(FILTERS[filter].keeps).length;
  const gains = sites.map((site) => site.gain_on_raw).filter((gain) => gain != null).sort((a, b) => a - b);
  const median = gains.length ? (gains[(gains.length - 1) >> 1] + gains[gains.length >> 1]) / 2 : null;
  const timezones = new Set(all.map((site) => site.timezone));
  const clock = clockIn(here().time !== "utc" && timezones.size === 1 ? all[0].timezone : "UTC");
  const size = counted(sites.length, "site") + (zones ? ` and ${counted(zones, "zone")}` : "");
  const troubled = number("attention");
  return [
    el("div.heading", el("h1", "Fleet"), el("p", `${size} · ${clock.full(now)}`)),
    simulatedNotice(all),
    tiles(
      ["Current", `${count(all.length - troubled)} of ${count(all.length)}`, troubled ? `${count(troubled)} to look at` : "No warnings"],
      ["Gain on raw", signedPercent(median), gains.length ? `Median of ${counted(gains.length, "site")}` : "Nothing scored yet"],
      ["With flagged hours", count(number("flagged")), "In the next 48 hours"],
      ["At risk of heat", count(number("heat")), `A chance of ${percent(LIKELY_HEAT)} or more`],
    ),
  ];
}

function page({ sites, now }, change) {
  const state = here();
  const columns = columnsAt(now);
  const sort = chosen(columns, state.sort, "state");
  const descending = state.order === "descending";
  const kept = matching(sites.filter(FILTERS[chosen(FILTERS, state.show)].keeps), state.search ?? "");
  if (!kept.length) return empty("No site matches", "Try fewer words, or show all sites.");

  const last = Math.ceil(kept.length / PAGE_SIZE);
  const number = Math.min(Math.max(parseInt(state.page) || 1, 1), last);
  const first = (number - 1) * PAGE_SIZE;
  const rows = sorted(kept, columns[sort].by, descending).slice(first, first + PAGE_SIZE);
  const sortable = ([name, column]) => {
    const order = (name === sort ? !descending : column.largestFirst) ? "descending" : null;
    const title = el("button", { id: `sort-${name}`, onclick: () => change({ sort: name, order }) }, column.title);
    return { ...column, title, sorted: name === sort ? (descending ? "descending" : "ascending") : null };
  };
  const pager = el(
    "div.row",
    el("small", { role: "status" }, `${count(first + 1)}–${count(first + rows.length)} of ${count(kept.length)}`),
    last > 1 && stepButton("previous", "Previous page", "‹", number > 1 && (() => change({ page: number - 1 }))),
    last > 1 && stepButton("next", "Next page", "›", number < last && (() => change({ page: number + 1 }))),
  );
  return [table(Object.entries(columns).map(sortable), rows), el("div.row.apart", el("small", KEY_TO_COLUMNS), pager)];
}
