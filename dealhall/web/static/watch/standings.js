// People's standings: the first of them beside the markets, and all of them at the end.
// Programs are not ranked. What they scored is given for reference.

import { h } from "../shared/dom.js";
import { payoff } from "../shared/format.js";
import { patch } from "../shared/patch.js";
import { listsThatFit, pageNow, sideBySide } from "./paging.js";
import { allOutcomes, outcomeRow } from "./terms.js";

const MEASURE = "Mean lead over par";
const NOTE_REM = 1.5;
const MOST_BESIDE = 30;

const byId = (id) => document.getElementById(id);

export function drawStandings({ standings, unit, qr, ended, locked, needs_id: byLink, withheld }) {
  const [box, people] = [byId("standings"), ranked(standings)];
  if (people.length > 0 && !people[0].group) return patch(box, leaders(box, people, unit));
  const when = withheld || people.length > 0 ? "with the debrief" : "when the first results can be shown";
  const code =
    !(ended || locked || byLink) && h("img", { class: "qr", src: qr, alt: "QR code of the link to join" });
  patch(box, h("div", { class: "early" }, h("p", null, `They appear ${when}.`), code));
}

/** The standings of sides whose payoffs cannot be compared, as pages of lists that stand side by side. */
export function pagesOfGroups({ standings }) {
  const groups = new Map();
  for (const one of standings) groups.set(one.group, [...(groups.get(one.group) ?? []), one]);
  const all = [...groups].filter(([name, own]) => name !== null && ranked(own).length > 0);
  const most = all.length % 3 === 0 ? 3 : 2;
  return Array.from({ length: Math.ceil(all.length / most) }, (_, n) => all.slice(n * most, (n + 1) * most));
}

export function drawGroups(box, page, unit) {
  const key = JSON.stringify(page);
  const column = ([name, own]) =>
    h(
      "div",
      { class: "card" },
      h("h2", { class: "words" }, name),
      h("div", { class: "leaders" }),
      h("p", { class: "reference" }, reference(own, unit)),
    );
  // The frames come first, since their size decides how many rows fit.
  if (box.firstElementChild?.dataset.key !== key) {
    patch(box, h("div", { class: "groups", "data-key": key }, page.map(column)));
  }
  for (const [index, list] of box.querySelectorAll(".leaders").entries()) {
    patch(list, leaders(list, ranked(page[index][1]), unit));
  }
}

export function drawFinal(state) {
  const { standings, unit, ended, lobby, reading, withheld } = state;
  const [people, outcomes] = [ranked(standings), allOutcomes(state)];
  const title = ended || lobby + reading === 0 ? "Final standings" : "Standings so far";
  const none = ended
    ? "This event has ended"
    : withheld
      ? "The debrief follows when the host ends the event"
      : "Every market has finished";
  patch(byId("final-title"), people.length ? title : none);
  patch(
    byId("podium"),
    people
      .slice(0, 3)
      .map((one) => h("li", { class: one.rank === 1 ? "card first" : "card" }, cells(one, unit))),
  );
  const later = state.terms_withheld && !withheld && " The terms follow when the host ends the event.";
  patch(byId("reference"), people.length > 0 && [`${MEASURE}. `, reference(standings, unit), later]);
  byId("rest").hidden = people.length <= 3;
  byId("last-terms").hidden = outcomes.length === 0;

  const row = (one) => standingRow(one, unit);
  const columns = outcomes.length > 0 ? 1 : 2;
  const rest = listsThatFit(byId("rest"), people.slice(3), row, { columns });
  const terms = listsThatFit(byId("outcomes"), outcomes, outcomeRow);
  const restPages = Math.ceil(rest.length / columns);
  const page = pageNow(Math.max(restPages, terms.length));
  const first = (page % restPages) * columns;
  patch(byId("rest"), sideBySide(rest.slice(first, first + columns), row));
  patch(byId("outcomes"), sideBySide([terms[page % terms.length]], outcomeRow));
}

/** The people alone. Equal scores share a rank. */
function ranked(standings) {
  const people = standings.filter(({ kind }) => kind === "person");
  return people.map((one) => ({ ...one, rank: 1 + people.findIndex(({ score }) => score === one.score) }));
}

function reference(standings, unit) {
  const programs = standings.filter(({ kind }) => kind !== "person");
  const scores = programs.map(({ name, score }) => `${name}\u00a0${lead(score, unit)}`);
  return programs.length > 0 && `For reference, the programs: ${scores.join(", ")}.`;
}

function leaders(box, people, unit) {
  const row = (one) => standingRow(one, unit);
  const [shown] = listsThatFit(box, people.slice(0, MOST_BESIDE), row, { spare: NOTE_REM });
  const more = people.length > shown.length && `${people.length - shown.length} more · `;
  return [sideBySide([shown], row), h("p", { class: "note line" }, more, MEASURE)];
}

const standingRow = (one, unit) => h("li", { class: "standing" }, cells(one, unit));

function cells({ rank, name, score }, unit) {
  return [
    h("span", { class: "rank" }, `${rank}`),
    h("span", { class: `name words ${name.length > 24 ? "long" : ""}` }, name),
    h("span", { class: "mean" }, lead(score, unit)),
  ];
}

function lead(score, unit) {
  const size = Math.abs(score);
  const rounded = size >= 100 ? Math.round(size) : Number(size.toPrecision(3));
  return `${score < 0 ? "−" : "+"}${payoff(unit ? size : rounded, unit)}`;
}
