// The price path of a game without prices: what each offer would have earned each seat.

import { h } from "../../shared/dom.js";
import { sideOf } from "../scene.js";
import { chart, moments } from "./chart.js";
import { whichTable } from "./grid.js";

export const worth = {
  title: "What the offers are worth",
  draw(scene) {
    const { episode, table } = scene;
    const offers = episode.events.filter((event) => event.worth?.length && event.data.table === table?.table);
    if (!offers.length) return null;
    const moment = moments(offers);
    const pointsOf = (seat) =>
      offers.flatMap((event) =>
        event.worth.filter(([whose]) => whose === seat).map(([, y]) => ({ event, x: moment(event), y })),
      );
    const paths = table.seats
      .map((seat) => ({ name: seat, side: sideOf(table, seat), points: pointsOf(seat) }))
      .filter((path) => path.points.length);
    const format = (value) => (value / 10 ** episode.game.decimals).toLocaleString("en-US");
    const finest = offers.every(({ worth }) => worth.every(([, y]) => Number.isInteger(y))) ? 1 : 0.001;
    const name = `What each offer would earn, in ${episode.game.unit}.`;
    return [
      whichTable(scene),
      h("p", { class: "quiet" }, name),
      chart({ name, paths, format, scene, finest }),
    ];
  },
};
