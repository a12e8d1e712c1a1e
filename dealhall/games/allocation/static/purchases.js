// The arithmetic of the allocation game, as in public/purchases.py. A purchase is {resource: amount}.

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

/** Every legal purchase that the projects can use up exactly, with the most that it earns and the `runs` of each project. */
function purchases(facts, projects) {
  if (known.has(projects)) return known.get(projects);
  const names = resources(facts);
  const nothing = amounts(facts, {});
  const best = new Map([[String(nothing), { bought: nothing, reward: 0, runs: [] }]]);
  for (const project of projects) {
    const needs = amounts(facts, project.needs);
    for (let { bought, reward, runs } of [...best.values()]) {
      for (let times = 1; ; times++) {
        bought = bought.map((amount, index) => amount + needs[index]);
        const purchase = Object.fromEntries(names.map((name, index) => [name, bought[index]]));
        if (!within(bought, amounts(facts, facts.supply)) || fault(facts, purchase)) break;
        reward += project.reward;
        if (reward > (best.get(String(bought))?.reward ?? -1))
          best.set(String(bought), { bought, reward, runs: [...runs, { project, times }] });
      }
    }
  }
  known.set(projects, [...best.values()]);
  return known.get(projects);
}

/** The best use of a buyer's purchase: its `reward`, the `runs` of each project, and what is `left` over. */
export function bestUse(facts, buyer, purchase) {
  const limit = amounts(facts, purchase);
  const { bought, reward, runs } = purchases(
    facts,
    buyer === facts.you ? facts.projects : facts.partner_projects,
  )
    .filter((one) => within(one.bought, limit))
    .reduce((best, one) => (one.reward > best.reward ? one : best));
  const left = Object.fromEntries(
    resources(facts).map((name, index) => [name, limit[index] - bought[index]]),
  );
  return { reward, runs, left };
}

/** What the seat earns if these purchases, by buyer, are all that is bought. */
export function earns(facts, terms) {
  if (overdrawn(facts, terms).length) return 0;
  return facts.buys_for
    .filter((buyer) => terms[buyer] && !fault(facts, terms[buyer]))
    .reduce((sum, buyer) => sum + bestUse(facts, buyer, terms[buyer]).reward, 0);
}
