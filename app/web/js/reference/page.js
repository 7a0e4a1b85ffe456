// The API reference: /openapi.json, set out by subject.

import { get } from "../api.js";
import { el, fill } from "../dom.js";
import { badge, card, disclosure, table } from "../parts.js";
import { later } from "../states.js";
import { named } from "../words.js";
import { example, fields, prose, typeOf } from "./schemas.js";
import { trial } from "./trial.js";

async function reference() {
  const api = await get("openapi.json");
  const operations = Object.entries(api.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method: method.toUpperCase(), ...operation })));
  const subjects = Map.groupBy(operations, (operation) => operation.tags?.[0] ?? "other");
  return [
    el("div.heading", el("h1", "API reference"), el("p", `${api.info.title} ${api.info.version}`), el("p", prose(api.info.description))),
    [...subjects].map(([subject, list]) => card({ title: named(subject) }, list.map((operation) => entry(api, operation)))),
  ];
}

function entry(api, operation) {
  const { method, path, summary, description = summary, parameters = [], requestBody, responses } = operation;
  const [gist, rest] = description.split(/(?<=\.)\s+(.*)/s);
  const tone = { GET: "accent", DELETE: "bad" }[method] ?? "good";
  const columns = [
    { title: "Parameter", cell: (each) => [el("code", each.name), each.required && el("small", "required")] },
    { title: "Type", cell: (each) => typeOf(api, each.schema) },
    { title: "Meaning", cell: (each) => [prose(each.description), example(each.schema)] },
  ];
  const bodies = (content = {}) =>
    Object.entries(content).map(([type, { schema }]) => el("div", el("small", type), schema && fields(api, schema)));
  const answer = ([status, { description, content }]) =>
    disclosure("details", `${status} ${description ?? ""}`, () => el("div", bodies(content)));
  return disclosure("details.operation", [badge(method, tone), el("code", path), el("span.muted", prose(gist))], () =>
    el(
      "div.stack",
      rest && el("p", prose(rest)),
      parameters.length > 0 && table(columns, parameters),
      requestBody && [el("h3", "Body"), bodies(requestBody.content)],
      el("h3", "Responses"),
      el("div", Object.entries(responses).map(answer)),
      method === "GET" && trial(operation),
    ));
}

fill(document.getElementById("main"), later(reference));
