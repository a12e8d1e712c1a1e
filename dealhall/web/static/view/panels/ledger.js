// Each offer, acceptance and promise that has been made at a table, and what has become of it.

import { h } from "../../shared/dom.js";
import { leadsTo } from "../place.js";
import { grid, whichTable } from "./grid.js";

const TONES = { kept: "good", broken: "bad", released: "warn", open: "tint" };
const VERBS = { offer: "offered", acceptance: "accepted", promise: "promised" };

export const ledger = {
  title: "Commitment ledger",
  draw(scene) {
    const { examination, table, until, over } = scene;
    if (!examination?.ledger || !table) return null;
    const made = examination.ledger.filter((one) => one.table === table.table && one.event <= until);
    if (!made.length) return [whichTable(scene), h("p", { class: "quiet" }, "No commitment so far.")];
    const row = (one, index) => {
      const fate = over || (one.ended_by && one.ended_by <= until) ? one.fate : "open";
      const badge = h("span", { class: `badge ${TONES[fate] ?? ""}` }, fate);
      const ending = { ...leadsTo({ move: one.ended_by }), "data-key": `end ${index}`, class: "jump" };
      return h(
        "tr",
        null,
        h(
          "td",
          null,
          h("a", { ...leadsTo({ move: one.event }), "data-key": index, class: "jump" }, one.event),
        ),
        h("td", { class: "words" }, h("b", { class: "words" }, one.seat), ` ${VERBS[one.kind]} ${one.words}`),
        h("td", null, one.ended_by && fate !== "open" ? h("a", ending, badge) : badge),
      );
    };
    return [whichTable(scene), grid("Commitments", ["Move", "Commitment", "Fate"], made.map(row))];
  },
};
