// The person's page: chooses the screen for where they stand, and draws it within the frame.
import { payoff } from "../shared/format.js";
import { LAST_ROUND, progress, stoppedBecause } from "../shared/markets.js";
import { endScreen, quit, surveyScreen } from "./after.js";
import {
  codeScreen,
  joinScreen,
  loadingScreen,
  lobbyScreen,
  lobbyTime,
  rules,
  rulesScreen,
  sheet,
} from "./before.js";
import { awaited, board, pastResult } from "./board.js";
import { answersMoved, button, guardPresses } from "./controls.js";
import { creditFor, unitOf } from "./earnings.js";
import { announceChange } from "./news.js";
import { Play } from "./play.js";
import { ask, drawQuestion } from "./question.js";
import { el, redraw } from "./redraw.js";
import { standInNews } from "./transcript.js";
import { Visit } from "./visit.js";

const page = document.getElementById("page");
const visit = new Visit(changed);
let due = false;
let shown = null;

function changed() {
  if (due) return;
  due = true;
  queueMicrotask(() => {
    due = false;
    draw();
  });
}

const inPlay = () => visit.practice ?? visit.seat;

function banners() {
  const { me, seat, game, practice } = visit;
  const active = me && !visit.final;
  const playing = me?.stage === "playing";
  const back = button("I am back", () => visit.act("back"), { class: "small", off: visit.busy });
  const cut = practice && !["connecting", "open"].includes(practice.wire.state) && !practice.episode?.result;
  const away = seat?.inBlock
    ? !visit.stale && "You seemed to be away, so default moves are being made for you."
    : `A stand-in has your seat, and plays until you take it back. You earn nothing in a ${game?.episode} without a move of your own.`;
  const hall = me?.hall ?? visit.room?.hall;
  const leave = hall && el("a", { href: hall.home }, "Back to the event");
  const all = [
    ["preview", "tint", hall?.preview && "This is a preview. Nothing is kept, and nobody is paid.", leave],
    ["lost", "bad", active && seat.wire.state === "lost" && "The connection is lost. Reconnecting…"],
    [
      "paused",
      "warn",
      active && !practice && (seat.clock.phase ? seat.clock : me).paused && stoppedBecause(me),
    ],
    ["stand-in", "warn", playing && me.stand_in && away, back],
    ["stood-in", "tint", playing && !me.stand_in && standInNews(seat.episode, game)],
    ["last", "tint", playing && me.market?.last && LAST_ROUND],
    ["muted", "warn", playing && me.muted && "The host has muted you. You can still make moves."],
    ["cut", "bad", cut && "The practice was cut off. End it, and start another if you like."],
    ["doubt", "bad", active && inPlay().doubt],
    ["error", "bad", (playing || practice) && visit.error],
    ["announcement", "tint", me?.announcement && `From the host: ${me.announcement}`],
  ];
  for (const [topic, , text] of all) announceChange(topic, text);
  const banner = ([key, tone, text, action]) =>
    el("div", { key, class: `banner row ${tone}` }, el("span", { class: "words grow" }, text), action);
  return el(
    "div",
    { key: "banners", class: "banners", tabindex: 0, role: "group", "aria-label": "Notices" },
    all.filter(([, , text]) => text).map(banner),
  );
}

function playScreen(seat) {
  const { me, game, practice } = visit;
  if (!seat.episode) {
    const title = practice
      ? "Setting up your practice"
      : me.stand_in
        ? "Your seat is kept"
        : "You have a seat";
    const when =
      me.paused && !practice
        ? "Play begins when the host resumes the event."
        : `The next ${game.episode} is about to begin.`;
    return sheet(title, !me.stand_in && el("p", null, `${when} Keep this page open.`));
  }
  const play = new Play(seat, game, me);
  const waiting = awaited(play);
  const done = button("Back to the rules", () => visit.endPractice(), { class: "primary" });
  return {
    title: waiting ? `(${waiting}) Your move` : "Playing",
    whole: board(play, {
      where: practice ? "Practice" : me.market && progress(me.market),
      practice: Boolean(practice),
      unit: unitOf(me),
      creditFor: (episode) => creditFor(episode, visit),
      banners: banners(),
      after:
        practice &&
        el(
          "div",
          { key: "after", class: "row" },
          el("span", { class: "grow" }, "That was practice, and counts for nothing."),
          done,
        ),
    }),
  };
}

function screen() {
  const { me, room, seat, practice } = visit;
  if (visit.loading) return loadingScreen(visit);
  if (!me) return room ? joinScreen(visit) : codeScreen(visit);
  if (visit.final) return endScreen(visit);
  if (me.stage === "survey") return surveyScreen(visit);
  if (seat.wire.state === "replaced") {
    return sheet(
      "Another tab has your seat",
      el(
        "p",
        null,
        "You opened this event in another tab or on another device. Only one can play at a time.",
      ),
      el(
        "div",
        { class: "row" },
        button("Play here instead", () => visit.takeSeat(), { class: "primary" }),
      ),
    );
  }
  if (practice || me.stage === "playing") return playScreen(inPlay());
  return me.stage === "lobby" ? lobbyScreen(visit) : rulesScreen(visit);
}

function showRules() {
  const body = () =>
    el(
      "div",
      { class: "stack", tabindex: 0, role: "group", "aria-label": "The rules" },
      rules(visit, inPlay()?.episode),
    );
  ask({ title: "How to play", body, yes: "Close", no: null });
}

function header() {
  const { me, room, practice } = visit;
  const small = { class: "small" };
  return el(
    "header",
    { class: "bar" },
    el("span", { class: "brand" }, el("span", null, "dealhall")),
    el("span", { class: "event grow", dir: "auto" }, room?.title),
    me && el("bdi", { class: "person quiet" }, me.name),
    me?.earned.episodes > 0 &&
      el("span", { key: "total", class: "badge good" }, `Total ${payoff(me.earned.total, unitOf(me))}`),
    (practice || me?.stage === "playing") && button("Rules", showRules, small),
    practice && button("End practice", () => visit.endPractice(), small),
    me && !visit.final && !practice && button("Quit", () => quit(visit), small),
  );
}

function draw() {
  const { title, view, whole } = screen();
  const last = ["survey", "done"].includes(visit.me?.stage) && visit.seat?.episode;
  const main =
    whole ??
    el(
      "main",
      { key: title, class: "sheet stack" },
      banners(),
      view,
      last?.result && pastResult(last, creditFor(last, visit), visit.game, unitOf(visit.me)),
    );
  redraw(page, header(), main);
  drawQuestion();
  if (answersMoved()) inPlay().holdAnswers();
  document.title = [title, visit.room?.title ?? "dealhall"].join(" · ");
  if (main.key !== shown && !document.querySelector("dialog[open]")) {
    if (!whole) scrollTo(0, 0);
    (
      page.querySelector("main > section > form > label:first-child > input") ?? page.querySelector("h1")
    ).focus({ preventScroll: true });
  }
  shown = main.key;
  // Whatever takes focus must not be scrolled to behind the brief.
  document.documentElement.style.setProperty("--top", `${page.querySelector(".top")?.offsetHeight ?? 0}px`);
}

function tick() {
  const clock = document.getElementById("clock");
  if (clock) {
    const seat = inPlay();
    redraw(clock, seat.clock.view());
    const pressed = seat.clock.hurry && seat.episode.tables.some((table) => seat.due(table));
    announceChange("hurry", pressed && "Ten seconds or less are left.");
  }
  const lobby = document.getElementById("lobby-time");
  if (lobby) redraw(lobby, lobbyTime(visit));
}

guardPresses();
addEventListener("input", () => {
  visit.keepAnswers();
  changed();
});
addEventListener("hashchange", () => location.reload());
setInterval(tick, 200);
visit.start();
