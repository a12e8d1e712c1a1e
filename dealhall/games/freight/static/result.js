// Tells a freight day's result: each deal, and why it was or was not matched.
import { count, dollars, el, named } from "/static/for-games/page.js";
import { fates } from "./fates.js";
import { earns, selling, worth } from "./prices.js";

const isMatched = ({ causes }) => causes[0] === "matched";

function explain({ table, causes, rival }, episode) {
  const carrier = selling(episode);
  const other = named(table.others[0]);
  const { price } = table.deal.terms;
  const kept = rival && `your deal with ${named(rival.others[0])}`;
  const room = carrier
    ? `you can carry only ${count(episode.rules.carrier_capacity, "load")}`
    : "you have only one load";
  const better = !carrier
    ? "was cheaper"
    : episode.rules.carriers_rank_by === "price"
      ? "had a higher price"
      : "earns you more";
  const sum = carrier
    ? `${dollars(price)} less the lane's price of ${dollars(table.facts.lane_price)}`
    : `your load's worth of ${dollars(worth(episode))} less ${dollars(price)}`;
  const clauses = {
    matched: `${sum} makes ${dollars(earns(episode, table, price))}`,
    better: `${room}, and ${kept} ${better}`,
    earlier: `${room}, and ${kept} was as good and closed earlier`,
    lot: `it tied with ${kept} and lost the draw`,
    theirs: `${other} preferred another ${carrier ? "carrier" : "shipper"}'s deal`,
    void: `the price is more than the load is worth to ${carrier ? other : "you"}, and no load is shipped at a loss`,
    displaced:
      "your room went to another deal, which was then void because its shipper would have made a loss",
  };
  const words = causes.map((cause) => clauses[cause]).join(", or ");
  return causes.length > 1 ? `Either ${words}.` : `${words[0].toUpperCase()}${words.slice(1)}.`;
}

export function result(episode) {
  const all = fates(episode);
  if (!all.length)
    return el("p", null, "You made no deal, so the clearinghouse had nothing of yours to match.");
  const item = (fate) => {
    const matched = isMatched(fate);
    return el(
      "li",
      null,
      el("span", { class: `badge ${matched ? "good" : "warn"}` }, matched ? "Matched" : "Not matched"),
      el("strong", null, `${named(fate.table.others[0])} at ${dollars(fate.table.deal.terms.price)}`),
      el("span", null, explain(fate, episode)),
    );
  };
  const by = episode.rules.carriers_rank_by === "price" ? "the highest price" : "what earns them most";
  const ties = episode.open
    ? "Ties go to a deal closed clearly earlier, or else by lot."
    : "Ties go to the earlier deal, and then by lot.";
  return [
    el(
      "ul",
      { class: "fates" },
      [...all.filter(isMatched), ...all.filter((fate) => !isMatched(fate))].map(item),
    ),
    !all.every(isMatched) &&
      el("p", { class: "quiet" }, `Shippers prefer the lowest price, and carriers ${by}. ${ties}`),
  ];
}
