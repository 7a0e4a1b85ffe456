// What is shown in place of content: loading, nothing, a failure, or the request for a key.

import { Problem } from "./api.js";
import { el, fill } from "./dom.js";
import { keepKey, key } from "./key.js";
import { reload } from "./link.js";

const TITLES = {
  unreachable: "No connection",
  not_found: "Not found",
  no_current_forecast: "No current forecast",
  store_unavailable: "The store is unavailable",
  invalid_input: "That cannot be shown",
};

export const empty = (title, text, ...more) => el("div.state", el("h2", title), el("p", text), more);

export function failure(error, retry = reload) {
  if (!(error instanceof Problem)) console.error(error);
  const node = explained(error, retry);
  node.setAttribute("role", "alert");
  return node;
}

function explained(error, retry) {
  if (error.status === 401) {
    return key()
      ? empty("That key was not accepted", error.message, keyForm())
      : empty("This service needs a key", "Ask its administrator for one. It stays in this browser.", keyForm());
  }
  if (error.status === 403) return empty("This is not allowed", error.message, keyForm());
  const title = TITLES[error.code] ?? "Something went wrong";
  return empty(title, error.message, el("button", { onclick: () => retry() }, "Try again"));
}

function keyForm() {
  const field = el("input", {
    type: "password", required: true, autocomplete: "off", placeholder: "API key", "aria-label": "API key",
    pattern: "\\s*[!-~]+\\s*", title: "A key has no spaces and only ASCII characters",
  });
  const lasting = el("input", { type: "checkbox" });
  const onsubmit = (event) => {
    event.preventDefault();
    keepKey(field.value.trim(), { lasting: lasting.checked });
    reload();
  };
  const remember = el("label", lasting, "Remember it on this device");
  return el("form.key-form", { onsubmit }, field, remember, el("button.primary", "Use this key"));
}

/** A place that fills when `load` has its content, so that a slow or failing part holds up no other. */
export function later(load, text = "Loading…") {
  const node = el("div.stack");
  const attempt = () => {
    fill(node, el("p.loading", { role: "status" }, text));
    load().catch((error) => failure(error, attempt)).then((content) => fill(node, content));
  };
  attempt();
  return node;
}
