// The comprehension check, under the rules. The server marks it.
import { count } from "../shared/format.js";
import { button, choice, field, form, problem } from "./controls.js";
import { el } from "./redraw.js";

function question({ question, choices, given, wrong, explanation }, name, draft) {
  const title = el("span", { class: "words", dir: "auto" }, question);
  const mark =
    wrong &&
    el(
      "p",
      { key: "mark", class: "banner warn words" },
      "Your answer “",
      el("bdi", null, given),
      "” was not right. ",
      el("bdi", null, explanation),
    );
  const input = choices.length
    ? el(
        "fieldset",
        null,
        el("legend", null, title),
        el(
          "div",
          { class: "options" },
          choices.map((one) =>
            choice(draft, name, one, { required: true }, el("span", { class: "words" }, one)),
          ),
        ),
      )
    : el(
        "label",
        { class: "labelled" },
        title,
        field(draft, name, { type: "number", step: "any", required: true }),
      );
  return el("div", { key: name, class: "options" }, input, mark);
}

export function checkForm(visit) {
  const { questions, tries, used } = visit.me.check;
  const draft = visit.answers("check");
  const name = (index) => `q${index}`;
  const answers = () =>
    questions.map(({ choices }, index) => (choices.length ? String : Number)(draft[name(index)]));
  const wrong = questions.filter((one) => one.wrong).length;
  const left = tries - used;
  const stakes = `You have ${count(left, used ? "more try" : "try", used ? "more tries" : "tries")}.`;
  const outcome = `${count(wrong, "answer was", "answers were")} not right. Change ${wrong > 1 ? "them" : "it"}, and check again.`;
  return form(
    { key: "check", class: "stack survey" },
    async () => {
      await visit.check(answers());
      // The marks push the outcome down, perhaps off the screen.
      requestAnimationFrame(() => document.getElementById("outcome")?.scrollIntoView({ block: "center" }));
    },
    el(
      "div",
      { class: "options" },
      el("h2", null, "Check that you have understood"),
      el("p", null, "You can take part only if you get every answer right. You may look back at the rules."),
    ),
    questions.map((one, index) => question(one, name(index), draft)),
    el(
      "p",
      { id: "outcome", role: "status", class: used ? "banner warn" : null },
      used > 0 && `${outcome} `,
      stakes,
    ),
    problem(visit.error),
    el("div", { class: "row" }, button("Check my answers", null, { class: "primary", off: visit.busy })),
  );
}
