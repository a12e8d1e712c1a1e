// Builds elements. Strings only ever become text nodes or attribute values, never markup.

function build(element, props, children) {
  for (const [key, value] of Object.entries(props ?? {})) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else if (key.startsWith("aria-") && value != null) element.setAttribute(key, String(value));
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, children);
}

/** h("button", { class: "primary", onclick }, "Start"). Children nest, and null or false is left out. */
export function h(tag, props, ...children) {
  return build(document.createElement(tag), props, children);
}

export function svg(tag, props, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), props, children);
}

export function fill(element, ...children) {
  const kept = children.flat(Number.POSITIVE_INFINITY).filter((child) => child != null && child !== false);
  element.replaceChildren(...kept);
  return element;
}
