// The standings: as many as fit beside the markets, and in full size at the end.

import { h } from "../shared/dom.js";
import { payoff } from "../shared/format.js";
import { patch } from "../shared/patch.js";

// In rem, as in watch.css.
const ROW = 2;
const NOTE = 1.5;
const GROUP_ROWS = 10;

const byId = (id) => document.getElementById(id);

export function drawStandings({ standings, unit, qr, ended, locked, withheld }) {
  const box = byId("standings");
  const early = h(
    "div",
    { class: "early" },
    h(
      "p",
      null,
      withheld || standings.length
        ? "They appear with the debrief."
        : "They appear when the first round ends.",
    ),
    !ended && !locked && h("img", { class: "qr", src: qr, alt: "QR code of the link to join" }),
  );
  patch(
    box,
    standings.length && !standings[0].group ? list(ranked(standings), rowsThatFit(box), unit) : early,
  );
}

/** The standings of sides whose payoffs cannot be compared, as pages of lists that stand side by side. */
export function pagesOfGroups({ standings }) {
  const groups = new Map();
  for (const one of standings) groups.set(one.group, [...(groups.get(one.group) ?? []), one]);
  const all = [...groups].filter(([name]) => name !== null);
  const most = all.length % 3 === 0 ? 3 : 2;
  return Array.from({ length: Math.ceil(all.length / most) }, (_, n) => all.slice(n * most, (n + 1) * most));
}

export function groupLists(page, unit) {
  const column = ([name, own]) =>
    h("div", { class: "card" }, h("h2", { class: "words line" }, name), list(ranked(own), GROUP_ROWS, unit));
  return h("div", { class: "groups" }, page.map(column));
}

export function drawFinal({ standings, unit, ended, lobby, withheld }) {
  const all = ranked(standings);
  const title = ended || lobby === 0 ? "Final standings" : "Standings so far";
  const none =
    withheld && !ended ? "The debrief follows when the host ends the event" : "This event has ended";
  patch(byId("final-title"), all.length ? title : none);
  patch(
    byId("podium"),
    all.slice(0, 3).map((one) => h("li", { class: `card ${one.kind}` }, cells(one, unit))),
  );
  const columns = matchMedia("(orientation: portrait)").matches ? 1 : 2;
  patch(byId("rest"), all.length > 0 && list(all.slice(3), columns * rowsThatFit(byId("rest")), unit));
}

/** Equal scores share a rank. */
function ranked(standings) {
  return standings.map((one) => ({
    ...one,
    rank: 1 + standings.findIndex(({ score }) => score === one.score),
  }));
}

function rowsThatFit(box) {
  const rem = Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
  return Math.max(0, Math.floor((box.clientHeight / rem - NOTE) / ROW));
}

function list(all, room, unit) {
  const rows = all.slice(0, room).map((one) => h("li", { class: `standing ${one.kind}` }, cells(one, unit)));
  const more = all.length > room && `${all.length - room} more · `;
  return [h("ol", null, rows), h("p", { class: "note line" }, more, "Mean lead over par")];
}

function cells({ rank, name, kind, score }, unit) {
  const lead = Math.abs(score);
  const rounded = lead >= 100 ? Math.round(lead) : Number(lead.toPrecision(3));
  return [
    h("span", { class: "rank" }, `${rank}`),
    h("span", { class: `name words line ${kind === "stand_in" ? "warn" : ""}` }, name),
    kind === "program" && h("span", { class: "badge tint" }, "program"),
    h("span", { class: "mean" }, `${score < 0 ? "−" : "+"}${payoff(unit ? lead : rounded, unit)}`),
  ];
}
