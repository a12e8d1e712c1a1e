// What the words at a table were read as, taken alone, or why they were not read.

import { h } from "../../shared/dom.js";
import { waysInWords } from "../outcome.js";
import { spaced } from "../parts.js";
import { leadsTo } from "../place.js";
import { whichTable } from "./grid.js";

const TONES = { deal: "good", different_terms: "bad", unanswered: "warn" };

function drawClosing({ event, seat, words }) {
  const link = h("a", { ...leadsTo({ move: event }), "data-key": event, class: "jump" }, event);
  return h(
    "li",
    null,
    link,
    " ",
    h("b", { class: "words" }, seat),
    " ",
    h("span", { class: "words" }, words),
  );
}

export const reading = {
  title: "Read from the text",
  draw(scene) {
    const readings = scene.examination?.readings;
    if (!readings) return null;
    const one = readings.find(({ table }) => table === null || table === scene.table?.table);
    const [reason, advice] = one ? (one.unread ?? []) : ["nothing was said at this table", ""];
    const where = one?.table !== null && whichTable(scene);
    if (reason) return [where, h("p", { class: "quiet" }, `Not read: ${reason}. ${advice}`)];
    const closings = one.steps.filter(({ event }) => one.closings.includes(event));
    const risk =
      (one.spoken || closings.length > 0) && `Risk of a misunderstanding: ${one.risk.toFixed(2)}. `;
    const { ending } = scene.table;
    const overruled = ending && !ending.from_text && !ending.ways.some(([way]) => way === one.outcome);
    return [
      where,
      h(
        "p",
        { class: "tags" },
        h("span", { class: `badge ${TONES[one.outcome] ?? ""}` }, spaced(one.words)),
        one.spoken && one.outcome !== "deal" && "It may have been taken:",
        one.spoken && h("b", { class: "words" }, one.spoken),
      ),
      overruled &&
        h("p", { class: "quiet" }, `That is by the words alone. On the record: ${waysInWords(ending)}.`),
      closings.length > 0 && h("ul", null, closings.map(drawClosing)),
      h("p", { class: "quiet" }, risk, "Terms are underlined at the words that they came from."),
    ];
  },
};
