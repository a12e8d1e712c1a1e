// The screens after play: the survey, and each way in which a visit ends.
import { count, payoff } from "../shared/format.js";
import { sheet } from "./before.js";
import { button, choice, field, form, points, problem } from "./controls.js";
import { leftOut, unitOf } from "./earnings.js";
import { paySum } from "./pay.js";
import { ask } from "./question.js";
import { el } from "./redraw.js";

const ENDINGS = {
  done: ["Thank you for playing", null],
  idle: [
    "You made no move",
    "Your market is over. Since you made no move in it, there is no completion code.",
  ],
  no_turn: ["Your turn never came", "We are sorry: play ended before you could move. Thank you for waiting."],
  timed_out: ["No seat came free", "We are sorry: you could not be seated this time. Thank you for waiting."],
  screened_out: [
    "You did not pass the check",
    "We are sorry: some of your answers were still not right, so you cannot take part. Thank you for your time.",
  ],
  removed: ["The host has removed you", "You can take no further part in this event."],
  quit: ["You have left", "You take no further part in this event. Thank you for your time."],
};

function question({ name, question, kind, required, choices, low, high, labels }, draft) {
  const title = [
    el("span", { class: "words", dir: "auto" }, question),
    !required && el("span", { class: "quiet" }, " (optional)"),
  ];
  if (kind === "text" || kind === "number") {
    const props =
      kind === "text"
        ? { tag: "textarea", rows: 3, maxlength: 5000, dir: "auto" }
        : { type: "number", step: "any" };
    return el(
      "label",
      { class: "labelled" },
      el("span", null, title),
      field(draft, name, { ...props, required }),
    );
  }
  const values = kind === "scale" ? Array.from({ length: high - low + 1 }, (_, n) => low + n) : choices;
  const ends =
    kind === "scale" && labels?.length
      ? `${low} is “${labels[0]}”, and ${high} is “${labels.at(-1)}”.`
      : null;
  return el(
    "fieldset",
    null,
    el("legend", null, title, ends && el("span", { class: "quiet ends-of-scale words" }, ends)),
    el(
      "div",
      { class: kind === "scale" ? "scale" : "options" },
      values.map((value) => choice(draft, name, value, { required }, el("span", { class: "words" }, value))),
    ),
  );
}

export function surveyScreen(visit) {
  const draft = visit.answers("survey");
  const answer = ({ name, kind }) => {
    const given = (draft[name] ?? "") !== "";
    return [name, given ? (kind === "number" ? Number(draft[name]) : draft[name]) : null];
  };
  return sheet(
    "A few questions",
    form(
      { class: "stack survey" },
      () => visit.answer(Object.fromEntries(visit.me.survey.map(answer))),
      visit.me.survey.map((one) => question(one, draft)),
      problem(visit.error),
      button("Send my answers", null, { class: "primary", off: visit.busy }),
    ),
  );
}

async function copy(visit) {
  getSelection().selectAllChildren(document.getElementById("code"));
  const written = navigator.clipboard?.writeText(visit.me.code) ?? Promise.reject();
  visit.draft.copied = await written.then(
    () => true,
    () => document.execCommand("copy"),
  );
  visit.changed();
}

async function joinAgain(visit) {
  const body = "This browser will forget your number and your code, so note them first.";
  if (await ask({ title: "Join again as a new player?", body, yes: "Join again" })) visit.forget();
}

export async function quit(visit) {
  if (visit.me.hall?.again) {
    const body = "It ends here, and nothing of it is kept.";
    if (await ask({ title: "Leave this game?", body, yes: "Leave", no: "Stay" })) visit.act("quit");
    return;
  }
  const body = () => [
    points(
      "You cannot undo this.",
      ...visit.me.on_quitting.map((line) => line.replaceAll("{episode}", visit.game.episode)),
    ),
    el(
      "p",
      { class: "quiet" },
      `To have your words and answers withdrawn as well, tell the host that you are person ${visit.me.number}.`,
    ),
  ];
  const question = { title: "Leave this event for good?", yes: "Leave for good", no: "Stay" };
  if (await ask({ ...question, body, stands: () => !visit.final })) visit.act("quit");
}

/** A visitor to a hall has no host, no code and no pay. */
function visitorsEnd(visit) {
  const { stage, earned, hall } = visit.me;
  const total = el("strong", null, payoff(earned.total, unitOf(visit.me)));
  return sheet(
    stage === "quit" ? "You have left the game" : "The game is over",
    el("p", null, earned.episodes > 0 && ["You earned ", total, ". "], "Visitors’ games are not rated."),
    el(
      "form",
      { class: "row", method: "post", action: hall.again },
      el("button", { class: "primary" }, "Play again"),
      el("a", { href: hall.home }, "Back to the bot’s page"),
    ),
  );
}

export function endScreen(visit) {
  if (visit.me.hall?.again) return visitorsEnd(visit);
  const { stage, number, code, url, earned, market, last_words } = visit.me;
  const [title, words] = ENDINGS[stage === "timed_out" && market ? "no_turn" : stage];
  const unpaid = stage !== "idle" && leftOut(visit.me, visit.game);
  return sheet(
    title,
    words && el("p", null, words),
    earned.episodes > 0 &&
      el(
        "p",
        null,
        "Your total over ",
        count(earned.episodes, visit.game.episode),
        " is ",
        el("strong", null, payoff(earned.total, unitOf(visit.me))),
        ".",
      ),
    unpaid && el("p", { key: "unpaid" }, unpaid),
    last_words.length > 0 && el("p", { key: "last", class: "banner tint" }, last_words.join(" ")),
    paySum(visit),
    code &&
      el(
        "div",
        { key: "code", class: "completion tint" },
        el("h2", null, stage === "screened_out" ? "Your code" : "Your completion code"),
        el("p", { id: "code", class: "words" }, code),
        button(visit.draft.copied ? "Copied" : "Copy", () => copy(visit), { key: "copy", class: "small" }),
      ),
    /^https?:\/\//i.test(url ?? "") &&
      el("a", { class: "onward", href: url, rel: "noreferrer" }, "Return to the study's site"),
    el(
      "p",
      { class: "quiet" },
      "You are ",
      el("strong", null, `person ${number}`),
      ". To have your words and answers withdrawn later, give the host that number.",
    ),
    visit.mayJoinAgain &&
      el(
        "div",
        { key: "again", class: "row" },
        button("Join again", () => joinAgain(visit), { class: "small" }),
      ),
  );
}
