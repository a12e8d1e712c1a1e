// What each seat last said that it took to be agreed.

import { h } from "../../shared/dom.js";
import { leadsTo } from "../place.js";
import { grid, rowHead, whichTable } from "./grid.js";

/** Where a belief may leave terms out, two differ only on a term that both name. */
function agree(one, other, inPart) {
  const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
  if (!inPart || !Object.keys(one).length || !Object.keys(other).length) return same(one, other);
  return Object.keys(one).every((key) => !Object.hasOwn(other, key) || same(one[key], other[key]));
}

export const beliefs = {
  title: "Beliefs",
  draw(scene) {
    const { episode, table, past } = scene;
    if (!table || !episode.events.some((event) => event.belief)) return null;
    const stated = past.filter(({ belief, data }) => belief && (data.table ?? table.table) === table.table);
    const latest = table.seats
      .map((seat) => stated.findLast(({ data }) => data.seat === seat))
      .filter(Boolean);
    if (!latest.length)
      return [whichTable(scene), h("p", { class: "quiet" }, "None has been stated so far.")];
    const held = latest.map((event) => JSON.parse(event.belief.same));
    const same = held.every((one) => held.every((other) => agree(one, other, episode.game.partial_beliefs)));
    const row = ({ id, data, belief }) =>
      h(
        "tr",
        null,
        rowHead(data.seat),
        h("td", { class: "words" }, belief.words),
        h("td", null, h("a", { ...leadsTo({ move: id }), "data-key": data.seat, class: "jump" }, id)),
      );
    const verdict = h("span", { class: `badge ${same ? "good" : "warn"}` }, same ? "The same" : "Different");
    return [
      whichTable(scene),
      latest.length > 1 && h("p", { class: "quiet" }, verdict, " as last stated."),
      grid("Latest beliefs", ["Seat", "Takes as agreed", "Move"], latest.map(row)),
    ];
  },
};
