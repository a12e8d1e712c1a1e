// What terms are worth to the person. It follows public/points.py, and knows no other side's points.

const plain = (number) => Number(number.toFixed(10));
const natural = new Intl.Collator("en", { numeric: true });

export const issuesOf = (facts) => Object.entries(facts.issues);
export const isWhole = (facts, terms) =>
  Object.keys(facts.issues).every((name) => Object.hasOwn(terms, name));

/** Best first, and then by name. The order in the case's file may follow another side's points. */
export function optionsOf(facts, name) {
  const points = facts.points[name];
  return [...facts.issues[name].options].sort((a, b) => points[b] - points[a] || natural.compare(a, b));
}

/** The value of a numeric issue that was typed, or undefined if the issue has no such value. */
export function onStep({ min, max, step }, typed) {
  const value = Number(typed);
  if (String(typed ?? "").trim() === "" || !(value >= min && value <= max)) return undefined;
  const nearest = min + Math.round((value - min) / step) * step;
  // A case's numbers have six decimal places at most.
  const close = Math.abs(nearest - value) <= 4 * Number.EPSILON * Math.max(Math.abs(min), Math.abs(max));
  return close && Number(value.toFixed(6)) === value ? value : undefined;
}

export function pointsFor(facts, name, value) {
  const points = facts.points[name];
  if (!Array.isArray(points)) return points[value];
  const after = points.findIndex(([at]) => at >= value);
  const [right, high] = points[after];
  if (right === value) return high;
  const [left, low] = points[after - 1];
  return low + ((high - low) * (value - left)) / (right - left);
}

export function bonusesEarned(facts, terms) {
  const meets = (value, allowed) =>
    typeof value === "string" ? allowed.includes(value) : allowed.some(([a, b]) => a <= value && value <= b);
  return facts.bonuses.filter(({ when }) =>
    Object.entries(when).every(
      ([name, allowed]) => Object.hasOwn(terms, name) && meets(terms[name], allowed),
    ),
  );
}

export const sum = (numbers) => plain(numbers.reduce((total, number) => total + number, 0));

/** Before any cost of delay, and of those issues that the terms have. */
export function score(facts, terms) {
  return sum([
    ...Object.entries(terms).map(([name, value]) => pointsFor(facts, name, value)),
    ...bonusesEarned(facts, terms).map((bonus) => bonus.points),
  ]);
}

export const delayCosts = (facts) => facts.discount !== 1 || facts.delay_cost !== 0;

/** On an open floor, turns pass with the hub's ticks, and not with moves. */
export function turnOf(episode) {
  if (!episode.open) return episode.turn;
  return episode.events.findLast(({ type }) => type === "tick")?.turn ?? 1;
}

export const roundsGone = (episode, turn = turnOf(episode)) => Math.floor((turn - 1) / episode.rules.sides);
export const isClosing = (episode) => !episode.open && roundsGone(episode) >= episode.rules.turns;

/** What is left of a payoff that comes on this turn. */
export function afterDelay(episode, payoff, turn) {
  const [{ discount, delay_cost: cost }, gone] = [episode.facts, roundsGone(episode, turn)];
  return plain(payoff * discount ** (gone / episode.rules.turns) - cost * gone);
}

/** The turn as of which a finished episode is paid: that of the deal kept, or of the last table to end. */
export function paidAt({ events, tables, turns }) {
  const endOf = ({ deal, events }) =>
    (deal?.acceptance ?? events.find(({ type }) => type === "leave"))?.turn ?? turns;
  const match = events.find(({ type }) => type === "match");
  return Math.max(...tables.filter(({ id }) => !match || id === match.table).map(endOf));
}

export const worth = (episode, terms, turn) => afterDelay(episode, score(episode.facts, terms), turn);
export const noDeal = (episode) => afterDelay(episode, episode.facts.no_deal);

/** In turns, the others answer an offer one after another, and by then a further round may have gone. */
export function worthOfOwn(episode, terms) {
  const { open, turn, turns, rules } = episode;
  return worth(episode, terms, open ? undefined : Math.min(turn + rules.sides - 1, turns));
}
