// A bargainer that starts at its best deal, and gives way as the deadline nears.

// A choice has points for each option. A number has [value, points] pairs, joined by straight lines.
function pointsFor(points, value) {
  if (!Array.isArray(points)) return points[value];
  const after = points.findIndex(([at]) => at >= value);
  if (after === 0) return points[0][1];
  const [[left, low], [right, high]] = points.slice(after - 1, after + 1);
  return low + ((high - low) * (value - left)) / (right - left);
}

// What terms are worth to us, before any cost of delay. The other side's points are secret.
function worth(facts, terms) {
  const meets = ([issue, allowed], value = terms[issue]) =>
    allowed.some((one) => (Array.isArray(one) ? one[0] <= value && value <= one[1] : one === value));
  let total = 0;
  for (const [issue, points] of Object.entries(facts.points)) total += pointsFor(points, terms[issue]);
  for (const { points, when } of facts.bonuses) {
    if (Object.entries(when).every((condition) => meets(condition))) total += points;
  }
  return total;
}

// The values to try on one issue, theirs first. A number goes from there to ours in twenty strides.
function compromises(issue, theirs, ours) {
  if (issue.options) return [theirs];
  const steps = (ours - theirs) / issue.step;
  return Array.from({ length: 20 }, (_, n) => +(theirs + issue.step * Math.round((steps * n) / 20)).toFixed(6));
}

// `ask` is one table of the request. The brief has the issues and our points.
export function decide(_request, ask, { brief: { facts } }) {
  const { table, offer, legal, limits } = ask;
  let terms = limits.best;
  const room = worth(facts, terms) - facts.no_deal;
  if (room < 0) return { type: "leave", table };
  // Progress goes from 0 at our first offer to 1 at our last.
  const aim = facts.no_deal + room * (1 - limits.progress ** 3);
  if (!offer) return { type: "offer", table, terms };
  if (worth(facts, offer.terms) >= aim) return { type: "accept", table, offer: offer.id };
  if (!legal.includes("offer")) return { type: "reject", table, offer: offer.id }; // The closing round.
  // Issue by issue, move towards their offer as far as our aim allows.
  for (const [name, issue] of Object.entries(facts.issues)) {
    const tries = compromises(issue, offer.terms[name], terms[name]).map((to) => ({ ...terms, [name]: to }));
    terms = tries.find((one) => worth(facts, one) >= aim) ?? terms;
  }
  return { type: "offer", table, terms };
}
