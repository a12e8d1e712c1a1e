// Tells a freight day's result: each deal, and why it was kept or dropped, and how the payoff adds up.
import { count, dollars, el, named, sums } from "/static/for-games/page.js";
import { fates } from "./fates.js";
import { selling } from "./prices.js";

const isKept = ({ causes }) => causes[0] === "matched";

function explain({ table, causes, rival }, episode) {
  const carrier = selling(episode);
  const other = named(table.others[0]);
  const kept = rival && `your deal with ${named(rival.others[0])}`;
  const room = carrier
    ? `you can carry only ${count(episode.rules.carrier_capacity, "load")}`
    : "you have only one load";
  const better = !carrier
    ? "was cheaper"
    : episode.rules.carriers_rank_by === "price"
      ? "had a higher price"
      : "earns you more";
  const clauses = {
    better: `${room}, and ${kept} ${better}`,
    earlier: `${room}, and ${kept} was as good and closed earlier`,
    lot: `it tied with ${kept} and lost the draw`,
    theirs: `${other} preferred another ${carrier ? "carrier" : "shipper"}'s deal`,
    void: `the price is more than the load is worth to ${carrier ? other : "you"}, and no load is shipped at a loss`,
    displaced:
      "your room went to another deal, which was then cancelled because its shipper would have made a loss",
  };
  const words = causes.map((cause) => clauses[cause]).join(", or ");
  return causes.length > 1 ? `Either ${words}.` : `${words[0].toUpperCase()}${words.slice(1)}.`;
}

function arithmetic(episode, kept) {
  const { facts, result } = episode;
  const rows = kept.flatMap(({ table }) => {
    const [other, { price }] = [named(table.others[0]), table.deal.terms];
    if (selling(episode)) {
      return [
        [`${other} pays you`, dollars(price)],
        ["The trip costs you", dollars(-table.facts.lane_price)],
      ];
    }
    return [
      ["Your load sells for", dollars(facts.sale_price)],
      ["Its goods cost you", dollars(-facts.goods_cost)],
      [`You pay ${other}`, dollars(-price)],
    ];
  });
  return sums(...rows, ["Your result", dollars(result.payoff)]);
}

export function result(episode) {
  const all = fates(episode);
  const [kept, dropped] = [all.filter(isKept), all.filter((fate) => !isKept(fate))];
  const nothing = `${all.length ? "None of your deals was kept" : "You made no deal"}, so ${selling(episode) ? "you moved no load" : "your load was not moved"}. That earns nothing, and costs nothing.`;
  const item = (fate) => {
    const { deal, others } = fate.table;
    return el(
      "li",
      null,
      el("span", { class: `badge ${isKept(fate) ? "good" : "warn"}` }, isKept(fate) ? "Kept" : "Dropped"),
      el("strong", null, `${named(others[0])} at ${dollars(deal.terms.price)}`),
      (deal.stand_in || deal.acceptance.stand_in) && el("span", null, "Your stand-in made this deal."),
      !isKept(fate) && el("span", null, explain(fate, episode)),
    );
  };
  const by = episode.rules.carriers_rank_by === "price" ? "the highest price" : "what earns them most";
  const ties = episode.open
    ? "Ties go to a deal closed clearly earlier, or else by lot."
    : "Ties go to the earlier deal, and then by lot.";
  return [
    kept.length ? arithmetic(episode, kept) : el("p", null, nothing),
    all.length > 0 && el("ul", { class: "fates" }, [...kept, ...dropped].map(item)),
    dropped.length > 0 &&
      el("p", { class: "quiet" }, `Shippers prefer the lowest price, and carriers ${by}. ${ties}`),
  ];
}
