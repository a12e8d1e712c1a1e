// Each market in play: its round, its clock and whom it waits for.

import { h } from "../shared/dom.js";
import { count, minutes } from "../shared/format.js";
import { isLive, PHASES, progress } from "../shared/markets.js";
import { patch } from "../shared/patch.js";
import { badge, button, byId, isolated } from "./parts.js";

const TONES = { waiting: "warn", reading: "warn", turn: "tint", floor: "tint", break: "good" };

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
  const { number, state, ms } = market;
  const left = ms === null ? null : Math.max(0, ms - passed);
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
    h("p", { class: "quiet waits" }, progress(market)),
    mixed && h("p", { class: "quiet waits" }, market.condition),
    whom(market, people),
    h(
      "div",
      { class: "row last" },
      h("span", { class: "grow" }, paused ? badge("Paused", "warn") : badge(PHASES[state], TONES[state])),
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
  const names = people.filter((one) => one.market === market.number && one.awaited).map((one) => one.name);
  if (names.length > 0) {
    const list = names.map((name, index) => [index > 0 && ", ", isolated(name)]);
    const many = names.length > 1 && `${names.length}: `;
    return h(
      "p",
      { class: "waits", title: names.join(", ") },
      market.state === "reading" ? "Still reading: " : "Waiting for ",
      many,
      list,
    );
  }
  const standIns = market.stand_ins > 0 && `, ${count(market.stand_ins, "stand-in")}`;
  return h("p", { class: "waits" }, count(market.people.length, "person", "people"), standIns);
}
