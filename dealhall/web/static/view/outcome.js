// How the table on show ended, or how many of an episode's tables ended in each way.

import { h } from "../shared/dom.js";
import { listed } from "../shared/format.js";
import { byId, redraw, show, spaced } from "./parts.js";
import { leadsTo } from "./place.js";

const TONES = {
  deal: "good",
  matched: "good",
  released: "tint",
  unmatched: "bad",
  different_terms: "bad",
  unanswered: "warn",
};

export function wayBadge(way, words, n) {
  return h("span", { class: `badge way ${TONES[way] ?? ""}` }, spaced(words), n && ` ×${n}`);
}

/** "No deal", or "Deal, not filled". */
export function waysInWords(ending) {
  return spaced(ending.ways.map(([, words]) => words).join(", "));
}

export function drawEnding(ending, here) {
  const none = here && ending.ways[0][0] === "no_deal";
  return h(
    "p",
    { class: "tags ending" },
    here && !none && h("b", null, "At this table:"),
    ending.ways.map(([way, words], index) => [
      wayBadge(way, none && index === 0 ? `${words} here` : words),
      index === 0 && ending.terms && h("b", { class: "words" }, ending.terms),
      index === 0 && ending.from_text && h("span", { class: "quiet" }, "(read from text)"),
    ]),
    ending.why && h("span", { class: "quiet words" }, ending.why),
  );
}

function drawCounts({ tables, ways, seat }) {
  const counted = Object.entries(ways).map(([way, words]) => {
    const n = tables.filter(({ ending }) => ending?.ways.some(([own]) => own === way)).length;
    const to = { ...leadsTo({ outcome: way }), "data-key": way };
    return n > 0 && (seat ? wayBadge(way, words, n) : h("a", to, wayBadge(way, words, n)));
  });
  return h("p", { class: "tags ending" }, h("b", null, `${tables.length} tables:`), counted);
}

function drawPair({ tables }) {
  const side = ({ seats, ending }) =>
    h(
      "span",
      { class: "tags" },
      ending?.ways.map(([way, words]) => wayBadge(way, words)),
      h("span", { class: "words" }, listed(seats)),
    );
  return h("p", { class: "tags ending" }, tables.map(side));
}

function drawTable({ ending }, here) {
  const seats = Object.entries(ending.seats);
  return [
    drawEnding(ending, here),
    seats.map(([seat, words]) => h("p", { class: "quiet words" }, `${seat} ${words}`)),
  ];
}

export function drawOutcome(scene) {
  const tables = scene?.episode.tables ?? [];
  const one = tables.length === 1 ? tables[0] : scene?.only;
  const known = Boolean(one ? one.ending : tables.some(({ ending }) => ending));
  show(byId("outcome"), known);
  const drawAll = tables.length === 2 ? drawPair : drawCounts;
  redraw(byId("outcome"), known && (one ? drawTable(one, tables.length > 1) : drawAll(scene.episode)));
}
