// The arithmetic of the allocation game, as in protocol/games/purchases.py. A purchase is {resource: amount}.

const ROUNDING = 1e-9;
const known = new WeakMap();

const resources = (facts) => Object.keys(facts.supply);
const amounts = (facts, purchase) => resources(facts).map((resource) => purchase[resource] ?? 0);
const within = (some, limit) => some.every((amount, index) => amount <= limit[index]);

export function cost(facts, purchase) {
  return resources(facts).reduce(
    (sum, resource) => sum + (purchase[resource] ?? 0) * facts.costs[resource],
    0,
  );
}

/** Why one buyer may not make this purchase: "kinds", "budget" or null. It may overdraw the supply. */
export function fault(facts, purchase) {
  if (amounts(facts, purchase).filter(Boolean).length > facts.kinds) return "kinds";
  return cost(facts, purchase) > facts.budget + ROUNDING ? "budget" : null;
}

export function overdrawn(facts, terms) {
  const wanted = (resource) =>
    Object.values(terms).reduce((sum, purchase) => sum + (purchase[resource] ?? 0), 0);
  return resources(facts).filter((resource) => wanted(resource) > facts.supply[resource]);
}

/** Every legal purchase that the projects can use up exactly, with the most that it earns. */
function purchases(facts, projects) {
  if (known.has(projects)) return known.get(projects);
  const names = resources(facts);
  const nothing = amounts(facts, {});
  const best = new Map([[String(nothing), { bought: nothing, reward: 0 }]]);
  for (const project of projects) {
    const needs = amounts(facts, project.needs);
    for (let { bought, reward } of [...best.values()]) {
      for (;;) {
        bought = bought.map((amount, index) => amount + needs[index]);
        const purchase = Object.fromEntries(names.map((name, index) => [name, bought[index]]));
        if (!within(bought, amounts(facts, facts.supply)) || fault(facts, purchase)) break;
        reward += project.reward;
        best.set(String(bought), { bought, reward: Math.max(reward, best.get(String(bought))?.reward ?? 0) });
      }
    }
  }
  known.set(projects, [...best.values()]);
  return known.get(projects);
}

/** What the seat earns if these purchases, by buyer, are all that is bought. */
export function earns(facts, terms) {
  if (overdrawn(facts, terms).length) return 0;
  let sum = 0;
  for (const buyer of facts.buys_for.filter((seat) => terms[seat] && !fault(facts, terms[seat]))) {
    const all = purchases(facts, buyer === facts.you ? facts.projects : facts.partner_projects);
    const limit = amounts(facts, terms[buyer]);
    sum += Math.max(...all.filter(({ bought }) => within(bought, limit)).map(({ reward }) => reward));
  }
  return sum;
}
