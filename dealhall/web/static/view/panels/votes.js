// Who voted how on each proposal, in a game that is decided by votes.

import { h } from "../../shared/dom.js";
import { leadsTo } from "../place.js";
import { grid, rowHead, short, whichTable } from "./grid.js";

const MARKS = {
  offer: ["★", "proposed", "tint"],
  accept: ["✓", "for", "good"],
  reject: ["✗", "against", "bad"],
  veto: ["⊘", "veto", "bad"],
};

function mark(kind) {
  const [sign, name, tone] = MARKS[kind];
  return h("span", { class: `vote ${tone}`, role: "img", "aria-label": name, title: name }, sign);
}

export const votes = {
  title: "Votes",
  draw(scene) {
    const { episode, table, past } = scene;
    if (episode.game.acceptance !== "votes" || !table) return null;
    const here = past.filter(({ data }) => data.table === table.table);
    const row = (offer) => {
      const on = here.filter(({ data }) => data.offer === offer.data.offer);
      const tally = on.find(({ data }) => data.type === "tally")?.data;
      const cell = (seat) => {
        const type = on.find(({ data }) => data.seat === seat && MARKS[data.type])?.data.type;
        return h("td", null, type && mark(tally?.vetoed?.includes(seat) ? "veto" : type));
      };
      const tone = tally ? (tally.passed ? "good" : "bad") : "";
      const verdict = tally ? (tally.passed ? "passes" : "fails") : "open";
      return h(
        "tr",
        null,
        rowHead(
          h("a", { ...leadsTo({ move: offer.id }), "data-key": offer.id }, offer.terms?.words ?? "Offer"),
        ),
        table.seats.map(cell),
        h("td", null, h("span", { class: `badge ${tone}` }, verdict)),
      );
    };
    const rows = here.filter(({ data }) => data.type === "offer").map(row);
    if (!rows.length) return h("p", { class: "quiet" }, "Nothing has been proposed yet.");
    const key = Object.values(MARKS).map(([sign, name]) => `${sign} ${name}`);
    return [
      whichTable(scene),
      grid("Votes by seat", ["Proposal", ...table.seats.map(short), "Result"], rows, "votes"),
      h("p", { class: "quiet" }, key.join(" · ")),
    ];
  },
};
