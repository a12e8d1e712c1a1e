// A buyer that fits its purchase around its partner's, and holds out for what half of the pool would earn.

// `facts` is the brief, and `events` is all that this seat has seen of the episode.
export function decide({ facts }, { table, legal, offer }, { events }) {
  const { you, partner, supply } = facts;
  const offers = events.filter(({ type }) => type === "offer");
  const accepted = events.findLast(({ type }) => type === "accept");
  const deal = accepted && offers.find((one) => one.offer === accepted.offer).terms;
  const theirs = offers.findLast(({ seat }) => seat === partner)?.terms[partner];
  const half = each(supply, (count) => Math.floor(count / 2));
  const left = each(supply, (count, resource) => count - ((theirs ?? half)[resource] ?? 0));
  const [around, safe] = [left, half].map((limit) => bestWithin(facts, limit));

  if (!legal.includes("offer") || (deal && !offer)) {
    if (!legal.includes("commit")) return { type: "leave", table, text: "I am ready to buy." };
    const terms = Object.fromEntries(facts.buys_for.map((seat) => [seat, {}]));
    return { type: "commit", table, terms: { ...terms, [you]: deal ? deal[you] : around.purchase } };
  }
  if (!theirs) return { type: "say", table, text: "What would you like to buy?" };
  const { purchase, reward } = around.reward >= safe.reward ? around : safe;
  if (offer && offer.payoff >= reward) return { type: "accept", table, offer: offer.id, text: "Agreed." };
  const rest = each(theirs, (count, resource) =>
    Math.min(count, supply[resource] - (purchase[resource] ?? 0)),
  );
  return {
    type: "offer",
    table,
    terms: { [you]: purchase, [partner]: rest },
    text: "This way we both have room.",
  };
}

// The best purchase for one project alone. A mix of projects may earn more.
function bestWithin({ projects, costs, budget, kinds }, limit) {
  let best = { purchase: {}, reward: 0 };
  for (const { needs, reward } of projects) {
    const needed = Object.entries(needs).filter(([, count]) => count);
    const cost = needed.reduce((sum, [resource, count]) => sum + count * costs[resource], 0);
    const runs = Math.floor(
      Math.min(budget / cost, ...needed.map(([resource, count]) => limit[resource] / count)),
    );
    if (needed.length <= kinds && runs * reward > best.reward) {
      best = { purchase: each(needs, (count) => runs * count), reward: runs * reward };
    }
  }
  return best;
}

function each(counts, change) {
  return Object.fromEntries(
    Object.entries(counts).map(([resource, count]) => [resource, change(count, resource)]),
  );
}
