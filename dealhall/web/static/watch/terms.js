// The terms that a market's tables came to, in any game. The server sends only those that may be shown.

import { h } from "../shared/dom.js";
import { listed } from "../shared/format.js";

/** One for each table with something to tell: its market, who sat there, and its lines. */
export function outcomes(market, { matched_word: word }) {
  const { number, nodes, tables, contest } = market;
  const [agreed, chosen] = contest ? ["Last agreed", "Last chosen"] : ["Agreed", "Chosen"];
  return (contest?.plans ?? tables)
    .filter(({ terms, done }) => terms || done)
    .map(({ nodes: seated, terms, done, matched }) => {
      const here = nodes.filter(({ id }) => seated.includes(id));
      const failed = matched === false ? ` (not ${word})` : "";
      return {
        market: number,
        team: contest?.teams[here[0].side],
        names: here.map(({ name }) => name).filter((name) => name !== null),
        lines: [terms && [agreed, terms], done && [chosen, done + failed]].filter(Boolean),
      };
    });
}

export const allOutcomes = (state) => state.markets.flatMap((market) => outcomes(market, state));

export function termLines({ lines }, heading) {
  return lines.map(([label, text]) =>
    h("p", { class: "words" }, h("b", null, heading && `${heading} · `, label, ": "), text),
  );
}

export function outcomeRow(outcome) {
  // Each name is isolated, so that none can turn the others right to left.
  const names = listed(outcome.names.map((name) => `\u2068${name}\u2069`));
  const who = h("p", { class: "who words" }, `Market ${outcome.market}`, names && ` · ${names}`);
  return h("li", { class: "outcome" }, who, termLines(outcome));
}
