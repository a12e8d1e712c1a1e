// The bargain game: the offers' dance between the sides' payoffs, each side's concessions, and its points.

import {
  chart,
  go,
  grid,
  h,
  loadStyles,
  moments,
  rowHead,
  sideOf,
  span,
  svg,
  ticks,
  whichTable,
} from "/static/for-games/panels.js";

await loadStyles(new URL("panels.css", import.meta.url));

const [WIDTH, HEIGHT, TOP, BOTTOM, RIGHT] = [400, 320, 24, 38, 16];
const FINEST = 1e-6;
const LONGEST_NAME = 28;

const number = (value) =>
  (value + 0).toLocaleString(
    "en-US",
    Math.abs(value) >= 10 ? { maximumFractionDigits: 2 } : { maximumSignificantDigits: 4 },
  );
const short = (name) => (name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name);
const quiet = (words) => h("p", { class: "quiet words" }, words);
const worthTo = (offer, seat) => offer.worth.find(([whose]) => whose === seat)[1];

/** The table's offers and its deal, and those of its seats whose briefs are in view. */
function talk(scene) {
  const { episode, table } = scene;
  const here = episode.events.filter(({ data }) => data.table === table?.table);
  const offers = here.filter((event) => event.worth?.length);
  const closing = here.find(({ data }) => data.type === "accept" && !data.waiting);
  const closed = closing?.id <= scene.until;
  const deal = closed ? offers.find(({ data }) => data.offer === closing.data.offer) : undefined;
  const sides = (table?.seats ?? []).map(scene.seat).filter((one) => one.facts);
  return { offers, deal, sides, solved: episode.panel_facts[table?.table] };
}

function plane(scene, { offers, deal, sides, solved }) {
  const at = (offer) => sides.map(({ seat }) => worthTo(offer, seat));
  const noDeal = sides.map(({ facts }) => facts.no_deal);
  const frontier = solved?.frontier ?? [];
  const all = [noDeal, ...frontier, ...offers.map(at)];
  const [[x0, x1], [y0, y1]] = [0, 1].map((axis) =>
    span(
      all.map((point) => point[axis]),
      0.06,
    ),
  );
  const marks = ticks(y0, y1, 5, FINEST);
  const left = 10 + 8 * Math.max(...marks.map((value) => number(value).length));
  const x = (value) => left + ((value - x0) / (x1 - x0)) * (WIDTH - left - RIGHT);
  const y = (value) => HEIGHT - BOTTOM - ((value - y0) / (y1 - y0)) * (HEIGHT - BOTTOM - TOP);
  const joined = (points) => points.map(([a, b]) => `${x(a)},${y(b)}`).join(" ");
  const tip = (name, point) => svg("title", null, `${name}: ${point.map(number).join(" and ")}`);
  const sign = (kind, glyph, name, point) =>
    svg("text", { class: `sign ${kind}`, x: x(point[0]), y: y(point[1]) }, glyph, tip(name, point));
  const dot = (offer) =>
    svg(
      "circle",
      {
        cx: x(at(offer)[0]),
        cy: y(at(offer)[1]),
        r: offer === deal || offer === scene.current ? 6 : 3,
        class: offer === deal ? "struck" : null,
        onclick: () => go({ move: offer.id }),
      },
      tip(`Turn ${offer.data.turn}`, at(offer)),
    );
  const path = ({ seat }) => {
    const own = offers.filter(({ id, data }) => data.seat === seat && id <= scene.until);
    const line = svg("polyline", { points: joined(own.map(at)) });
    return svg("g", { class: `offers ${sideOf(scene.table, seat)}` }, line, own.map(dot));
  };
  const [across, up] = sides.map(({ facts }) => short(facts.side));
  const name = `What each offer is worth to ${across} and to ${up}`;
  return svg(
    "svg",
    { class: "chart dance", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": name },
    marks.map((value) => [
      svg("path", { class: "rule", d: `M${left} ${y(value)}H${WIDTH}` }),
      svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, number(value)),
    ]),
    ticks(x0, x1, 5, FINEST).map((value) =>
      svg("text", { x: x(value), y: HEIGHT - 22, "text-anchor": "middle" }, number(value)),
    ),
    svg("text", { x: 0, y: 12 }, `↑ ${up}`),
    svg("text", { x: WIDTH, y: HEIGHT - 4, "text-anchor": "end" }, `${across} →`),
    svg("polyline", { class: "frontier", points: joined(frontier) }),
    frontier.map(([a, b]) => svg("circle", { class: "frontier", cx: x(a), cy: y(b), r: 1.6 })),
    sign("no-deal", "✕", "No deal", noDeal),
    solved?.nash && sign("nash", "☆", "Nash point", solved.nash),
    sides.map(path),
  );
}

const dance = {
  title: "The offers and the frontier",
  draw(scene) {
    const found = talk(scene);
    const { sides, solved } = found;
    if (sides.length !== 2 || scene.table.seats.length !== 2) return null;
    const key = ({ seat }) => h("li", { class: `${sideOf(scene.table, seat)} words` }, `offers of ${seat}`);
    return [
      whichTable(scene),
      quiet(`In ${sides[0].facts.unit}, before any cost of delay. A ring marks the deal.`),
      plane(scene, found),
      h(
        "ul",
        { class: "legend" },
        sides.map(key),
        solved && h("li", { class: "hub" }, "frontier"),
        solved?.nash && h("li", { class: "signed" }, "☆ Nash point"),
        h("li", { class: "signed" }, "✕ no deal"),
      ),
      !solved && quiet("This market is too large for every table's frontier to be worked out."),
      solved?.exact === false && quiet("The frontier is not exact: it is the best that a search found."),
    ];
  },
};

const concessions = {
  title: "Concessions",
  draw(scene) {
    const { offers, deal, sides } = talk(scene);
    if (!offers.length) return null;
    const moment = moments(offers);
    // Seen from one seat, the others' offers are known only by what they are worth to it.
    const judge = sides.length === 1 ? sides[0].seat : undefined;
    const paths = scene.table.seats.map((seat) => ({
      name: seat,
      side: sideOf(scene.table, seat),
      points: offers
        .filter(({ data }) => data.seat === seat)
        .map((event) => ({
          event,
          x: moment(event),
          y: worthTo(event, judge ?? seat),
          deal: event === deal,
        })),
    }));
    const levels = sides.map(({ seat, facts }) => ({
      name: "no deal",
      side: sideOf(scene.table, seat),
      y: facts.no_deal,
    }));
    const name = `What each offer is worth to ${judge ?? "its maker"}, in ${sides[0].facts.unit}.`;
    const drawn = chart({ name, paths, levels, format: number, scene, finest: FINEST });
    return [whichTable(scene), quiet(name), drawn];
  },
};

/** A numeric issue's points are given at some values, and joined by straight lines. */
function pointsOf(points, value) {
  if (!Array.isArray(points)) return points[value];
  const after = points.findIndex(([at]) => at >= value);
  const [[left, low], [right, high]] = [points[Math.max(after - 1, 0)], points[after]];
  return right === left ? high : low + ((high - low) * (value - left)) / (right - left);
}

const points = {
  title: "Each side's points",
  draw(scene) {
    const { offers, deal, sides, solved } = talk(scene);
    const offer = deal ?? offers.findLast(({ id }) => id <= scene.until);
    if (!offer) return null;
    const { terms, seat, turn } = offer.data;
    const row = (name, value, figures) =>
      h(
        "tr",
        null,
        rowHead(name),
        h("td", { class: "words" }, value),
        figures.map((one) => h("td", null, one)),
      );
    const issue = (name) => {
      const figures = sides.map(({ facts }) => {
        const own = facts.points[name];
        const best = Math.max(...(Array.isArray(own) ? own.map((pair) => pair[1]) : Object.values(own)));
        return [number(pointsOf(own, terms[name])), h("small", { class: "quiet" }, ` of ${number(best)}`)];
      });
      return row(name, String(terms[name]), figures);
    };
    const names = Object.keys(sides[0].facts.issues);
    const totals = sides.map((one) => worthTo(offer, one.seat));
    const bonuses = sides.map(({ facts }, index) => {
      const sum = names.reduce((so, name) => so + pointsOf(facts.points[name], terms[name]), 0);
      return number(Math.round((totals[index] - sum) * 1e9) / 1e9);
    });
    const floors = sides.map(({ facts }) => number(facts.no_deal));
    const sums = totals.map((total) => h("b", null, number(total)));
    const rows = [
      names.map(issue),
      sides.some(({ facts }) => facts.bonuses.length) && row("Bonuses", "", bonuses),
      row("Total", "", sums),
      row("No deal", "", floors),
      solved?.nash && row(solved.exact ? "Nash point" : "Nash point, not exact", "", solved.nash.map(number)),
    ];
    return [
      whichTable(scene),
      quiet(`${deal ? "The deal" : "The last offer"}, made by ${seat} on turn ${turn}.`),
      grid(
        "Points by issue",
        ["Issue", "Terms", ...sides.map(({ facts }) => short(facts.side))],
        rows,
        "points",
      ),
    ];
  },
};

export default [dance, concessions, points];
