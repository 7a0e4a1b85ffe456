// Building elements. Strings only ever become text nodes, so nothing a user wrote is read as markup.

/** `el("a.brand", {href}, "text", child)`. The attributes are optional; `on...` ones are listeners. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(node.style, value); // the policy forbids style attributes
    else if (name.startsWith("aria-") && value != null) node.setAttribute(name, value);
    else if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.classList.add(...classes.filter(Boolean));
  return fill(node, children);
}

/** Replace the children, leaving out absent ones. Focus passes to the new element of the same id. */
export function fill(node, ...children) {
  const focused = node.contains(document.activeElement) && document.activeElement.id;
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  return node;
}
