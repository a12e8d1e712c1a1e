// The freight market, in turns or on an open floor.
import { count, dollars, el, facts, guide, loadStyles } from "/static/for-games/page.js";
import { readDollars } from "./amounts.js";
import { newMessage, overview } from "./overview.js";
import { selling, worth } from "./prices.js";
import { result } from "./result.js";
import { sweep } from "./sweep.js";
import { priceField, tableCard } from "./table.js";
import { line, refusal, rules, sheet } from "./words.js";

await loadStyles(new URL("page.css", import.meta.url));

function brief(play) {
  const { episode } = play;
  const { facts: own, rules } = episode;
  const pairs = selling(episode)
    ? [
        ["You earn", "price − your cost"],
        ["You can carry", count(rules.carrier_capacity, "load")],
        ["Best deal means", rules.carriers_rank_by === "price" ? "highest price" : "most profit"],
      ]
    : [
        ["Your load is worth", dollars(worth(episode))],
        ["A carrier's cost, roughly", `${dollars(own.estimate)} ± ${dollars(own.spread)}`],
      ];
  return [facts(pairs), overview(play)];
}

function board(play) {
  const { episode } = play;
  const when = episode.open ? "At the bell" : "After the last turn";
  const most = selling(episode) ? episode.rules.carrier_capacity : 1;
  return [
    !episode.result && guide("Your job today", sheet(episode)),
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
        `A deal earns something only if it is kept. ${when}, you keep at most ${most} of yours.`,
        !episode.open && " You leave any table at which you make no move in time.",
      ),
    newMessage(play),
  ];
}

function readPrice(typed) {
  const read = readDollars(typed);
  return read.cents < 0 ? { fault: "A price cannot be below $0." } : read;
}

const belief = {
  form(draft) {
    const { cents, fault } = readPrice(draft.price);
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
    const { cents } = readPrice(draft.price);
    return cents === undefined ? null : { price: cents };
  },
};

export default {
  episode: "day",
  rules,
  sheet,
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
