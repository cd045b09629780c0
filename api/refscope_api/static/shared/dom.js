// All markup is built here, from elements and text nodes, so indexed text can never become HTML.

/** `h("a.line.current", {href, onclick}, ...children)`. Null, undefined and false are left out. */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isGiven(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return append(element, ...children);
}

export function append(element, ...children) {
  for (const child of children.flat(Infinity)) if (isGiven(child)) element.append(child);
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren();
  return append(element, ...children);
}

function isGiven(value) {
  return value !== null && value !== undefined && value !== false;
}
