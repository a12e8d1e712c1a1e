// The screen of play, whatever the game: the clock and the brief, the result, and the game's own board.
import { count } from "../shared/format.js";
import { button } from "./controls.js";
import { headline, pending, whyUnpaid } from "./earnings.js";
import { announce, announceChange } from "./news.js";
import { el } from "./redraw.js";
import { markRulesRead, ownRules } from "./rules.js";
import { followScene } from "./scene.js";
import { nameOf, sentence, setback } from "./transcript.js";

const heard = new WeakMap();

/** Screen readers hear each event once, however often the block is sent again. */
function tellNews(play, credit, unit) {
  const { seat, episode, game } = play;
  const last = heard.get(seat);
  const known = last?.number === episode.number;
  if (!known) {
    announce(`A new ${game.episode} has begun. You are ${nameOf(episode.seat, episode, game)}.`);
    scrollTo(0, 0);
  }
  for (const event of known ? episode.events.slice(last.events) : []) {
    const line = event.seat !== episode.seat && sentence(event, episode, game);
    if (line) announce(`${line} ${event.text ?? ""}`);
    if (event.type === "result") scrollTo(0, 0);
  }
  if (episode.result && credit) {
    const over = `The ${game.episode} is over. ${headline(episode, credit, game, unit)}.`;
    announceChange(
      "result",
      [over, whyUnpaid(episode, credit, game, unit) || pending(episode, credit, game) || ""].join(" ").trim(),
    );
  } else if (!known) announceChange("result", null);
  heard.set(seat, {
    number: episode.number,
    reading: episode.reading,
    events: Math.max(episode.events.length, known ? last.events : 0),
  });
  for (const table of episode.tables) announceChange(table.id, setback(table, play));
  if (known && last.reading && !episode.reading) {
    announce("Play has begun.");
    scrollTo(0, 0);
  }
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
  if (episode.reading) return episode.unread ? ["Read first", "due"] : ["Ready", "good"];
  const where = episode.tables.length > 1 && el("span", { class: "roomy" }, ` at ${count(waiting, "table")}`);
  if (waiting) return [["Your move", where], "due"];
  return [seat.inBlock ? ["Waiting", el("span", { class: "roomy" }, " for others")] : "Not in play", ""];
}

/** How the seat fared. What would read as the person's earnings is shown only if it is. */
function outcome(episode, credit, game, unit) {
  const why = whyUnpaid(episode, credit, game, unit);
  if (why) return el("p", { class: "banner warn" }, why);
  const proviso = pending(episode, credit, game);
  return credit && [proviso && el("p", { class: "banner warn" }, proviso), game.result(episode)];
}

/** In place of the board, until the market's people have read their briefs. */
function reading(play, practice) {
  const { seat, episode, game } = play;
  const sayReady = () => {
    markRulesRead(play);
    seat.sayReady();
  };
  const ready = button("I have read it, and am ready", sayReady, {
    class: "primary",
    off: seat.wire.state !== "open",
  });
  return el(
    "section",
    { key: "reading", class: "card stack reading", tabindex: -1, "aria-label": "Your role" },
    el(
      "p",
      { class: "banner tint" },
      practice && "This is made up for practice. The real one will differ. ",
      "Read this first. Play starts when everybody is ready, and you can read it again at any time.",
    ),
    ownRules(play, practice),
    game.sheet ? game.sheet(episode) : game.brief(play),
    episode.unread
      ? ready
      : el(
          "p",
          { key: "ready", class: "banner good", role: "status" },
          "You are ready. Waiting for the others to finish reading.",
        ),
  );
}

/** An earlier episode's result, folded away. */
export function pastResult(episode, credit, game, unit) {
  return el(
    "details",
    { key: `past ${episode.number}`, class: "card past" },
    el("summary", null, `Last ${game.episode}: ${headline(episode, credit, game, unit).toLowerCase()}`),
    el("div", { class: "stack" }, outcome(episode, credit, game, unit)),
  );
}

/** `where` names the episode, as in "Round 2 of 4", and `after` follows its result. */
export function board(play, { where, unit, creditFor, banners, after, practice }) {
  const { seat, episode, game } = play;
  const [state, tone] = status(play);
  const credit = creditFor(episode);
  tellNews(play, credit, unit);
  queueMicrotask(() => followScene(episode.tables.some((table) => table.made.length > 0)));
  return el(
    "main",
    { key: `board ${episode.number}`, class: "board" },
    el(
      "div",
      { key: "top", class: "top" },
      el(
        "div",
        { class: "status" },
        el("h1", { tabindex: -1 }, `You are ${nameOf(episode.seat, episode, game)}`),
        el(
          "span",
          { class: "quiet where" },
          [where, !episode.result && !episode.reading && game.moment(episode)].filter(Boolean).join(" · "),
        ),
        el("span", { class: `badge ${tone}` }, state),
        el("div", { id: "clock", role: "timer", "aria-label": "Time left" }, seat.clock.view()),
      ),
      !episode.reading &&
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
          el("h2", null, headline(episode, credit, game, unit)),
          outcome(episode, credit, game, unit),
          after,
        ),
      seat.previous && !episode.result && pastResult(seat.previous, creditFor(seat.previous), game, unit),
      !episode.reading && !episode.result && ownRules(play, practice),
      episode.reading ? reading(play, practice) : game.board(play),
    ),
  );
}
