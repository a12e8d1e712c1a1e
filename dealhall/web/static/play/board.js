// The screen of play, whatever the game: the clock and the brief, the result, and the game's own board.
import { count, payoff } from "../shared/format.js";
import { named } from "./controls.js";
import { announce, announceChange } from "./news.js";
import { el } from "./redraw.js";
import { sentence, setback } from "./transcript.js";

const heard = new WeakMap();

function earned(episode, game, unit) {
  if (game.headline) return game.headline(episode);
  const amount = episode.result.payoff;
  return amount < 0 ? `You lost ${payoff(-amount, unit)}` : `You earned ${payoff(amount, unit)}`;
}

/** Screen readers hear each event once, however often the block is retold. */
function tellNews(play, unit) {
  const { seat, episode, game } = play;
  const last = heard.get(seat);
  const known = last?.number === episode.number;
  if (!known) {
    announce(`A new ${game.episode} has begun. You are ${named(episode.seat)}.`);
    scrollTo(0, 0);
  }
  for (const event of known ? episode.events.slice(last.events) : []) {
    const line = event.seat !== episode.seat && sentence(event, episode, game);
    if (line) announce(`${line} ${event.text ?? ""}`);
    if (event.type === "result") {
      announce(`The ${game.episode} is over. ${earned(episode, game, unit)}.`);
      scrollTo(0, 0);
    }
  }
  heard.set(seat, {
    number: episode.number,
    events: Math.max(episode.events.length, known ? last.events : 0),
  });
  for (const table of episode.tables) announceChange(table.id, setback(table, play));
  const asked = episode.tables.find((table) => table.ask);
  announceChange("turn", asked && `${game.moment(episode)}. It is your move.`);
}

export function awaited(play) {
  return play.episode.tables.filter((table) => play.awaits(table)).length;
}

function status(play) {
  const { episode, seat } = play;
  const waiting = awaited(play);
  if (episode.result) return ["Over", ""];
  const where = episode.tables.length > 1 && el("span", { class: "roomy" }, ` at ${count(waiting, "table")}`);
  if (waiting) return [["Your move", where], "due"];
  return [seat.inBlock ? ["Waiting", el("span", { class: "roomy" }, " for others")] : "Not in play", ""];
}

/** An earlier episode's result, folded away. */
export function pastResult(episode, game, unit) {
  return el(
    "details",
    { key: `past ${episode.number}`, class: "card past" },
    el("summary", null, `Last ${game.episode}: ${earned(episode, game, unit).toLowerCase()}`),
    el("div", { class: "stack" }, game.result(episode)),
  );
}

/** `where` names the episode, as in "Round 2 of 4", and `after` follows its result. */
export function board(play, { where, unit, banners, after }) {
  const { seat, episode, game } = play;
  const [state, tone] = status(play);
  tellNews(play, unit);
  return el(
    "main",
    { key: `board ${episode.number}`, class: "board" },
    el(
      "div",
      { key: "top", class: "top" },
      el(
        "div",
        { class: "status" },
        el("h1", { tabindex: -1 }, `You are ${named(episode.seat)}`),
        el(
          "span",
          { class: "quiet where" },
          [where, !episode.result && game.moment(episode)].filter(Boolean).join(" · "),
        ),
        el("span", { class: `badge ${tone}` }, state),
        el("div", { id: "clock", role: "timer", "aria-label": "Time left" }, seat.clock.view()),
      ),
      el("section", { class: "brief", "aria-label": "Your brief", tabindex: 0 }, game.brief(play)),
      banners,
    ),
    el(
      "div",
      { key: "floor", class: "floor stack" },
      episode.result &&
        el(
          "section",
          { key: "result", class: "card stack result", "aria-label": "Result" },
          el("h2", null, earned(episode, game, unit)),
          game.result(episode),
          after,
        ),
      game.board(play),
      seat.previous && !episode.result && pastResult(seat.previous, game, unit),
    ),
  );
}
