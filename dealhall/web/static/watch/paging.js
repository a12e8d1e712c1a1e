// Pages that turn by themselves, and lists cut into pages by the height that their rows turn out to have.

import { h } from "../shared/dom.js";
import { patch } from "../shared/patch.js";

const PAGE_MS = 7000;

const byId = (id) => document.getElementById(id);
const paging = { page: 0, since: performance.now(), held: false };
// Asked anew each time, since in Firefox a kept query can still give its old answer during a resize.
const isUpright = () => matchMedia("(orientation: portrait)").matches;
const measured = new WeakMap();

export function turnPage(step) {
  Object.assign(paging, { page: paging.page + step, since: performance.now() });
}

export function firstPage() {
  turnPage(-paging.page);
}

export function holdPage() {
  paging.held = !paging.held;
  byId("hold").setAttribute("aria-pressed", paging.held);
}

/** Draws the pager, and returns the page that is due, from 0. */
export function pageNow(pages) {
  if (pages < 2 || paging.held) turnPage(0);
  else if (performance.now() - paging.since > PAGE_MS) turnPage(1);
  paging.page = (paging.page + pages) % pages;
  byId("pager").hidden = pages < 2;
  patch(byId("page"), `Page ${paging.page + 1} of ${pages}`);
  return paging.page;
}

/**
 * Cuts `items` into lists that each fit `box`, less `spare` rem, when `row` draws them in one of its `columns`.
 * An upright screen scrolls instead.
 */
export function listsThatFit(box, items, row, { columns = 1, spare = 0 } = {}) {
  if (isUpright() || items.length === 0) return [items];
  const key = JSON.stringify([items, columns, box.clientWidth, box.clientHeight]);
  if (measured.get(box)?.key !== key) {
    const rem = Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
    const probe = h("div", { class: "lists probe", style: { "--columns": columns } });
    box.append(probe);
    const rows = probe.appendChild(h("ol", null, items.map(row))).children;
    const heights = [...rows].map((one) => one.getBoundingClientRect().height);
    probe.remove();
    measured.set(box, { key, lists: cut(items, heights, box.clientHeight - spare * rem) });
  }
  return measured.get(box).lists;
}

function cut(items, heights, room) {
  const lists = [];
  let used = Number.POSITIVE_INFINITY;
  for (const [index, item] of items.entries()) {
    used += heights[index];
    if (used > room) {
      lists.push([]);
      used = heights[index];
    }
    lists.at(-1).push(item);
  }
  return lists;
}

/** Lists from `listsThatFit`, side by side. */
export function sideBySide(lists, row) {
  const drawn = lists.map((list) => h("ol", null, list.map(row)));
  return h("div", { class: "lists", style: { "--columns": lists.length } }, drawn);
}
