// The projector: follows the event, and shows the lobby, the play or the final standings.

import { h } from "../shared/dom.js";
import { follow } from "../shared/follow.js";
import { count } from "../shared/format.js";
import { isLive, LAST_ROUND } from "../shared/markets.js";
import { patch } from "../shared/patch.js";
import { drawDebrief, followDebrief, turnSlide } from "./debrief.js";
import { drawClocks, drawMarkets } from "./markets.js";
import { firstPage, holdPage, turnPage } from "./paging.js";
import { isTwoSided } from "./picture.js";
import { drawFinal, drawStandings } from "./standings.js";

const LEGEND = { talking: "Bargaining", deal: "Deal", released: "Released", matched: "Match" };
const STALE_MS = 3000;

const byId = (id) => document.getElementById(id);
let state;
let received = 0;
let shown = null;

const server = follow("api/watch", 300, (news) => {
  [state, received] = [news, performance.now()];
  followDebrief(state, server, draw);
  draw();
});

function view() {
  if (state.debrief) return "debrief";
  if (state.markets.some(isLive)) return "play";
  return state.ended || state.markets.length > 0 ? "final" : "lobby";
}

function draw() {
  if (!state) return;
  const { title, announcement, ended, markets, room } = state;
  const now = view();
  if (now !== shown) firstPage();
  shown = now;
  document.title = `Projector · ${title}`;
  patch(byId("title"), title);
  const size = announcement?.length > 120 ? "long" : "";
  patch(
    byId("announcement"),
    announcement ? h("p", { class: `banner tint words ${size}`, dir: "auto" }, announcement) : null,
  );
  for (const id of ["lobby", "play", "final", "debrief"]) byId(id).hidden = id !== now;
  document.body.classList.toggle("debriefing", now === "debrief");
  if (now === "lobby") {
    patch(byId("lobby"), lobby());
    byId("pager").hidden = true;
  }
  if (now === "final") drawFinal(state);
  if (now === "play") {
    drawMarkets(state);
    drawStandings(state);
  } else if (now === "debrief") drawDebrief(state);
  byId("hold").hidden = now === "debrief";
  const paged = { play: "markets", debrief: "slide" }[now] ?? "page";
  byId("earlier").ariaLabel = `Previous ${paged}`;
  byId("later").ariaLabel = `Next ${paged}`;
  const legend = now === "play" && markets.some(isTwoSided) ? Object.entries(LEGEND) : [];
  patch(
    byId("legend"),
    legend.map(([kind, label]) => h("span", { class: kind }, label)),
  );
  const code = h("strong", { class: "room" }, room);
  const unseated = state.lobby + state.reading;
  const waiting = unseated > 0 && byId("pager").hidden && `${unseated} waiting · `;
  const join = [waiting, "Join at ", h("strong", null, address())];
  const invitation = notice() || [join, " with ", code];
  patch(byId("latecomers"), !ended ? now !== "lobby" && invitation : now === "play" && LAST_ROUND);
  // Once the host has closed an event, its server is meant to be gone.
  byId("offline").classList.toggle("expected", ended && ["final", "debrief"].includes(now));
  tick();
}

/** What to type into a browser, which assumes plain http only when it must. */
function address() {
  return state.join_url.replace(/^http:\/\//, "").replace(/\/?\?.*$/, "");
}

/** What takes the invitation's place, when its code would let nobody in. */
function notice() {
  return state.locked ? "The room is locked" : state.needs_id && "Join by your own link";
}

function lobby() {
  const { lobby: ready, reading } = state;
  const waiting = [
    h("p", { class: "waiting tint" }, `${count(ready + reading, "person", "people")} waiting`),
    reading > 0 && h("p", { class: "step" }, `${ready} ready, ${reading} reading the rules`),
  ];
  if (notice()) return h("div", null, h("p", { class: "address" }, notice()), waiting);
  return [
    h("img", { class: "qr", src: state.qr, alt: "QR code of the link to join" }),
    h(
      "div",
      null,
      h("p", { class: "step" }, "Scan the code, or go to"),
      h("p", { class: `address ${address().length > 22 ? "long" : ""}` }, address()),
      h("p", { class: "step" }, "and enter the room code"),
      h("p", { class: "room" }, state.room),
      waiting,
    ),
  ];
}

/** A hub that is down stops its clocks, so these stop soon after its last answer. */
function tick() {
  if (!state) return;
  const passed = state.paused ? 0 : Math.min(STALE_MS, performance.now() - received);
  drawClocks(state, passed, view() === "play");
}

function page(step) {
  (view() === "debrief" ? turnSlide : turnPage)(step);
  draw();
}

byId("earlier").addEventListener("click", () => page(-1));
byId("later").addEventListener("click", () => page(1));
byId("hold").addEventListener("click", holdPage);
addEventListener("keydown", ({ key }) => {
  const step = { ArrowLeft: -1, PageUp: -1, ArrowRight: 1, PageDown: 1 }[key];
  if (step && !byId("pager").hidden) page(step);
});
addEventListener("resize", draw);
setInterval(tick, 100);
