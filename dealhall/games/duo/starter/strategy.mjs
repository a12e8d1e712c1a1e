// A player that picks its most harmful move, and tells its partner so before each battle turn.

// `facts` is the brief, and `events` is all that this seat has seen of the episode.
export function decide({ facts }, { table, legal, limits }, { events }) {
  const { chart } = events.find(({ type }) => type === "chart");
  const worth = (choice) => harm(choice, facts, limits, chart);
  const terms = { [facts.you]: limits.choices.reduce((a, b) => (worth(b) > worth(a) ? b : a)) };
  if (legal.includes("commit")) return { type: "commit", table, terms };
  const talk = events.slice(events.findLastIndex(({ type }) => type === "field"));
  const told = talk.some(({ type, seat }) => type === "offer" && seat === facts.you);
  return legal.includes("offer") && !told ? { type: "offer", table, terms } : { type: "leave", table };
}

// Power, accuracy and types alone. Harm to the partner counts against it.
function harm(choice, { foes, partner }, { moves, field }, chart) {
  if (!choice.move) return 0;
  const move = moves[choice.move];
  const spread = { allAdjacentFoes: foes, allAdjacent: [...foes, partner] };
  let total = 0;
  for (const seat of spread[move.target] ?? [choice.target ?? foes[0]]) {
    const times = field.sides[seat].active?.types.reduce(
      (all, kind) => all * (chart[move.type]?.[kind] ?? 1),
      1,
    );
    total += (times ?? 0) * (foes.includes(seat) ? 1 : -1);
  }
  return total * move.power * move.accuracy;
}
