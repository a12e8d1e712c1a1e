// The markets, a page at a time, and their clocks.

import { h } from "../shared/dom.js";
import { minutes } from "../shared/format.js";
import { hasBegun, isLive, PHASES, progress } from "../shared/markets.js";
import { patch } from "../shared/patch.js";
import { pageNow } from "./paging.js";
import { isTwoSided, picture, pulse, showsPrices, summary } from "./picture.js";
import { outcomes, termLines } from "./terms.js";

const PAGE = 4;
// By the number of markets on a page: columns, rows, and the size of type in rem.
const GRIDS = [null, [1, 1, 1.5], [2, 1, 1.1], [2, 2, 0.95], [2, 2, 0.95]];
const ENDS = { floor: "Bell in", turn: "Turn ends in", break: "Results" };

const byId = (id) => document.getElementById(id);
let shown = [];

export function drawMarkets(state) {
  const all = state.markets.length > PAGE ? state.markets.filter(isLive) : state.markets;
  const page = pageNow(Math.ceil(all.length / PAGE));
  shown = all.slice(page * PAGE, (page + 1) * PAGE);
  const [columns, rows, type] = GRIDS[Math.min(all.length, PAGE)];
  byId("markets").style.cssText = `--columns: ${columns}; --rows: ${rows}; --type: ${type}rem`;
  patch(
    byId("markets"),
    shown.map((market) => card(market, state)),
  );
  pulse(byId("markets"));
}

function card(market, state) {
  const { sides } = market;
  const told = showsPrices(market) ? [] : outcomes(market, state);
  const heading = ({ team, names }) => team ?? (told.length > 1 && names.join(", "));
  const terms = told.map((outcome) => termLines(outcome, heading(outcome)));
  const about = {
    class: "terms",
    tabindex: 0,
    role: "group",
    "aria-label": `Terms in market ${market.number}`,
  };
  const caption = () =>
    h(
      "p",
      { class: "caption" },
      h("span", { class: "a line" }, sides[0]),
      h("span", { class: "line" }, summary(market)),
      h("span", { class: "b line" }, sides[1]),
    );
  return h(
    "div",
    { class: "card market", "data-key": market.number },
    h(
      "div",
      { class: "head" },
      h("h2", null, `Market ${market.number}`),
      h("span", { class: "round" }, progress(market)),
      h("span", { class: "left" }),
    ),
    h("div", { class: "meter" }, h("span")),
    picture(market),
    isTwoSided(market) && caption(),
    terms.length > 0 && h("div", about, terms),
    !hasBegun(market) && h("p", { class: "halt warn" }, PHASES[market.state]),
    market.held && h("p", { class: "halt warn" }, "Waiting for a player"),
  );
}

/** Runs between polls too. `passed` is the time for which the clocks have run since the state came. */
export function drawClocks({ paused }, passed, inPlay) {
  const left = (market) => Math.max(0, market.ms - (market.held ? 0 : passed));
  const timed = inPlay
    ? shown.filter((market) => isLive(market) && market.ms !== null && market.state !== "reading")
    : [];
  for (const market of inPlay ? shown : []) {
    const drawn = byId("markets").querySelector(`.market[data-key="${market.number}"]`);
    const running = timed.includes(market);
    patch(
      drawn.querySelector(".left"),
      running
        ? minutes(left(market))
        : ["reading", "finished"].includes(market.state) && PHASES[market.state],
    );
    drawn.querySelector(".meter span").style.setProperty("--left", running ? left(market) / market.of : 0);
  }
  // The big clock is the one that will next cost somebody a move.
  const going = timed.filter((market) => !market.held);
  const open = going.filter((market) => market.state !== "break");
  const [first] = (open.length ? open : going).sort((a, b) => a.ms - b.ms);
  const together = timed.every(
    ({ state, ms, held }) => !held && state === first.state && ms - first.ms < 2000,
  );
  const urgent = open.length > 0 && !paused && left(first) <= 10000;
  patch(
    byId("clock"),
    paused && h("strong", { class: "banner warn" }, "Paused"),
    first && [
      h("span", null, !together && `Market ${first.number} · `, ENDS[first.state]),
      h("span", { class: `time ${urgent ? "urgent" : ""}` }, minutes(left(first))),
    ],
  );
}
