// Controls. Each has an id, by which it keeps the focus when its view is drawn again.

import { el } from "./dom.js";

/** `options` maps each value to its label. */
export function toggle(id, label, options, current, choose) {
  const button = ([value, text]) =>
    el("button", { id: `${id}-${value}`, "aria-pressed": value === current, onclick: () => choose(value) }, text);
  return el("div.switch", { role: "group", "aria-label": label }, Object.entries(options).map(button));
}

/** `options` lists [value, label] pairs. */
export function menu(id, label, options, current, choose) {
  const option = ([value, text]) => el("option", { value, selected: value === current }, text);
  return el("select", { id, "aria-label": label, onchange: (event) => choose(event.target.value) }, options.map(option));
}

/** Without an action it looks and reads as disabled, but can still hold the focus. */
export function stepButton(id, label, sign, action) {
  const attributes = { id, title: label, "aria-label": label, "aria-disabled": !action, onclick: () => action && action() };
  return el("button.step", attributes, sign);
}

export function confirmed(title, text, verb) {
  const buttons = [el("button", { autofocus: true }, "Cancel"), el("button.primary", { value: "yes" }, verb)];
  const form = el("form.stack", { method: "dialog" }, el("h2", title), el("p", text), el("div.row", buttons));
  const dialog = document.body.appendChild(el("dialog", { "aria-label": title }, form));
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}
