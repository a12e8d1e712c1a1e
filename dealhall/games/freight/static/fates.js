// Works out why each deal was or was not matched, from no more than the seat knows.
import { earns, selling } from "./prices.js";

/**
 * For each deal, its `table` and the `causes` that may have decided it. One of them did.
 *
 *   matched    It was kept.
 *   better     We were full with deals that we rank higher, the least of which is at `rival`.
 *   earlier    Likewise, but that one was as good, and closed earlier.
 *   lot        Likewise, but that one was as good, closed in the same turn, and won the draw.
 *   theirs     The counterpart was full with deals that it ranks higher.
 *   void       The price is more than the load is worth to the shipper.
 *   displaced  A deal that we rank higher took its place, and was then void.
 *
 * The matching is stable, so a deal that we had room for, or preferred, was passed over by the counterpart.
 */
export function fates(episode) {
  const { rules, tables, result, seat } = episode;
  const carrier = selling(episode);
  const price = (table) => table.deal.terms.price;
  const value = (table) =>
    carrier && rules.carriers_rank_by === "price" ? price(table) : earns(episode, table, price(table));
  const order = (a, b) => value(b) - value(a) || a.deal.acceptance.turn - b.deal.acceptance.turn;
  const deals = tables.filter((table) => table.deal).sort(order);
  const kept = deals.filter((table) => !result.released.includes(table.id));
  const room = carrier ? rules.carrier_capacity : 1;
  const rival = kept.length >= room ? kept.at(-1) : null;
  // A shipper cannot bid past its limit, so only a price that it accepted can be void.
  const mayBeVoid = (table) => rules.accept_past_limit && table.deal.seat === seat && !kept.includes(table);

  function causes(table) {
    if (kept.includes(table)) return ["matched"];
    if (rival && value(rival) > value(table)) return ["better"];
    if (rival && order(rival, table) < 0) return ["earlier"];
    if (rival) return order(rival, table) === 0 ? ["lot", "theirs"] : ["theirs"];
    if (!carrier) return value(table) < 0 ? ["void"] : ["theirs"];
    const ahead = deals.filter((other) => other !== table && order(other, table) <= 0);
    const displaced = ahead.filter((other) => kept.includes(other) || mayBeVoid(other)).length >= room;
    return ["theirs", mayBeVoid(table) && "void", displaced && "displaced"].filter(Boolean);
  }

  return deals.map((table) => ({ table, causes: causes(table), rival }));
}
