// Who sat where, what each was told at the start, and how each came out.

import { h } from "../../shared/dom.js";
import { replay } from "../server.js";

export const seats = {
  title: replay ? "Seats" : "Seats and briefs",
  draw({ episode, table, past }) {
    const ended = new Set(past.filter(({ data }) => data.type === "result").map(({ data }) => data.seat));
    const item = ({ seat, agent, role, brief, outcome, payoff }) => {
      const known = table?.known.find((one) => one.seat === seat);
      const here = known?.words ? `At table ${table.table}: ` : "";
      const words = known?.told
        ? here + known.told
        : [brief, here && here + known.words].filter(Boolean).join("\n");
      return h(
        "li",
        { class: "seat" },
        h(
          "p",
          { class: "tags" },
          h("b", { class: "words" }, seat),
          agent && h("bdi", { class: "agent" }, agent),
          role && !seat.startsWith(role) && h("span", { class: "quiet words" }, role.replaceAll("_", " ")),
          ended.has(seat) &&
            h("span", { class: "earned" }, payoff === "unknown" ? outcome : `${payoff}, ${outcome}`),
        ),
        words !== "" && h("p", { class: "quiet words" }, words),
      );
    };
    return h("ul", null, episode.seats.filter((one) => one.role || one.payoff).map(item));
  },
};
