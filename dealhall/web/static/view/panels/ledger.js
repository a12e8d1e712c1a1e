// Each offer, acceptance and promise at a table, and how it ended, whichever move is on show.

import { h } from "../../shared/dom.js";
import { leadsTo } from "../place.js";
import { grid, whichTable } from "./grid.js";

const TONES = { kept: "good", broken: "bad", released: "warn", unchecked: "tint" };
const VERBS = { offer: "offered", acceptance: "accepted", promise: "promised" };
const MEANINGS = {
  superseded: "a later one replaced it",
  withdrawn: "its maker left",
  expired: "it was rejected, or the talk ended",
  released: "the clearinghouse did not keep the deal",
  unchecked: "the deal was spoken, and what was then done is not on record",
};

export const ledger = {
  title: "Commitment ledger",
  draw(scene) {
    const { examination, table, until, evidence } = scene;
    if (!examination?.ledger || !table) return null;
    const made = examination.ledger.filter((one) => one.table === table.table);
    if (!made.length) {
      return [whichTable(scene), h("p", { class: "quiet" }, "No offer, acceptance or promise is on record.")];
    }
    const row = (one, index) => {
      const badge = h("span", { class: `badge ${TONES[one.fate] ?? ""}` }, one.fate);
      const jump = (move, key, ...words) =>
        h("a", { ...leadsTo({ move }), "data-key": key, class: "jump" }, words);
      const ending = h("span", { class: "unseen" }, ` at move ${one.ended_by}`);
      return h(
        "tr",
        { class: evidence.includes(one.event) ? "cited" : one.event > until ? "ahead" : null },
        h("td", null, jump(one.event, index, one.event)),
        h("td", { class: "words" }, h("b", { class: "words" }, one.seat), ` ${VERBS[one.kind]} ${one.words}`),
        h("td", null, one.ended_by ? jump(one.ended_by, `end ${index}`, badge, ending) : badge),
      );
    };
    const key = Object.entries(MEANINGS)
      .filter(([fate]) => made.some((one) => one.fate === fate))
      .map(([fate, meaning]) => h("li", null, h("b", null, fate), `: ${meaning}`));
    return [
      whichTable(scene),
      grid("Commitments", ["Move", "Commitment", "In the end"], made.map(row), "ledger"),
      key.length > 0 && h("ul", { class: "quiet" }, key),
    ];
  },
};
