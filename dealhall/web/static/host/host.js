// The host's page: follows the event, and carries out what the host asks.

import { h } from "../shared/dom.js";
import { follow } from "../shared/follow.js";
import { count } from "../shared/format.js";
import { hasBegun, isLive } from "../shared/markets.js";
import { patch } from "../shared/patch.js";
import { drawControls } from "./controls.js";
import { confirmed, copy, tell } from "./feedback.js";
import { drawMarkets } from "./markets.js";
import { byId, isolated } from "./parts.js";
import { drawPay } from "./pay.js";
import { drawPeople, drawPerson } from "./people.js";
import { drawSettings, drawSide } from "./side.js";

let state;
let received = 0;
let pressedAt = Number.NEGATIVE_INFINITY;
let unsaved = 0;
const chosen = { number: null, linkShown: false };
const busy = new Set();

const server = follow("api/host", 1000, (news) => {
  [state, received] = [news, performance.now()];
  draw();
});
const person = (number) => state.people.find((one) => one.number === number);
const act = (action, fields) => server.post({ action, ...fields });

// A button that moved between the press and the release would lose the click.
const pressing = () => performance.now() - pressedAt < 3000;

function draw() {
  if (!state || pressing()) return;
  const focused = document.activeElement;
  const around = focused.closest("[tabindex='-1'], dialog, form");
  document.title = `Host · ${state.title}`;
  patch(byId("title"), state.title);
  drawStatus();
  byId("tools").hidden = !byId("closed").hidden;
  byId("projector").href = state.watch_url;
  byId("content").classList.toggle("under-way", state.markets.length > 0);
  drawControls(state);
  drawSide(state);
  drawPay(state);
  if (unsaved === 0) drawSettings(state);
  drawClocks();
  drawPeople(state);
  if (byId("person").open) drawPerson(person(chosen.number), chosen.linkShown);
  // When a control has no more use and goes, the keyboard stays in its panel.
  if (!focused.isConnected) (around?.elements?.[0] ?? around)?.focus({ preventScroll: true });
}

function drawStatus() {
  const [, text, tone] = [
    [!byId("closed").hidden, "Closed", ""],
    [state.paused, "Paused", "warn"],
    [state.ended && state.markets.some(isLive), "Last round", "warn"],
    [state.ended, "Ended", ""],
    [state.markets.filter(isLive).some(hasBegun), "In play", "good"],
    [state.locked, "Locked", "warn"],
    [true, "Open to join", "tint"],
  ].find(([applies]) => applies);
  patch(byId("status"), text);
  Object.assign(byId("status"), { className: `badge ${tone}`, hidden: false });
}

function drawClocks() {
  if (state && !pressing() && byId("offline").hidden) drawMarkets(state, performance.now() - received);
}

async function save(path, name) {
  const href = URL.createObjectURL(await (await server.get(path)).blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

const DEEDS = {
  start: () => act("start", { fill: true }),
  startFull: () => act("start", { fill: false }),
  endReading: () => act("end_reading"),
  endMarketReading: (market) => act("end_reading", { market }),
  pause: () => act("pause"),
  resume: () => act("resume"),
  lock: () => act("lock"),
  unlock: () => act("unlock"),
  clear: () => act("announce", { text: "" }),
  mute: (number) => act("mute", { person: number }),
  unmute: (number) => act("unmute", { person: number }),
  standIn: (number) => act("stand_in", { person: number }),
  async goOn(number) {
    const { missed } = state.markets.find((market) => market.number === number);
    for (const one of missed) await act("stand_in", { person: one });
  },
  copyJoin: () => copy(state.join_url + (state.id_query ?? "")),
  copyWatch: () => copy(state.watch_url),
  copyRejoin: (number) => copy(person(number).rejoin_url),
  dismiss: () => byId("person").close(),
  async addTime(seconds) {
    await act("add_time", { seconds });
    tell(`Added ${count(seconds, "second")} to every market.`);
  },
  async addMarketTime(market) {
    await act("add_time", { seconds: 30, market });
    tell(`Added 30 seconds to market ${market}.`);
  },
  person(number) {
    Object.assign(chosen, { number, linkShown: false });
    drawPerson(person(number), false);
    byId("person").showModal();
  },
  toggleLink() {
    chosen.linkShown = !chosen.linkShown;
    draw();
  },
  async remove(number) {
    const question = ["Remove ", isolated(person(number).name), "?"];
    const barred = person(number).participant
      ? "They cannot come back, and from now on nobody can join without a participant id."
      : "They have no participant id, so lock the room, or they could join as somebody new.";
    if (!(await confirmed(question, `${barred} Their market plays on.`, "Remove"))) return;
    await act("remove", { person: number });
    byId("person").close();
  },
  async end() {
    const detail =
      "Nobody else can join, and each market stops after its present round. " +
      "People still get the survey and their codes. This cannot be undone.";
    if (await confirmed("End the event?", detail, "End the event")) await act("end");
  },
  async close() {
    const answering = state.people.filter((one) => one.stage === "survey").length;
    const loss = answering ? `${count(answering, "person has", "people have")} not sent the survey. ` : "";
    const detail = `${loss}${state.hall ? "Its pages close" : "The server stops"}, so nobody can fetch a completion code afterwards.`;
    if (!(await confirmed("Close the event?", detail, "Close the event"))) return;
    await act("close");
    server.stop();
    patch(byId("folder"), state.folder ?? "");
    byId("saved-debrief").hidden = !state.debrief;
    [byId("in-folder").hidden, byId("in-hall").hidden] = [Boolean(state.hall), !state.hall];
    if (state.hall) byId("in-hall").querySelector("a").href = state.hall.home;
    [byId("content").hidden, byId("closed").hidden] = [true, false];
    draw();
    byId("closed").focus();
  },
  bonus: () => save("api/host/bonus", "bonus.csv"),
  async download() {
    const [label, final] = [byId("download").textContent, state.final];
    patch(byId("download"), "Gathering the data…");
    await save("api/host/data", "dealhall-data.zip").finally(() => patch(byId("download"), label));
    tell(final ? "Downloaded the final results." : "Downloaded the results so far.");
  },
};

/** Does one thing at a time under each name, and says why if it fails. */
async function attempt(name, deed) {
  if (busy.has(name)) return;
  busy.add(name);
  try {
    await deed();
  } catch (error) {
    tell(error.message, "bad");
  } finally {
    busy.delete(name);
  }
}

addEventListener("pointerdown", () => {
  pressedAt = performance.now();
});
for (const type of ["pointerup", "pointercancel", "change"]) {
  addEventListener(type, () => {
    pressedAt = Number.NEGATIVE_INFINITY;
  });
}

addEventListener("click", ({ target, detail }) => {
  const pressed = target.closest("[data-do]:not([aria-disabled=true])");
  if (!pressed) return;
  const { do: deed, about } = pressed.dataset;
  // The second half of a double click would undo a pause or a mute. More time is worth asking for twice.
  if (detail > 1 && !deed.startsWith("add")) return;
  attempt(`${deed} ${about}`, () => DEEDS[deed](Number(about)));
});

byId("announce").addEventListener("submit", (event) => {
  event.preventDefault();
  const input = byId("announcement");
  const text = input.value;
  attempt("announce", async () => {
    await act("announce", { text });
    if (input.value === text) input.value = "";
  });
});

byId("settings").addEventListener("change", async ({ target }) => {
  const value = target.type === "checkbox" ? target.checked : target.value;
  unsaved += 1;
  await attempt(`${target.name} ${value}`, async () => {
    await act("settings", { [target.name]: value });
    tell("Saved.");
  });
  unsaved -= 1;
  draw();
});

byId("sieve").addEventListener("input", () => drawPeople(state));
setInterval(drawClocks, 250);
