// The markets, a page at a time, and their clocks.

import { h } from "../shared/dom.js";
import { minutes } from "../shared/format.js";
import { isLive, PHASES, progress } from "../shared/markets.js";
import { patch } from "../shared/patch.js";
import { isTwoSided, picture, pulse, summary } from "./picture.js";

const PAGE = 4;
const PAGE_MS = 7000;
// By the number of markets on a page: columns, rows, and the size of type in rem.
const GRIDS = [null, [1, 1, 1.5], [2, 1, 1.1], [2, 2, 0.95], [2, 2, 0.95]];
const ENDS = { floor: "Bell in", turn: "Turn ends in", break: "Results" };

const byId = (id) => document.getElementById(id);
const paging = { page: 0, since: performance.now(), held: false };
let shown = [];

export function turnPage(step) {
  Object.assign(paging, { page: paging.page + step, since: performance.now() });
}

export function holdPage() {
  paging.held = !paging.held;
  byId("hold").setAttribute("aria-pressed", paging.held);
}

export function drawMarkets({ markets }) {
  const all = markets.length > PAGE ? markets.filter(isLive) : markets;
  const pages = Math.ceil(all.length / PAGE);
  if (pages < 2 || paging.held) turnPage(0);
  else if (performance.now() - paging.since > PAGE_MS) turnPage(1);
  paging.page = (paging.page + pages) % pages;
  shown = all.slice(paging.page * PAGE, (paging.page + 1) * PAGE);
  const [columns, rows, type] = GRIDS[Math.min(all.length, PAGE)];
  byId("markets").style.cssText = `--columns: ${columns}; --rows: ${rows}; --type: ${type}rem`;
  patch(byId("markets"), shown.map(card));
  pulse(byId("markets"));
  byId("pager").hidden = pages < 2;
  patch(byId("page"), `Page ${paging.page + 1} of ${pages}`);
}

function card(market) {
  const { sides } = market;
  const terms = market.tables.map((table) => table.terms).filter(Boolean);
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
      h("span", { class: "round line" }, progress(market)),
      h("span", { class: "left" }),
    ),
    h("div", { class: "meter" }, h("span")),
    picture(market),
    market.state === "waiting" && h("p", { class: "terms" }, PHASES.waiting),
    isTwoSided(market) ? caption() : terms.length > 0 && h("p", { class: "terms words" }, terms.join("; ")),
  );
}

/** Runs between polls too. `passed` is the time for which the clocks have run since the state came. */
export function drawClocks({ paused }, passed, inPlay) {
  const left = (market) => Math.max(0, market.ms - passed);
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
  const open = timed.filter((market) => market.state !== "break");
  const [first] = (open.length ? open : timed).sort((a, b) => a.ms - b.ms);
  const together = timed.every(({ state, ms }) => state === first.state && ms - first.ms < 2000);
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
