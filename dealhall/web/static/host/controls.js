// What Start would do, and the buttons that run the whole event.

import { h } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { hasBegun, isLive } from "../shared/markets.js";
import { patch } from "../shared/patch.js";
import { button, byId } from "./parts.js";

const people = (n) => count(n, "person", "people");

export function drawControls(state) {
  const ready = state.people.filter((one) => one.stage === "lobby" && one.present).length;
  const [headline, detail] = state.ended ? ending(state) : plan(state, ready);
  patch(byId("plan"), headline);
  patch(byId("plan-detail"), detail);
  patch(byId("starting"), state.ended ? closeButton(state) : startButtons(state, ready));
  patch(byId("running"), runningButtons(state));
}

function plan({ size, forecast, started, paused, markets, debrief, people: everyone }, ready) {
  const reading = everyone.filter((one) => one.stage === "rules" && one.present).length;
  const notes = [
    reading > 0 && `${people(reading)} still reading the rules will not be seated.`,
    paused && "The event is paused, so nothing is played until you resume.",
    !started && "Markets wait until every program is in.",
  ];
  const said = (first) => [first, ...notes].filter(Boolean).join(" ");
  const live = markets.filter(isLive);
  if (ready > 0) {
    const headline = `${people(ready)}: ${count(forecast.markets, "market")}`;
    return [headline, said(`A market seats ${people(size)}. ${otherSeats(forecast)}`)];
  }
  if (live.length > 0) {
    const doing = !live.some(hasBegun) ? "about to start" : paused ? "paused" : "in play";
    return [`${count(live.length, "market")} ${doing}`, said("Start again to seat latecomers.")];
  }
  if (markets.length > 0) {
    const end = debrief === "withheld" ? "End the event to show the debrief" : "End the event";
    return ["Every market has finished", said(`${end}, or start again to seat latecomers.`)];
  }
  return ["Nobody is ready yet", said(`Share the link. A market seats ${people(size)}.`)];
}

function otherSeats({ programs, stand_ins: standIns }) {
  if (programs && standIns)
    return `The study’s programs take ${count(programs, "seat")}, and stand-ins ${standIns}.`;
  if (programs) return `The study’s programs take ${count(programs, "seat")}.`;
  return standIns ? `Stand-ins take ${count(standIns, "empty seat")}.` : "No seat is left empty.";
}

function ending({ markets, paused, debrief, hall, people: everyone }) {
  const live = markets.filter(isLive).length;
  const answering = everyone.filter((one) => one.stage === "survey").length;
  if (live > 0) {
    const resume = paused ? " Resume to let play finish." : "";
    return ["The event is ending", `${count(live, "market")} will stop after this round.${resume}`];
  }
  const survey = answering > 0 ? `Waiting for the survey from ${people(answering)}. ` : "";
  const shown = debrief === "shown" ? "The debrief is on the projector. " : "";
  const stop = hall ? "" : " and stop the server";
  return ["The event has ended", `${shown}${survey}Close it to write the results${stop}.`];
}

function startButtons({ forecast: { markets, full } }, ready) {
  return [
    full > 0 && full < markets && button(`Start ${count(full, "full market")} only`, "startFull"),
    button("Start", "start", { class: "primary", off: ready === 0 }),
  ];
}

function closeButton({ markets }) {
  return button("Close and write the results", "close", { class: "primary", off: markets.some(isLive) });
}

function runningButtons({ markets, paused, ended, people: everyone }) {
  const reading = new Set(markets.filter(({ state }) => state === "reading").map(({ number }) => number));
  const readers = everyone.filter((one) => one.awaited && reading.has(one.market)).length;
  const off = !markets.some((market) => market.ms !== null && isLive(market));
  if (ended && !paused && !markets.some(isLive)) return null;
  return [
    button(paused ? "Resume" : "Pause", paused ? "resume" : "pause", {
      key: "pause",
      class: paused ? "primary" : null,
    }),
    [
      [30, "30 s"],
      [60, "1 min"],
      [300, "5 min"],
    ].map(([about, text]) =>
      button(`+${text}`, "addTime", { about, off, "aria-label": `+${text} for every market` }),
    ),
    readers > 0 && button(`Stop waiting for ${count(readers, "reader")}`, "endReading"),
    h("span", { class: "grow" }),
    !ended && button("End the event", "end", { class: "danger" }),
  ];
}
