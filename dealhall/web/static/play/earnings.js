// What a person is told of an episode's payoff, and of why it may not be in their total.
import { count, payoff } from "../shared/format.js";

const UNPAID = {
  stand_in: (word) => `A stand-in played this ${word}, and you made no move in it.`,
  no_move: (word) => `You made no move in this ${word}.`,
};

/** Whose an episode is, as the server has it. Until it has said, no amount is shown. */
export function creditFor(episode, { me, practice }) {
  return practice ? "own" : me.credits[episode.number];
}

/** The game's unit, or else that of the case which this person plays. */
export function unitOf({ room, earned }) {
  return room.unit ?? (earned.unit && { name: earned.unit });
}

export function headline(episode, credit, game, unit) {
  const amount = episode.result.payoff;
  if (!credit) return "Adding up…";
  if (credit in UNPAID && amount !== null) return "Not counted for you";
  if (game.headline) return game.headline(episode);
  if (amount === null) return `The ${game.episode} does not count`;
  return amount < 0 ? `You lost ${payoff(-amount, unit)}` : `You earned ${payoff(amount, unit)}`;
}

export function whyUnpaid({ result }, credit, game, unit) {
  if (!(credit in UNPAID) || result.payoff === null) return null;
  const why = UNPAID[credit](game.episode);
  return result.payoff ? `${why} Its ${payoff(result.payoff, unit)} will not be in your total.` : why;
}

/** An episode that ended before their turn joins their total with their first move. */
export function pending({ result }, credit, game) {
  return (
    credit === "no_turn" &&
    result.payoff !== null &&
    `This ${game.episode} ended before you could move. It joins your total only if you move in a later one.`
  );
}

/** A page is told nothing while a stand-in has its seat, so it may never have shown these episodes. */
export function leftOut({ credits }, game) {
  const unpaid = Object.values(credits).filter((credit) => credit in UNPAID || credit === "no_turn").length;
  const verb = unpaid === 1 ? "is" : "are";
  return unpaid > 0 && `${count(unpaid, game.episode)} in which you made no move ${verb} not in your total.`;
}
