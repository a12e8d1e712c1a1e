// How a battle stands for one seat, read from its events.

const TALK = ["offer", "accept", "reject", "say", "leave"];
const DEED = ["move", "target", "tera", "switch"];

/** What a choice does, without what is expected of it. */
export const deed = (choice) =>
  Object.fromEntries(DEED.filter((key) => choice[key]).map((key) => [key, choice[key]]));

/** Whether a choice does all that was planned. */
export const follows = (choice, planned) =>
  DEED.every((key) => !planned[key] || planned[key] === choice[key]);

export const same = (one, other) => follows(one, other) && follows(other, one);

export function fieldAt(episode, turn) {
  return episode.events.findLast((event) => event.type === "field" && event.turn <= turn).field;
}

/** A forced switch splits a turn's news over several events. */
function latestNews(fields) {
  const played = (index) => fields[index - 1]?.field.turn ?? 0;
  const turn = played(fields.length - 1);
  return { turn, lines: fields.filter((_, index) => played(index) === turn).flatMap(({ lines }) => lines) };
}

export function battleOf(episode) {
  const [table] = episode.tables;
  const of = (type) => table.events.filter((event) => event.type === type);
  const fields = of("field");
  const step = table.events.findLastIndex(({ type }) => type === "field" || type === "blocked");
  const since = table.events.slice(step + 1);
  const talk = since.filter(({ type }) => TALK.includes(type));
  const accept = talk.find(({ type }) => type === "accept");
  const offers = talk.filter(({ type }) => type === "offer");
  const blocked = of("blocked").at(-1);
  return {
    episode,
    table,
    /** Changes with each new choice to be made. */
    step,
    field: fields.at(-1)?.field,
    news: latestNews(fields),
    chart: of("chart")[0]?.chart ?? {},
    teams: Object.fromEntries(of("team").map(({ owner, pokemon }) => [owner, pokemon])),
    moves: Object.assign({}, ...of("team").map(({ moves }) => moves), table.ask?.limits.moves),
    talk,
    offers,
    agreed: accept && offers.find(({ offer }) => offer === accept.offer)?.terms,
    committed: since.findLast(({ type }) => type === "commit"),
    blocked: blocked && blocked.turn >= table.events[step].turn ? blocked.choice : null,
  };
}

/** How many times its usual damage a move does to a seat's Pokémon, or null if types alone do not say. */
export function effectiveness({ chart, field }, move, seat) {
  const { active } = field.sides[seat];
  if (!move?.plain || !active) return null;
  return active.types.reduce((product, type) => product * (chart[move.type]?.[type] ?? 1), 1);
}
