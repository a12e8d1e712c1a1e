// What has been said and done at a table, and the field in which to add to it.
import { clipped, count } from "../shared/format.js";
import { field, named } from "./controls.js";
import { el } from "./redraw.js";

const MOST_LINES = 200;
const LONG = 600;
const CAUSES = {
  missed: "Time ran out",
  absent: "You were away",
  refused: "Your move was refused too often",
};

export function nameOf(seat, episode, game) {
  return game?.nameOf?.(seat, episode) ?? named(seat);
}

export function who(seat, episode, game) {
  return seat === episode.seat ? "You" : nameOf(seat, episode, game);
}

export const byStandIn = (event) => Boolean(event?.stand_in);

/** Who made a move. */
export function mover(event, episode, game) {
  return byStandIn(event) ? "Your stand-in" : who(event.seat, episode, game);
}

/** For somebody who has their seat back: what was done in it meanwhile, until they next move themselves. */
export function standInNews(episode, game) {
  const made = episode?.tables.flatMap((table) => table.made) ?? [];
  if (!byStandIn(episode?.events.findLast((event) => made.includes(event)))) return null;
  const moves = count(made.filter(byStandIn).length, "move");
  return `A stand-in made ${moves} for you in this ${game.episode}. Its moves count, and it sent no words.`;
}

/** An event as a sentence, without its `text`, or null if it is not worth a line. */
export function sentence(event, episode, game) {
  if (event.type === "refused" && byStandIn(event)) return null;
  if (event.type === "refused") return `Your move did not count. ${game.refusal?.(event) ?? event.message}`;
  if (event.type === "defaulted")
    return `${CAUSES[event.cause] ?? "No move came"}, so the hub moved for you.`;
  if (event.type === "say" && event.text) return `${mover(event, episode, game)}:`;
  const line = game.line(event, episode);
  // A game of somebody else's may not know of stand-ins.
  return byStandIn(event) && typeof line === "string" ? line.replace(/^You /, "Your stand-in ") : line;
}

function words(text) {
  const quote = (part) => el("span", { class: "said words", dir: "auto" }, part);
  if ([...text].length <= LONG) return quote(text);
  return el("details", null, el("summary", null, quote(clipped(text, 100))), quote(text));
}

/** It is laid out from the bottom, so the latest line stays in view unless the person scrolls back. */
export function transcript(table, { episode, game }, label) {
  const lines = table.events.map((event, key) => ({ event, key, line: sentence(event, episode, game) }));
  const shown = lines.filter(({ line }) => line).slice(-MOST_LINES);
  const item = ({ event, key, line }) =>
    el(
      "li",
      { key, class: event.seat === episode.seat ? "own" : null },
      line,
      " ",
      event.text ? words(event.text) : null,
    );
  return el(
    "div",
    { key: "transcript", class: "transcript", tabindex: 0, role: "group", "aria-label": label },
    shown.length ? el("ol", null, shown.map(item)) : el("p", { key: "empty" }, "Nothing yet."),
  );
}

export function chatField(draft, { muted }, label, placeholder) {
  const props = { class: "grow", maxlength: 2000, dir: "auto", "aria-label": label, readonly: muted };
  return field(draft, "text", { ...props, placeholder: muted ? "The host has muted you" : placeholder });
}

/** Why the person's last move at a table did not count, if it did not. */
export function setback(table, { seat, episode, game }) {
  if (seat.sent(table)) return null;
  if (seat.lost(table)) return "Your last move did not reach the hub in time, so it did not count.";
  return table.setback && sentence(table.setback, episode, game);
}
