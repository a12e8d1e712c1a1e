// Redraws in place, so that focus, selections, animations and half-made clicks survive.

import { fill } from "./dom.js";

/**
 * Like `fill`, but keeps each child that has the same tag and `data-key` as a new one.
 * A kept element keeps its listeners and never gets new ones, so listen on an ancestor.
 */
export function patch(element, ...children) {
  adopt(element, fill(document.createDocumentFragment(), children));
}

function named(parent) {
  const seen = new Map();
  return new Map(
    [...parent.childNodes].map((node) => {
      const kind = `${node.nodeName} ${node.dataset?.key ?? ""}`;
      seen.set(kind, (seen.get(kind) ?? 0) + 1);
      return [`${kind} ${seen.get(kind)}`, node];
    }),
  );
}

function adopt(parent, model) {
  const [old, wanted] = [named(parent), named(model)];
  for (const [name, node] of old) if (!wanted.has(name)) node.remove();
  let next = parent.firstChild;
  for (const [name, node] of wanted) {
    const kept = old.get(name);
    if (kept && !kept.isEqualNode(node)) update(kept, node);
    if (kept && kept === next) next = next.nextSibling;
    else parent.insertBefore(kept ?? node, next);
  }
}

function update(node, model) {
  if (node.nodeType === Node.TEXT_NODE) {
    node.data = model.data;
    return;
  }
  for (const name of node.getAttributeNames()) if (!model.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of model.attributes) {
    if (node.getAttribute(name) === value) continue;
    // The content security policy refuses `style` as an attribute.
    if (name === "style") node.style.cssText = value;
    else node.setAttribute(name, value);
  }
  adopt(node, model);
}
