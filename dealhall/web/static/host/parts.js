// The small pieces that several of the host's panels use.

import { h } from "../shared/dom.js";

export const byId = (id) => document.getElementById(id);

/**
 * A button that host.js answers, by the name of its deed. One that is `off` stays focusable,
 * since a browser drops the focus from a button that becomes disabled.
 */
export function button(label, deed, { about, off, key = deed, ...props } = {}) {
  const data = { "data-key": key, "data-do": deed, "data-about": about };
  return h("button", { type: "button", ...data, "aria-disabled": off ? true : null, ...props }, label);
}

export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);

/** A name that cannot turn the text around it right to left. */
export const isolated = (name) => h("bdi", null, name);
