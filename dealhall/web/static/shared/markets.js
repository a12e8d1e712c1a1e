// How far a market has come, in the words that players, the host and the projector share.
// A round is one episode, counted through all that the market plays. A part is a block of them.

export const PHASES = {
  waiting: "Waiting for a program",
  paused: "Starts after the pause",
  reading: "Reading",
  turn: "Taking turns",
  floor: "Floor open",
  break: "Results",
  finished: "Finished",
};

export const LAST_ROUND = "The host has ended the event, so this round is the last.";

/** Empty for a market that plays just once. */
export function progress({ round, rounds, part, parts, last }) {
  if (last) return `Round ${round}, the last`;
  if (rounds === 1) return "";
  return `Round ${round} of ${rounds}${parts > 1 && parts < rounds ? ` · part ${part} of ${parts}` : ""}`;
}

/** Why a person's clock stands still. */
export function stoppedBecause({ paused, market }) {
  return market?.held && !paused
    ? "Somebody in your market has lost their connection. The clock is stopped until they are back, or the host goes on without them."
    : "The host has paused the event. The clock is stopped.";
}

export const isLive = (market) => market.state !== "finished";
export const hasBegun = (market) => !["waiting", "paused"].includes(market.state);
