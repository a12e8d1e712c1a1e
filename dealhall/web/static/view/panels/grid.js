// A table of figures, which scrolls by itself if it is wider than its panel.

import { h } from "../../shared/dom.js";

export function grid(name, heads, rows, kind = "") {
  const head = h(
    "tr",
    null,
    heads.map((words) => h("th", { scope: "col" }, words)),
  );
  return h(
    "div",
    { class: "sideways", role: "group", "aria-label": name, tabindex: 0, "data-key": name },
    h("table", { class: kind }, h("thead", null, head), h("tbody", null, rows)),
  );
}

export function rowHead(...words) {
  return h("th", { scope: "row", class: "words" }, words);
}

/** Says which table a panel speaks of, where there are several. */
export function whichTable({ episode, table }) {
  const words = `Table ${table.table}: ${table.seats.join(" and ")}`;
  return episode.tables.length > 1 && h("p", { class: "quiet words" }, words);
}

/** "3" for "seller-3", and any other name whole. */
export function short(seat) {
  const [, word, number] = seat.match(/^(.*-)(\d+)$/) ?? [];
  return number ? [h("span", { class: "unseen" }, word), number] : seat;
}
