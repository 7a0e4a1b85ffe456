// JSON schemas in words.

import { el } from "../dom.js";

const LIMITS = { minimum: "from", exclusiveMinimum: "above", maximum: "to", exclusiveMaximum: "below" };

/** Text in which `backticks` mark code. */
export const prose = (text = "") => text.split("`").map((part, index) => (index % 2 ? el("code", part) : part));

export const example = ({ examples }) => examples && el("small", ` For example ${JSON.stringify(examples[0])}`);

const resolved = (api, schema) => (schema.$ref ? { ...api.components.schemas[schema.$ref.split("/").at(-1)], ...schema } : schema);

export function typeOf(api, given) {
  const schema = resolved(api, given);
  const limits = Object.entries(LIMITS)
    .filter(([name]) => name in schema)
    .map(([name, word]) => `${word} ${schema[name]}`);
  const usual = String(schema.default ?? "") && `, by default ${schema.default}`;
  return [kindOf(api, schema), ...limits].join(" ") + usual;
}

function kindOf(api, schema) {
  if (schema.anyOf) return schema.anyOf.map((each) => typeOf(api, each)).join(" or ");
  if (schema.enum) return schema.enum.join(" | ");
  if (schema.items) return `list of ${typeOf(api, schema.items)}`;
  if (typeof schema.additionalProperties === "object") return `map of ${typeOf(api, schema.additionalProperties)}`;
  return schema.format ?? schema.type ?? "any";
}

/** The properties of an object, or of the objects in a list or a map. `within` stops a schema that contains itself. */
export function fields(api, given, within = []) {
  if (within.includes(given.$ref)) return null;
  const schema = resolved(api, given);
  const nested = (each) => fields(api, each, given.$ref ? [...within, given.$ref] : within);
  if (!schema.properties) {
    return (schema.anyOf ?? [schema.items, schema.additionalProperties]).filter((each) => typeof each === "object").map(nested);
  }
  const field = ([name, each]) =>
    el("li", el("code", name), " ", el("small", typeOf(api, each)), " ", prose(each.description), example(each), nested(each));
  return el("ul.fields", Object.entries(schema.properties).map(field));
}
