// The freight market's own panels: price paths, and every table at a glance.

import {
  chart,
  dollars,
  go,
  grid,
  h,
  loadStyles,
  moments,
  rowHead,
  short,
  sideOf,
  whichTable,
} from "/static/for-games/panels.js";

await loadStyles(new URL("panels.css", import.meta.url));

const STATES = { matched: "deal", agreed: "deal released", open: "open", closed: "no deal" };
const BEFORE_CLEARING = { agreed: "agreed so far" };
const money = (cents) => dollars(cents).replace(/\.00$/, "");

/** Each side's limit, as far as the briefs in view tell it. */
function limits({ table, seat }) {
  const load = seat(table.seats[0]).facts;
  const lane = table.known.find((known) => known.seat === table.seats[1])?.facts;
  return [
    load && { side: "side-0", name: "Load's worth", y: load.sale_price - load.goods_cost },
    lane && { side: "side-1", name: "Lane's price", y: lane.lane_price },
  ].filter(Boolean);
}

const prices = {
  title: "Price paths",
  draw(scene) {
    const { episode, table } = scene;
    const forLoad = episode.tables.filter((one) => one.seats[0] === table.seats[0]);
    const priced = episode.events.filter(
      ({ data, terms }) => terms && forLoad.some((one) => one.table === data.table),
    );
    if (!priced.length) return [whichTable(scene), h("p", { class: "quiet" }, "No price was named.")];
    const moment = moments(priced);
    const point = (event) => ({
      event,
      x: moment(event),
      y: event.terms.data.price,
      deal: event.data.type === "accept",
    });
    const paths = forLoad.flatMap((one) =>
      one.seats.map((seat) => ({
        name: seat,
        side: sideOf(one, seat),
        faint: one !== table,
        points: priced.filter(({ data }) => data.table === one.table && data.seat === seat).map(point),
      })),
    );
    // A limit far from the prices would flatten them, so it is only named.
    const all = priced.map((event) => event.terms.data.price);
    const [low, high] = [Math.min(...all), Math.max(...all)];
    const near = ({ y }) => low === high || (y > 2 * low - high && y < 2 * high - low);
    const [levels, far] = [limits(scene).filter(near), limits(scene).filter((level) => !near(level))];
    const remarks = [
      ...far.map(({ name, y }) => `${name} is ${money(y)}, off the chart.`),
      forLoad.length > 1 && "Faint paths are the same load's other tables.",
      "A ring is an acceptance.",
    ];
    return [
      whichTable(scene),
      chart({ name: `Bids and asks at table ${table.table}`, paths, levels, format: money, scene }),
      h("p", { class: "quiet" }, remarks.filter(Boolean).join(" ")),
    ];
  },
};

function standings({ past, over }) {
  const tables = new Map();
  for (const { data, terms } of past) {
    const now = tables.get(data.table) ?? { state: "open" };
    const state = { accept: "agreed", match: "matched", leave: "closed" }[data.type] ?? now.state;
    tables.set(data.table, { state, price: terms?.data.price ?? now.price });
  }
  return (table) => {
    const { state = "open", price } = tables.get(table.table) ?? {};
    const ended = state === "closed" || (over && state === "open");
    return ended ? { state: "closed" } : { state, price };
  };
}

const market = {
  title: "The market",
  draw(scene) {
    const { tables } = scene.episode;
    if (tables.length < 2) return null;
    const [shippers, carriers] = [0, 1].map((side) => [...new Set(tables.map((one) => one.seats[side]))]);
    const standing = standings(scene);
    const states = { ...STATES, ...(!scene.over && BEFORE_CLEARING) };
    const between = new Map(tables.map((table) => [table.seats.join(), table]));
    const cell = (table) => {
      if (!table) return h("td");
      const { state, price } = standing(table);
      const words = price === undefined ? "–" : String(Math.round(price / 100));
      const name = `${words}: table ${table.table}, ${table.seats.join(" and ")}, ${states[state]}`;
      const props = {
        class: `${state} ${table === scene.table ? "here" : ""}`,
        title: name,
        "aria-label": name,
        "aria-pressed": table === scene.only,
        "data-key": table.table,
        tabindex: -1, // The Table menu does the same, in one stop.
        onclick: () => go({ table: table === scene.only ? "" : table.table, move: "" }),
      };
      return h("td", null, h("button", props, words));
    };
    const rows = shippers.map((shipper) =>
      h(
        "tr",
        null,
        rowHead(short(shipper)),
        carriers.map((carrier) => cell(between.get(`${shipper},${carrier}`))),
      ),
    );
    return [
      h("p", { class: "quiet" }, "Shippers down, carriers across, with each table's last price in dollars."),
      grid("Tables", [h("span", { class: "unseen" }, "Shipper"), ...carriers.map(short)], rows, "market"),
      h(
        "p",
        { class: "tags market" },
        Object.entries(states).map(([state, words]) => h("span", { class: `badge ${state}` }, words)),
      ),
    ];
  },
};

export default [prices, market];
