// Draws paths over the turns of an episode, as far as the present move.

import { h, svg } from "../../shared/dom.js";
import { go } from "../place.js";

const [WIDTH, HEIGHT, TOP, BOTTOM, RIGHT] = [400, 200, 10, 34, 12];

/** Round values along an axis, no closer than `finest`. */
export function ticks(low, high, most, finest = 1) {
  const rough = Math.max(finest, (high - low) / most);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((n) => n * power).find((n) => n >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

export function span(values, margin) {
  const [low, high] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  const room = high > low ? (high - low) * margin : Math.max(1, Math.abs(low) * 0.02 * Math.sign(margin));
  return [low - room, high + room];
}

/** Where each event falls along the turns. Those that one seat makes at a table in one turn are spread out. */
export function moments(events) {
  const turns = new Map();
  for (const event of events) turns.set(event.data.turn, [...(turns.get(event.data.turn) ?? []), event]);
  const crowded = [...turns.values()].some(
    (all) => new Set(all.map(({ data }) => data.table)).size < all.length,
  );
  return (event) => {
    const all = turns.get(event.data.turn);
    return (event.data.turn ?? 0) + (crowded ? all.indexOf(event) / all.length : 0);
  };
}

/**
 * A path is { side, name, faint, points: [{ x, y, event, deal }] }, and a level is { side, name, y }.
 * A point that is no move of this episode has, in place of `event`, the place that it leads `to`.
 * The upright axis covers the points, or else `range`, and the other counts what is `along` it.
 * Marks of the upright axis are no closer than `finest`.
 * The axes are those of the whole episode, so they hold still while it is stepped through.
 */
export function chart({ name, paths, levels = [], format, scene, finest = 1, range, along = "turn" }) {
  const points = paths.flatMap((path) => path.points);
  const [x0, x1] = span(
    points.map((point) => point.x),
    0,
  );
  const [y0, y1] = span(range ?? [...points, ...levels].map((point) => point.y), 0.08);
  const marks = ticks(y0, y1, 5, finest);
  const left = 10 + 8 * Math.max(...marks.map((value) => format(value).length));
  const x = (value) => left + 6 + ((value - x0) / (x1 - x0)) * (WIDTH - left - 6 - RIGHT);
  const y = (value) => HEIGHT - BOTTOM - ((value - y0) / (y1 - y0)) * (HEIGHT - BOTTOM - TOP);
  const across = (value, kind) => svg("path", { class: kind, d: `M${left} ${y(value)}H${WIDTH}` });
  const dot = (path, { event, to, deal, ...at }) =>
    svg(
      "circle",
      {
        cx: x(at.x),
        cy: y(at.y),
        r: (event && event === scene.current) || deal ? 5.5 : 3.5,
        class: deal ? "struck" : null,
        onclick: () => go(to ?? { move: event.id }),
      },
      svg("title", null, `${path.name}: ${format(at.y)}`),
    );
  const line = (path) => {
    const shown = path.points.filter((point) => point.to || point.event.id <= scene.until);
    return svg(
      "g",
      { class: `${path.side} ${path.faint ? "faint" : "path"}` },
      svg("polyline", { points: shown.map((point) => `${x(point.x)},${y(point.y)}`).join(" ") }),
      shown.map((point) => (!path.faint || shown.length === 1) && dot(path, point)),
    );
  };
  const key = (one, kind, words) => h("li", { class: `${one.side} ${kind} words` }, words);
  return [
    svg(
      "svg",
      { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": name },
      marks.map((value) => [
        across(value, "rule"),
        svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, format(value)),
      ]),
      ticks(x0, x1, 10).map((turn) =>
        svg("text", { x: x(turn), y: HEIGHT - 18, "text-anchor": "middle" }, turn),
      ),
      svg("text", { x: (left + WIDTH) / 2, y: HEIGHT - 3, "text-anchor": "middle" }, along),
      levels.map((level) => across(level.y, `level ${level.side}`)),
      paths.filter((path) => path.faint).map(line),
      paths.filter((path) => !path.faint).map(line),
    ),
    h(
      "ul",
      { class: "legend" },
      paths.map((path) => !path.faint && key(path, "", path.name)),
      levels.map((level) => key(level, "dashed", `${level.name} ${format(level.y)}`)),
    ),
  ];
}
