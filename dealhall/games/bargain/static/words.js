// The bargain game in words: names, amounts, the rules and each move.
import { el, listed, mover, plainNumber, points, rulesInForce, strong } from "/static/for-games/page.js";
import { delayCosts, isClosing, roundsGone, worth } from "./points.js";

const MOST_IN_A_LINE = 8;

/** So that a case's own text cannot turn the sentence around it right to left. */
const isolated = (text) => `\u2068${text}\u2069`;

export const own = (text, props) => el("span", { class: "words", dir: "auto", ...props }, text);
export const amount = (number, { unit }) => `${plainNumber(number)} ${unit}`;
export const signed = (number) => `${number > 0 ? "+" : ""}${plainNumber(number)}`;

/** A year is not written with a comma. */
export function showValue(value) {
  if (typeof value === "string") return value;
  return value.toLocaleString("en-US", { maximumFractionDigits: 6, useGrouping: "min2" });
}

export function nameOf(seat, { tables, rules }) {
  const side = tables.find((table) => table.seats.includes(seat)).facts.sides[seat];
  return rules.market ? `${side} ${seat.split("-").at(-1)}` : side;
}

export const namesOf = (seats, episode) =>
  listed(seats.map((seat) => (seat === episode.seat ? "you" : isolated(nameOf(seat, episode)))));

const ENDINGS = {
  false: "You have one table. If anybody there walks away, or time runs out, there is no deal.",
  true: "This is a market, where you have a table with everybody on the other side. You may agree at several, and so may the others. At the end you keep one deal at most: the best for you that its other side does not drop for a better one. Walking away closes only that table.",
};
const PACINGS = {
  open: "Write and make offers at any time, until the bell.",
  turns:
    "You take turns, and a message goes with your move. After the last offers, you can only accept or reject. If your time runs out, that counts as rejecting their offer.",
};

export function rules(room, episode) {
  const { pacing, market, turns } = rulesInForce(room, episode);
  return [
    el(
      "p",
      null,
      "You play one side in a negotiation. You get a private role sheet, with the story and what each outcome is worth to you.",
    ),
    points(
      [
        strong("Aim for as much as you can get."),
        " The others have sheets of their own, which you never see. Do not show yours.",
      ],
      [
        strong("An offer"),
        " has a choice on every issue. It becomes the deal when everybody at the table has accepted it. Words alone never make a deal.",
      ],
      [
        strong("No deal has a value too."),
        " You get it if you end without a deal. A deal that is worth less than that still binds you.",
      ],
      ENDINGS[market],
      PACINGS[pacing],
      pacing === "turns" && turns && `Each side may make ${turns === 1 ? "one offer" : `${turns} offers`}.`,
      episode &&
        delayCosts(episode.facts) && [
          strong("Delay costs you,"),
          " with a deal or without. Your role sheet says how much.",
        ],
    ),
  ];
}

export function moment(episode) {
  if (episode.open) return "Move at any time";
  return isClosing(episode)
    ? "Last answers"
    : `Exchange ${roundsGone(episode) + 1} of ${episode.rules.turns}`;
}

function showTerms(terms) {
  const all = Object.entries(terms);
  const shown = all
    .slice(0, MOST_IN_A_LINE)
    .map(([name, value]) => `${isolated(name)}: ${isolated(showValue(value))}`);
  return [...shown, ...(all.length > shown.length ? [`and ${all.length - shown.length} more`] : [])].join(
    "; ",
  );
}

export function line(event, episode) {
  const { type, seat, terms, waiting } = event;
  if (type === "bell") return "The bell has rung.";
  if (type === "match") return episode.rules.market ? "This is the deal that you keep." : null;
  if (!seat || !event.table) return null;
  const maker = seat === episode.seat ? mover(event, episode) : isolated(nameOf(seat, episode));
  if (type === "offer") {
    const value = amount(worth(episode, terms, event.turn), episode.facts);
    return `${maker} offered ${showTerms(terms)} (${value} to you).`;
  }
  if (type === "accept")
    return `${maker} accepted.${waiting ? ` That left ${namesOf(waiting, episode)} to accept.` : ""}`;
  return {
    reject: `${maker} rejected the offer.`,
    leave: `${maker} walked away.`,
    say: `${maker} made no move.`,
  }[type];
}
