// What the freight market tells a person: the rules, their job for the day, and each event.
import { count, dollars, el, mover, named, points, rulesInForce, strong } from "/static/for-games/page.js";
import { selling, worth } from "./prices.js";

const PACINGS = {
  open: "Anyone can move or send a message at any time, until the bell ends the day.",
  turns:
    "Shippers and carriers take turns, and a message goes with your move. Move at every open table: you leave any at which your time runs out.",
};
const ACCEPTING = {
  false: "Nobody can accept a price that is past their limit.",
  true: "You can accept a price that is past your limit. If a kept deal would lose its shipper money, it is cancelled, and earns both sides nothing.",
};
const RANKING = {
  payoff: "A shipper's best deal is the cheapest, and a carrier's is the one that earns it most.",
  price:
    "A shipper's best deal is the cheapest. A carrier's is the one with the highest price, even if another would earn it more.",
};

export function rules(room, episode) {
  const { pacing, accept_past_limit, carrier_capacity, carriers_rank_by } = rulesInForce(room, episode);
  return [
    el(
      "p",
      null,
      "Shippers each have a load to move, and carriers have trucks. Each day you are one or the other, and bargain over a price with the other side, one to one at separate tables.",
    ),
    points(
      [
        strong("A shipper pays"),
        " the price, and earns what its load is worth, less that price. Its offers can only go up, and the load's worth is its limit.",
      ],
      [
        strong("A carrier is paid"),
        " the price, and earns that, less its cost for the trip, which can be a loss. Its offers can only go down. At each table it is shown the highest price that it may ask, and the lowest, which is its limit.",
      ],
      "At each table you can offer a price, accept or reject theirs, or leave. Words alone never make a deal.",
      ACCEPTING[accept_past_limit],
      PACINGS[pacing],
      [
        strong("A deal earns something only if it is kept."),
        " You may make many deals, and so may the others. When the day ends, each keeps the best that its other side does not drop for a better one. With none kept, you earn $0.",
      ],
      carrier_capacity &&
        `A shipper keeps at most one deal, and a carrier at most ${carrier_capacity === 1 ? "one too" : carrier_capacity}.`,
      RANKING[carriers_rank_by],
    ),
    el("p", null, "So aim for a good price that still beats your rivals."),
  ];
}

export function sheet(episode) {
  const { facts, rules } = episode;
  const said = selling(episode)
    ? [
        `You are paid to move loads, and have room for ${count(rules.carrier_capacity, "load")} today. Each shipper's trip has a cost to you, shown at its table. You earn the agreed price less that cost.`,
      ]
    : [
        `You pay a carrier to move your load. It sells for ${dollars(facts.sale_price)} and the goods cost you ${dollars(facts.goods_cost)}, so it is worth ${dollars(worth(episode))}. You earn that, less the agreed price.`,
        worth(episode) < 0
          ? "No price can earn you anything today, so leave your tables."
          : `You reckon that the trip costs a carrier ${dollars(facts.estimate)}, give or take ${dollars(facts.spread)}.`,
      ];
  return said.map((words) => el("p", null, words));
}

export function line(event, episode) {
  if (event.type === "bell") return "The bell has rung.";
  if (event.type === "match")
    return `Your deal with ${named(episode.table(event.table).others[0])} was kept.`;
  if (!event.seat || !event.table) return null;
  const maker = mover(event, episode);
  if (event.type === "offer") return `${maker} offered ${dollars(event.terms.price)}.`;
  if (event.type === "leave") return `${maker} left.`;
  const offer = episode
    .table(event.table)
    .events.find((one) => one.type === "offer" && one.offer === event.offer);
  return offer ? `${maker} ${event.type}ed ${dollars(offer.terms.price)}.` : null;
}

export function refusal({ code, message }) {
  if (code === "out_of_limits")
    return message.replace(/(-?\d+)( cents)?/g, (_all, cents) => dollars(Number(cents)));
  return message.replace(/^Your \w+ had no effect\. /, "").replace(/\b(shipper|carrier)-\d+/g, named);
}
