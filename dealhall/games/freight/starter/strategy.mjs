// A freight negotiator that starts firm and gives way a little each turn. All money is in cents.

// `ask` is one table of the request. A carrier's brief tells it the lane of each table.
export function decide(request, ask, { brief }) {
  const lane = brief.tables.find(({ table }) => table === ask.table).facts;
  const selling = request.role === "carrier";
  const goingRate = selling ? lane.lane_price : request.facts.estimate;
  const margin = selling ? 0.4 * lane.spread : -0.4 * request.facts.spread;
  // From a margin in our favour on the first turn, to the going rate on the last.
  const wish = goingRate + (margin * request.turns_left) / (request.turn + request.turns_left);
  const { min, max } = ask.limits.price;
  const price = Math.round(Math.min(max, Math.max(min ?? -Infinity, wish)));
  if (ask.legal.includes("accept")) {
    const theirs = ask.offer.terms.price;
    const lastChance = request.turns_left < 2 && ask.offer.payoff > 0;
    if (lastChance || (selling ? theirs >= price : theirs <= price)) {
      return { type: "accept", table: ask.table, offer: ask.offer.id };
    }
  }
  return { type: "offer", table: ask.table, terms: { price } };
}
