// Draws a screen afresh but keeps the elements already there, and so focus, scrolling and half-typed input.
import { h } from "../shared/dom.js";

const properties = new WeakMap();
const isProperty = (name) => name.startsWith("on") || ["key", "value", "checked"].includes(name);

/** As `h`. An element is only ever redrawn as one with the same tag and `key`. */
export function el(tag, props, ...children) {
  const entries = Object.entries(props ?? {});
  const own = Object.fromEntries(entries.filter(([name]) => isProperty(name)));
  const element = h(tag, Object.fromEntries(entries.filter(([name]) => !isProperty(name))), children);
  properties.set(element, own);
  return Object.assign(element, own);
}

const kind = (node) => `${node.nodeName} ${node.key ?? ""}`;

function update(old, fresh) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (name === "style") old.style.cssText = value;
    else if (name !== "open" && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  const own = properties.get(fresh);
  for (const name in properties.get(old)) if (name.startsWith("on") && !own[name]) old[name] = null;
  for (const name in own) if (old[name] !== own[name]) old[name] = own[name];
  properties.set(old, own);
  updateChildren(old, [...fresh.childNodes]);
}

function updateChildren(parent, children) {
  const spare = new Map();
  for (const node of parent.childNodes) {
    if (!spare.has(kind(node))) spare.set(kind(node), []);
    spare.get(kind(node)).push(node);
  }
  const kept = children.map((fresh) => spare.get(kind(fresh))?.shift());
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  children.forEach((fresh, index) => {
    const node = kept[index] ?? fresh;
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
    if (node !== fresh) update(node, fresh);
  });
}

/** If the focused element goes, focus falls to the nearest part round it that stays, or to the heading. */
export function redraw(parent, ...children) {
  const around = [];
  for (let node = document.activeElement; node && parent.contains(node); node = node.parentElement) {
    around.push(node);
  }
  updateChildren(parent, [...h("div", null, children).childNodes]);
  if (around.length && document.activeElement !== around[0]) {
    const part = around.find(
      (node) => node.isConnected && (node === around[0] || node.hasAttribute("tabindex")),
    );
    (part ?? parent.querySelector("h1"))?.focus({ preventScroll: true });
  }
}
