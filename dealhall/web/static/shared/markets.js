// How far a market has come, in the words that the host's page and the projector share.

export const PHASES = {
  waiting: "Waiting for a program",
  reading: "Reading",
  turn: "Taking turns",
  floor: "Floor open",
  break: "Results",
  finished: "Finished",
};

export function progress({ round, rounds, episode, episodes }) {
  return `Round ${round} of ${rounds}${episodes > 1 ? `, episode ${episode} of ${episodes}` : ""}`;
}

export const isLive = (market) => market.state !== "finished";
