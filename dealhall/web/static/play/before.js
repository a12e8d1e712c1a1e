// The screens before play: the room code, consent, a name, the rules and the lobby.
import { count, minutes } from "../shared/format.js";
import { checkForm } from "./check.js";
import { button, field, form, named, problem } from "./controls.js";
import { payRule } from "./pay.js";
import { el } from "./redraw.js";

/** A screen with one card. It has the `title` that the tab shows. */
export function sheet(title, ...children) {
  return {
    title,
    view: el("section", { class: "card stack" }, el("h1", { class: "words", tabindex: -1 }, title), children),
  };
}

const labelled = (label, input) => el("label", { class: "labelled" }, label, input);

export function loadingScreen({ retrying }) {
  return sheet(
    "One moment",
    retrying && el("p", { role: "status" }, `${retrying} This page keeps trying, so leave it open.`),
  );
}

export function codeScreen(visit) {
  const props = {
    class: "room-code",
    required: true,
    autocapitalize: "characters",
    spellcheck: "false",
    maxlength: 40,
  };
  return sheet(
    "Join an event",
    el("p", null, "Type the room code that your host gave you. You need no account."),
    form(
      { class: "stack" },
      () => visit.find(visit.draft.code),
      labelled("Room code", field(visit.draft, "code", { ...props, placeholder: "ABCD-EFGH" })),
      problem(visit.error),
      button("Continue", null, { class: "primary", off: visit.busy }),
    ),
  );
}

export function joinScreen(visit) {
  const { room, draft, arrival } = visit;
  const decide = (consent) => () => {
    draft.consent = consent;
    visit.changed();
  };
  if (arrival.refusal)
    return sheet(arrival.refusal.title, el("p", { class: "words" }, arrival.refusal.words));
  if (draft.consent === false) {
    return sheet(
      "You have not joined",
      el("p", null, "Nothing about you has been recorded. You can close this page."),
      arrival.on_declining && el("p", { class: "banner tint" }, arrival.on_declining),
      el("div", { class: "row" }, button("Read it again", decide(undefined))),
    );
  }
  if (room.consent && !draft.consent) {
    return sheet(
      "Before you take part",
      el("p", { class: "words", dir: "auto" }, room.consent),
      el(
        "div",
        { class: "row" },
        button("I agree", decide(true), { class: "primary" }),
        button("I do not agree", decide(false)),
      ),
    );
  }
  return sheet(
    "What shall we call you?",
    form(
      { class: "stack" },
      () => visit.join(draft.name?.trim() ?? "", Boolean(draft.consent)),
      labelled(
        "Your name (optional)",
        field(draft, "name", { maxlength: 40, dir: "auto", "aria-describedby": "name-use" }),
      ),
      el(
        "p",
        { id: "name-use", class: "quiet" },
        "The host sees it, and it may appear on the projector. Those you bargain with see only an alias.",
      ),
      problem(visit.error),
      button("Join", null, { class: "primary", off: visit.busy }),
    ),
  );
}

export function rules({ room, game }, episode) {
  return [
    room.instructions && el("p", { class: "banner tint words", dir: "auto" }, room.instructions),
    game.rules(room, episode),
    payRule({ room, game }),
  ];
}

export function rulesScreen(visit) {
  const { practice, roles = [] } = visit.room;
  const { check } = visit.me;
  const checking = check && !check.passed;
  const practise = (role) =>
    button(role ? `Practise as a ${named(role).toLowerCase()}` : "Practise first", () =>
      visit.practise(role),
    );
  return sheet(
    "How to play",
    rules(visit),
    el(
      "p",
      null,
      `A ${visit.game.episode} counts for you only if you make a move in it. Somebody who makes none at all gets no completion code.`,
    ),
    check?.passed &&
      el("p", { key: "passed", class: "banner good", role: "status" }, "All your answers were right."),
    !checking && problem(visit.error),
    el(
      "div",
      { class: "row" },
      !checking && button("I am ready", () => visit.act("ready"), { class: "primary", off: visit.busy }),
      practice && (roles.length > 1 && !visit.game.rolesAlike ? roles : [null]).map(practise),
    ),
    practice &&
      el(
        "p",
        { class: "quiet" },
        `Practice is one ${visit.game.episode} against programs, and counts for nothing.`,
      ),
    checking && checkForm(visit),
  );
}

export function lobbyTime({ me, at }) {
  return minutes(me.lobby.ms - (me.paused ? 0 : performance.now() - at));
}

export function lobbyScreen(visit) {
  const { ready, size, start, alone, ms } = visit.me.lobby;
  const seats = Array.from({ length: Math.min(Math.max(size, ready), 40) }, (_, n) =>
    el("span", { class: n < ready ? "taken" : null }),
  );
  return sheet(
    "You are in the lobby",
    el("div", { class: "seats", "aria-hidden": true }, seats),
    el(
      "p",
      { role: "status" },
      `${count(ready, "person is", "people are")} ready. A market seats ${count(size, "person", "people")}.`,
    ),
    el(
      "p",
      null,
      start === "full" ? "Play starts as soon as a market is full." : "Play starts when the host says so.",
      " Keep this page open.",
    ),
    ms != null &&
      el(
        "p",
        { key: "time-out", class: "quiet" },
        "If you have no seat in ",
        el("span", { id: "lobby-time", role: "timer" }, lobbyTime(visit)),
        ", you can stop waiting and will be given a code.",
      ),
    problem(visit.error),
    el(
      "div",
      { class: "row" },
      alone &&
        button("Start now against programs", () => visit.act("alone"), { class: "primary", off: visit.busy }),
      button("Back to the rules", () => visit.act("unready"), { off: visit.busy }),
    ),
  );
}
