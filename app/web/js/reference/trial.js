// Trying a GET from the reference, with the key that the dashboard holds.

import { send } from "../api.js";
import { el, fill } from "../dom.js";
import { later } from "../states.js";

const MOST_CHARACTERS = 20_000;

export function trial({ path, parameters = [] }) {
  const inputs = parameters
    .filter((each) => each.in !== "header")
    .map(({ name, required }) => el("input", { name, required, placeholder: name, "aria-label": name, size: 12 }));
  const output = el("div", { "aria-live": "polite" });
  const call = async () => {
    const query = Object.fromEntries(inputs.map((input) => [input.name, input.value]));
    const route = path.slice(1).replace(/\{(\w+)\}/g, (_, name) => {
      const value = encodeURIComponent(query[name]);
      delete query[name];
      return value;
    });
    const response = await send(route, query);
    const hint = response.status === 401 && el("p", el("a", { href: "./" }, "Give the dashboard a key"), ", and it is used here too.");
    return [el("code", `${response.status} ${response.url}`), hint, el("pre", { tabindex: 0 }, (await response.text()).slice(0, MOST_CHARACTERS))];
  };
  const onsubmit = (event) => {
    event.preventDefault();
    fill(output, later(call));
  };
  return [el("h3", "Try it"), el("form.row", { onsubmit }, inputs, el("button.primary", "Send")), output];
}
