// How the study's own stand-ins are doing, as rows of the card of programs.
import { h } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { badge } from "./parts.js";

export function standInRows({ stand_ins: all }) {
  return all.map(({ name, role, ready, seats, built_in: builtIn, replaced, trouble }) =>
    h(
      "li",
      null,
      h(
        "div",
        { class: "row" },
        h("span", { class: "words grow" }, name, " ", h("span", { class: "quiet" }, `stand-in, ${role}`)),
        ready
          ? badge(seats ? `In ${count(seats, "seat")}` : "Ready", "good")
          : badge("Not connected", "warn"),
      ),
      (trouble || !ready) &&
        h(
          "p",
          { class: "banner warn words" },
          replaced
            ? `The game's own stand-in, ${builtIn}, has taken ${count(replaced, "seat")} in its place. `
            : !ready && `Until it connects, the game's own stand-in, ${builtIn}, plays in its place. `,
          trouble && `Last trouble: ${trouble}`,
        ),
    ),
  );
}
