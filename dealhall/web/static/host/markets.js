// Each market in play: its round, its clock and whom it waits for.

import { h } from "../shared/dom.js";
import { count, minutes } from "../shared/format.js";
import { hasBegun, isLive, PHASES, progress } from "../shared/markets.js";
import { patch } from "../shared/patch.js";
import { badge, button, byId, isolated } from "./parts.js";

const TONES = {
  waiting: "warn",
  paused: "warn",
  reading: "warn",
  turn: "tint",
  floor: "tint",
  break: "good",
};

/** `passed` is the time since the state came. */
export function drawMarkets({ markets, people, paused }, passed) {
  const live = markets.filter(isLive);
  const finished = markets.length - live.length;
  const mixed = markets.some((market) => market.condition !== markets[0].condition);
  byId("markets-card").hidden = markets.length === 0;
  patch(
    byId("markets"),
    live.map((market) => card(market, { people, paused, mixed }, paused ? 0 : passed)),
  );
  patch(byId("finished"), finished ? `${count(finished, "market has", "markets have")} finished.` : null);
}

function card(market, { people, paused, mixed }, passed) {
  const { number, state, ms, held } = market;
  const stopped = hasBegun(market) && (paused ? "Paused" : held && "Clock stopped");
  const left = ms === null ? null : Math.max(0, ms - (held ? 0 : passed));
  return h(
    "li",
    { class: "market", "data-key": number },
    h(
      "div",
      { class: "row" },
      h("h3", { class: "grow" }, `Market ${number}`),
      left !== null && h("span", { class: "clock", role: "timer" }, minutes(left)),
    ),
    h("div", { class: "meter" }, h("span", { style: { "--left": market.of ? left / market.of : 0 } })),
    h("p", { class: "quiet" }, progress(market)),
    mixed && h("p", { class: "quiet waits" }, market.condition),
    whom(market, people),
    market.missed.length > 0 &&
      button("Go on with a stand-in", "goOn", {
        about: number,
        class: "small",
        "aria-label": `Go on with a stand-in in market ${number}`,
      }),
    h(
      "div",
      { class: "row last" },
      h("span", { class: "grow" }, stopped ? badge(stopped, "warn") : badge(PHASES[state], TONES[state])),
      state === "reading" &&
        button("Start now", "endMarketReading", {
          about: number,
          class: "small",
          "aria-label": `Start now in market ${number}`,
        }),
      left !== null &&
        button("+30 s", "addMarketTime", {
          about: number,
          class: "small",
          "aria-label": `+30 s for market ${number}`,
        }),
    ),
  );
}

function whom(market, people) {
  const gone = market.missed.length > 0;
  const isMeant = (one) =>
    gone ? market.missed.includes(one.number) : one.market === market.number && one.awaited;
  const names = people.filter(isMeant).map((one) => one.name);
  if (names.length > 0) {
    const list = names.map((name, index) => [index > 0 && ", ", isolated(name)]);
    const many = names.length > 1 && `${names.length}: `;
    return h(
      "p",
      { class: "waits", title: names.join(", ") },
      gone ? "Gone: " : market.state === "reading" ? "Still reading: " : "Waiting for ",
      many,
      list,
    );
  }
  const standIns = market.stand_ins > 0 && `, ${count(market.stand_ins, "stand-in")}`;
  return h("p", { class: "waits" }, count(market.people.length, "person", "people"), standIns);
}
