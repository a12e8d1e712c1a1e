// The freight market, in turns or on an open floor.
import { button, count, dollars, el, facts, loadStyles, named, points, who } from "/static/for-games/page.js";
import { readDollars } from "./amounts.js";
import { selling, worth } from "./prices.js";
import { result } from "./result.js";
import { sweep } from "./sweep.js";
import { priceField, standing, tableCard } from "./table.js";

await loadStyles(new URL("page.css", import.meta.url));

const MARKS = { due: "●", tint: "✓", good: "✓", warn: "×", closed: "×" };

const about = (cents) => dollars(100 * Math.round(cents / 100)).slice(0, -3);

function rules({ pacings }) {
  const strong = (words) => el("strong", null, words);
  return [
    el(
      "p",
      null,
      "Shippers each have a load to move, and carriers have trucks. Each day you are one or the other, and bargain over a price with everyone on the other side at once.",
    ),
    points(
      [strong("A shipper"), " earns what its load is worth, less the price. Its bids may never fall."],
      [
        strong("A carrier"),
        " earns the price, less the lane's price, which is its cost. Its asks may never rise.",
      ],
      "At each table you can offer a price, accept or reject theirs, send a message, or leave. Words alone never make a deal.",
      pacings.includes("open") && [strong("On an open floor"), " anyone moves at any time, until the bell."],
      pacings.includes("turns") && [
        strong("In turns,"),
        " the two sides alternate. Move at every open table: you leave any at which time runs out.",
      ],
      [
        strong("A deal is not yet a match."),
        " You may close many deals, and so may the others. At the end of the day a clearinghouse keeps at most one for each load, and no more than a carrier can take. Each side gets the best of its deals that it can. The rest earn nothing.",
      ],
    ),
    el("p", null, "So aim for a good price that still beats your rivals."),
  ];
}

/** Every table at a glance, each a way to its card. */
function overview(play) {
  const { episode } = play;
  const chip = (table) => {
    const [state, tone] = standing(table, play);
    const price = (table.deal ?? (table.ended ? null : table.theirs))?.terms.price;
    const mark = MARKS[tone] ?? "";
    const name = named(table.others[0]);
    const label = [
      el("span", { class: "unseen" }, `${name}, ${state}: `),
      el("b", { "aria-hidden": true }, `${mark} ${name.replace(/[a-z]+ /, "")}`),
      el("span", null, price === undefined ? "—" : about(price)),
      selling(episode) && el("small", null, `lane ${about(table.facts.lane_price)}`),
    ];
    const visit = () => {
      const card = document.getElementById(`table-${table.id}`);
      card.focus({ preventScroll: true });
      card.scrollIntoView();
    };
    return button(label, visit, { key: table.id, class: `chip ${tone}` });
  };
  return el(
    "div",
    {
      class: `overview${episode.tables.length <= 4 ? " few" : ""}`,
      role: "group",
      "aria-label": "All your tables",
    },
    episode.tables.map(chip),
  );
}

function brief(play) {
  const { episode } = play;
  const { facts: own, rules } = episode;
  const pairs = selling(episode)
    ? [
        ["You earn", "price − lane's price"],
        ["You can carry", count(rules.carrier_capacity, "load")],
        ["Deals rank by", rules.carriers_rank_by === "price" ? "price" : "earnings"],
      ]
    : [
        ["Your load is worth", dollars(worth(episode))],
        ["Lane's price, by your estimate", `${dollars(own.estimate)} ± ${dollars(own.spread)}`],
      ];
  const sum =
    !selling(episode) &&
    `It sells for ${dollars(own.sale_price)} and cost ${dollars(own.goods_cost)}. You earn its worth less the price.`;
  return [facts(pairs), sum && el("p", { class: "quiet aside" }, sum), overview(play)];
}

function board(play) {
  const { episode } = play;
  const when = episode.open ? "At the bell" : "After the last turn";
  const most = selling(episode) ? episode.rules.carrier_capacity : 1;
  return [
    !episode.result && episode.tables.length > 1 && sweep(play),
    el(
      "div",
      { key: "tables", class: `tables${episode.tables.length > 5 ? " many" : ""}` },
      episode.tables.map((table) => tableCard(table, play)),
    ),
    !episode.result &&
      el(
        "p",
        { key: "note", class: "quiet" },
        `An accepted deal is not yet a match. ${when}, the clearinghouse keeps at most ${most} of yours.`,
        !episode.open && " You leave any table at which you make no move in time.",
      ),
  ];
}

function line(event, episode) {
  if (event.type === "bell") return "The bell has rung.";
  if (event.type === "match")
    return `The clearinghouse matched your deal with ${named(episode.table(event.table).others[0])}.`;
  if (!event.seat || !event.table) return null;
  const mover = who(event.seat, episode);
  if (event.type === "offer") return `${mover} offered ${dollars(event.terms.price)}.`;
  if (event.type === "leave") return `${mover} left.`;
  const offer = episode
    .table(event.table)
    .events.find((one) => one.type === "offer" && one.offer === event.offer);
  return offer ? `${mover} ${event.type}ed ${dollars(offer.terms.price)}.` : null;
}

function refusal({ code, message }) {
  if (code === "out_of_limits")
    return message.replace(/(-?\d+)( cents)?/g, (_all, cents) => dollars(Number(cents)));
  return message.replace(/^Your \w+ had no effect\. /, "").replace(/\b(shipper|carrier)-\d+/g, named);
}

const belief = {
  form(draft) {
    const { cents, fault } = readDollars(draft.price);
    return [
      el(
        "div",
        { class: "line" },
        el("span", { "aria-hidden": true }, "The agreed price"),
        priceField(draft, "The agreed price", "belief-read"),
      ),
      el(
        "p",
        { id: "belief-read", class: `preview ${fault ? "fault" : "understood"}` },
        fault ?? (cents === undefined ? "" : `Read as ${dollars(cents)}.`),
      ),
    ];
  },
  read(draft) {
    const { cents } = readDollars(draft.price);
    return cents === undefined ? null : { price: cents };
  },
};

export default {
  episode: "day",
  rules,
  brief,
  moment: (episode) => (episode.open ? "Open floor" : `Turn ${episode.turn} of ${episode.turns}`),
  board,
  line,
  result,
  awaits: (table, { episode }) =>
    !table.ended &&
    table.events.findLast(({ type }) => type === "offer" || type === "reject")?.seat !== episode.seat,
  refusal,
  belief,
};
