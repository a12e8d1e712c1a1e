// One market as a picture: two sides with lines between them, or seats around a table.

import { h, svg } from "../shared/dom.js";
import { count } from "../shared/format.js";

const PRICE_CHARS = 12;

const stillness = matchMedia("(prefers-reduced-motion: reduce)");
const movesDrawn = new WeakMap();

export const isTwoSided = ({ nodes, contest }) =>
  !contest && Math.max(...nodes.map((node) => node.side)) === 1;
/** Whether its terms are so short that they go beside the seats. */
export const showsPrices = (market) =>
  isTwoSided(market) &&
  market.tables.every(
    ({ nodes, terms, done }) => nodes.length === 2 && !done && (terms ?? "").length <= PRICE_CHARS,
  );
const isCleared = ({ tables }) => tables.some((table) => table.deal !== null);
const movesIn = (tables) => tables.reduce((sum, table) => sum + table.moves, 0);
const percent = (share) => `${(100 * share).toFixed(2)}%`;

/** A long name is cut short, but never the number that tells it from a namesake's. */
function nameOf({ name }) {
  if (name === null) return null;
  const [, start, number] = name.match(/^(.*?)( #\d+)?$/s);
  return h("span", { class: "name" }, h("span", { class: "words line" }, start), number);
}

export function picture(market) {
  const field = market.contest
    ? twoTeams(market)
    : isTwoSided(market)
      ? twoSides(market)
      : roundTable(market);
  return h("div", { class: "picture", "data-key": market.key }, field);
}

/** What the picture shows, in a few words. */
export function summary(market) {
  const { tables } = market;
  if (!isCleared(market)) return count(movesIn(tables), "move");
  const [deals, matches] = ["deal", "matched"].map((key) => tables.filter((table) => table[key]).length);
  return `${count(deals, "deal")}, ${count(matches, "match", "matches")}`;
}

/** Flashes each table under `root` that has more moves than when it was last drawn. */
export function pulse(root) {
  for (const table of root.querySelectorAll("[data-moves]")) {
    const moves = Number(table.dataset.moves);
    if (moves > movesDrawn.get(table) && !stillness.matches) {
      const flash =
        table instanceof SVGElement
          ? { stroke: "var(--accent)", strokeWidth: "calc(2.4 * var(--stroke))", opacity: 1 }
          : { borderColor: "var(--accent)", boxShadow: "0 0 0 0.35em var(--accent)" };
      table.animate([{ ...flash, offset: 0 }], { duration: 900, easing: "ease-out" });
    }
    movesDrawn.set(table, moves);
  }
}

function twoSides(market) {
  const { nodes, tables } = market;
  const sides = [0, 1].map((side) => nodes.filter((node) => node.side === side));
  const heights = new Map(
    sides.flatMap((side) => side.map((node, index) => [node.id, percent((index + 0.5) / side.length)])),
  );
  const onLeft = new Set(sides[0].map((node) => node.id));
  const cleared = isCleared(market);
  const lines = tables.map((table, index) => {
    const [a, b] = onLeft.has(table.nodes[0]) ? table.nodes : [...table.nodes].reverse();
    return svg("line", {
      "data-key": table.id,
      "data-moves": cleared ? null : table.moves,
      class: fate(table, cleared),
      style: { "--order": (index / tables.length).toFixed(2) },
      ...{ x1: 0, y1: heights.get(a), x2: "100%", y2: heights.get(b) },
    });
  });
  const priced = showsPrices(market);
  const dots = nodes.map((node) => {
    const match = tables.find((table) => table.matched && table.nodes.includes(node.id));
    // A seat on the left has at most one match, so its terms have a place that no other can want.
    const price = priced && node.side === 0 && match?.terms;
    return h(
      "div",
      {
        "data-key": node.id,
        class: `node ${node.side ? "b" : "a"} ${cleared && !match ? "unmatched" : ""}`,
        style: { "--y": heights.get(node.id) },
      },
      h("span", { class: "dot" }),
      h("span", { class: "label" }, nameOf(node), price && h("b", { class: "price good" }, price)),
    );
  });
  const named = nodes.some((node) => node.name !== null);
  const most = Math.max(...sides.map((side) => side.length));
  return h(
    "div",
    { class: `field ${named ? "named" : ""} ${most <= 6 ? "roomy" : ""}`, style: { "--most": most } },
    svg("svg", { "aria-hidden": true }, lines),
    dots,
  );
}

function twoTeams({ nodes, contest: { teams, over, winner } }) {
  const seats = teams.flatMap((_, side) =>
    nodes
      .filter((node) => node.side === side)
      .map((node, index, team) => {
        const y = (index + 0.5) / team.length;
        const style = { "--x": percent(side ? 0.84 : 0.16), "--y": percent(y) };
        const props = {
          "data-key": node.id,
          class: `node seat ${side ? "b" : "a"} ${y < 0.49 ? "upper" : ""}`,
          style,
        };
        return h("div", props, h("span", { class: "dot" }), nameOf(node));
      }),
  );
  const verdict = winner === null ? "No winner" : `${teams[winner]} won`;
  const top = h("div", { class: `top ${winner === null ? "" : "good"}` }, over ? verdict : "In play");
  return h("div", { class: "field round-table", style: { "--most": 6 } }, top, seats);
}

function fate({ moves, deal, matched }, cleared) {
  if (matched) return "matched";
  if (deal) return "released";
  if (moves === 0) return "silent";
  return cleared ? "dropped" : "talking";
}

function roundTable(market) {
  const { nodes, tables } = market;
  const cleared = isCleared(market);
  const agreed = tables.some((table) => table.deal);
  const seats = nodes.map((node, index) => {
    const angle = Math.PI * (1 + (2 * index) / nodes.length);
    const [x, y] = [0.5 + 0.34 * Math.cos(angle), 0.5 + 0.32 * Math.sin(angle)];
    const style = { "--x": percent(x), "--y": percent(y) };
    const props = { "data-key": node.id, class: `node seat ${y < 0.49 ? "upper" : ""}`, style };
    return h("div", props, h("span", { class: "dot" }), nameOf(node));
  });
  const [tone, verdict] = agreed ? ["good", "Deal"] : ["bad", "No deal"];
  const top = cleared
    ? h("div", { class: `top ${tone}` }, verdict)
    : h("div", { class: "top", "data-moves": movesIn(tables) }, summary(market));
  return h("div", { class: "field round-table", style: { "--most": 6 } }, nodes.length > 0 && top, seats);
}
