// The episode's tables that ended in the way that is filtered or searched for.

import { h } from "../../shared/dom.js";
import { count } from "../../shared/format.js";
import { wayBadge } from "../outcome.js";
import { leadsTo } from "../place.js";

export const tables = {
  title: "Tables",
  draw({ episode, only }) {
    const { chosen, ways } = episode;
    if (!chosen || !ways[chosen.way] || episode.tables.length < 2) return null;
    const item = ({ table, seats, ending }) =>
      h(
        "li",
        { "aria-current": table === only?.table },
        h(
          "a",
          { ...leadsTo({ table, move: "", evidence: "" }), "data-key": table, class: "words" },
          `${table}: ${seats.join(", ")}${ending?.terms ? ` · ${ending.terms}` : ""}`,
        ),
      );
    const found = episode.tables.filter(({ table }) => chosen.tables.includes(table));
    const share = `${found.length} of ${count(episode.tables.length, "table")}`;
    return [
      h("p", { class: "tags" }, wayBadge(chosen.way, ways[chosen.way]), share),
      found.length > 0 && h("ul", { class: "tables", tabindex: -1 }, found.map(item)),
    ];
  },
};
