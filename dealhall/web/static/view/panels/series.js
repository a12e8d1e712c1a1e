// Agents' private records of one kind over the episode's block, for a panel to chart.

import { slide } from "../place.js";
import { ask } from "../server.js";

const asked = new Map(); // By kind: the episode that it was asked for, and the answer.

/** Gives [{ episode, seat, data }]. It is empty until they arrive, and the panels are then drawn again. */
export function recordsOverBlock({ episode }, kind) {
  if (asked.get(kind)?.episode !== episode) {
    const own = { episode, records: [] };
    asked.set(kind, own);
    ask("series", { episode: episode.episode, seat: episode.seat, kind }).then(
      (records) => {
        own.records = records;
        if (records.length) slide({});
      },
      () => asked.get(kind) === own && asked.delete(kind),
    );
  }
  return asked.get(kind).records;
}
