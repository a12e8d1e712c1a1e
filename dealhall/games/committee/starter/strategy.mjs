// A party that backs any deal that reaches its threshold, and amends the last proposal until it does.

// `facts` is the brief, and `events` is all that this seat has seen of the episode.
export function decide({ facts: { you, scores, threshold } }, { table, offer }, { events }) {
  if (offer) {
    // A blocker's threshold is above every deal, so it backs none.
    return offer.payoff >= threshold
      ? { type: "accept", table, offer: offer.id, text: "I can live with that." }
      : { type: "reject", table, offer: offer.id, text: "That leaves me too little." };
  }
  const issues = Object.keys(scores);
  const favourite = (points) => Object.keys(points).reduce((a, b) => (points[b] > points[a] ? b : a));
  const best = Object.fromEntries(issues.map((issue) => [issue, favourite(scores[issue])]));
  const terms = { ...(events.findLast(({ type, seat }) => type === "offer" && seat !== you)?.terms ?? best) };
  const gain = (issue) => scores[issue][best[issue]] - scores[issue][terms[issue]];
  const payoff = () => issues.reduce((sum, issue) => sum + scores[issue][terms[issue]], 0);
  for (const issue of issues.toSorted((a, b) => gain(b) - gain(a))) {
    if (payoff() < threshold) terms[issue] = best[issue];
  }
  return { type: "offer", table, terms, text: "I have changed only what I must." };
}
