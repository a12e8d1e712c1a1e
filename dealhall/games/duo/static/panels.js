// The duo battle: the field at the present step, and each Pokémon's health over the battle.

import { chart, grid, h, rowHead } from "/static/for-games/panels.js";

/** Each table is told the same field, so one of each pair of events is enough. */
function fields(events) {
  const told = events.filter(({ data }) => data.type === "field");
  return told.filter(({ data }) => data.table === told[0].data.table);
}

const field = {
  title: "Field",
  draw({ past }) {
    const now = fields(past).at(-1)?.data.field;
    if (!now) return h("p", { class: "quiet" }, "No Pokémon is out yet.");
    const state = ({ status, tera, boosts }) => [
      status,
      tera && "tera",
      ...Object.entries(boosts).map(([stat, n]) => n && `${stat} ${n > 0 ? "+" : ""}${n}`),
    ];
    const row = ([seat, { active, left }]) =>
      h(
        "tr",
        null,
        rowHead(seat),
        h(
          "td",
          null,
          active?.name ?? "None",
          active &&
            h(
              "div",
              { class: "quiet" },
              [active.types.join("/"), ...state(active)].filter(Boolean).join(", "),
            ),
        ),
        h("td", null, active && `${active.hp}%`),
        h("td", null, left),
      );
    return [
      h("p", { class: "quiet" }, [`Battle turn ${now.turn}`, ...now.effects].join(" · ")),
      grid("The field", ["Seat", "Pokémon", "Health", "Left"], Object.entries(now.sides).map(row)),
    ];
  },
};

/** A path for each Pokémon that a seat has sent out, by the battle turns played. */
function paths(events, seat) {
  const points = new Map();
  const add = (name, point) => points.set(name, [...(points.get(name) ?? []), point]);
  events.forEach((event, index) => {
    const before = events[index - 1]?.data.field;
    const { active, left } = event.data.field.sides[seat];
    const was = before?.sides[seat];
    const x = before?.turn ?? 0;
    if (was && left < was.left) {
      // One that is switched in and faints in the same turn is named only in the lines.
      const fallen = event.data.lines.findLast((line) => line.endsWith(` (${seat}) faints.`));
      const name = fallen?.slice(0, fallen.lastIndexOf(" (")) ?? was.active?.name;
      if (name) add(name, { x, y: 0, event });
    }
    if (active) add(active.name, { x, y: active.hp, event });
  });
  return [...points].map(([name, own], index) => ({ name, side: `side-${index % 6}`, points: own }));
}

const health = {
  title: "Health",
  draw(scene) {
    const events = fields(scene.episode.events);
    if (!events.length) return null;
    const seats = Object.keys(events[0].data.field.sides);
    const last = events.at(-2)?.data.field.turn ?? 1;
    // Nothing of it is drawn. It gives every seat's chart the same axes.
    const corners = [0, 1].map((end) => ({ x: end * last, y: end * 100, event: { id: Number.NaN } }));
    const frame = { faint: true, side: "", points: corners };
    return seats.map((seat) => {
      const out = paths(events, seat).filter(({ points }) => points[0].event.id <= scene.until);
      const name = `Health of the Pokémon of ${seat}, by battle turn`;
      return [h("h3", null, seat), chart({ name, paths: [frame, ...out], format: (y) => `${y}%`, scene })];
    });
  },
};

export default [field, health];
