// An episode at one moment: what the transcript, the stepper and every panel are drawn from.

import { place } from "./place.js";

/** A seat's result is for all its tables, so at one of them it says which deals it came from. */
const toldAt = (table) => (event) => {
  const words = event.data.type === "result" && table.ending?.seats[event.subject];
  return words ? { ...event, words } : event;
};

export function sceneOf(episode, examination) {
  const chosen = episode.tables.find((one) => String(one.table) === place.table);
  const atTable = ({ data }) =>
    data.table == null ? !data.seat || chosen.seats.includes(data.seat) : data.table === chosen.table;
  const move = Number(place.move) || 0;
  const elsewhere = chosen && episode.events.some((event) => event.id === move && !atTable(event));
  const only = elsewhere ? undefined : chosen;
  const steps = only ? episode.events.filter(atTable).map(toldAt(only)) : episode.events;
  const index = steps.findLastIndex((event) => event.id <= move);
  const current = steps[index];
  const until = current?.id ?? Number.POSITIVE_INFINITY;
  const past = episode.events.filter((event) => event.id <= until);
  const latest = current
    ? past.findLast(({ data }) => data.table != null)
    : past.find(({ data }) => data.type === "match");
  return {
    episode,
    /** Findings and the ledger, or why there are none. Undefined while they are worked out. */
    examination,
    /** The one table that the transcript is cut down to, if any. */
    only,
    /** The table that panels speak of. */
    table: only ?? episode.tables.find((one) => one.table === latest?.data.table) ?? episode.tables[0],
    steps,
    index,
    /** Undefined when the whole episode is on show. */
    current,
    until,
    past,
    over: episode.finished && (!current || index === steps.length - 1),
    /** The place of the chosen finding among them, or -1. */
    finding: Number(place.evidence) - 1,
    evidence: examination?.findings?.[Number(place.evidence) - 1]?.evidence ?? [],
    seat: (name) => episode.seats.find((one) => one.seat === name) ?? { seat: name },
  };
}

/** A seat's colour, as a class: its place at its table. */
export function sideOf(table, seat) {
  return `side-${Math.max(0, table?.seats.indexOf(seat) ?? 0) % 6}`;
}
