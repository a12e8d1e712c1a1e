// Small pieces that the viewer's parts are made of.

import { fill, h } from "../shared/dom.js";

export const byId = (id) => document.getElementById(id);

/** Refills an element. Focus inside it moves to the new element of the same `data-key`, or else stays near. */
export function redraw(element, ...children) {
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  fill(element, children);
  if (!focused || focused === document.activeElement) return;
  const { key } = focused.dataset;
  const twin = [...element.querySelectorAll("[data-key]")].find((one) => one.dataset.key === key);
  (focused.isConnected ? focused : (twin ?? element.closest("[tabindex]")))?.focus({ preventScroll: true });
}

/** Hides or shows an element, handing its focus to `heir`. */
export function show(element, shown, heir = byId("main")) {
  if (!shown && element.contains(document.activeElement)) heir.focus({ preventScroll: true });
  element.hidden = !shown;
}

/** Sets text only if it differs, since a screen reader repeats a status that is set again. */
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Sets a select's [value, label] pairs, and leaves an open one alone if they are the same. */
export function offer(select, pairs, chosen) {
  const all = pairs.some(([value]) => String(value) === chosen) ? pairs : [...pairs, [chosen, chosen]];
  const signature = JSON.stringify(all);
  if (select.signature !== signature) {
    select.signature = signature;
    fill(
      select,
      all.map(([value, label]) => h("option", { value }, label)),
    );
  }
  select.value = chosen;
}

/** Text from the server's search, in which every second piece is a match. */
export function marked(pieces) {
  return pieces.map((piece, index) => (index % 2 ? h("mark", null, piece) : piece));
}

export function spaced(kind) {
  return kind[0].toUpperCase() + kind.slice(1).replaceAll("_", " ");
}

/** Scrolls a box, and never the page, until one of its elements is in view. */
export function reveal(box, element) {
  const [outer, inner] = [box.getBoundingClientRect(), element.getBoundingClientRect()];
  if (inner.top >= outer.top && inner.bottom <= outer.bottom) return;
  box.scrollTop += inner.top - outer.top - Math.max(0, (outer.height - inner.height) / 3);
}
