// Choosing a value on each issue. A draft keeps each choice under its issue's place in the case.
import { choice, el, field, plainNumber } from "/static/for-games/page.js";
import { issuesOf, onStep, optionsOf, pointsFor } from "./points.js";
import { span } from "./sheet.js";
import { own, showValue } from "./words.js";

const MOST_BUTTONS = 8;

const chosen = (issue, held) => (issue.options ? held : onStep(issue, held));

/** The issues that have a choice so far. */
export function readTerms(draft, facts) {
  const pairs = issuesOf(facts).map(([name, issue], place) => [name, chosen(issue, draft[place])]);
  return Object.fromEntries(pairs.filter(([, value]) => value !== undefined));
}

export function writeTerms(draft, terms, facts) {
  for (const [place, [name]] of issuesOf(facts).entries()) draft[place] = String(terms[name]);
}

export const hasFault = (draft, facts) =>
  issuesOf(facts).some(([, issue], place) => draft[place] && chosen(issue, draft[place]) === undefined);

function buttons(draft, place, options, { group, worth, theirs }) {
  const one = (option) =>
    choice(
      draft,
      place,
      option,
      { group: `${group} ${place}`, key: option },
      own(option, { class: "words grow" }),
      option === theirs && el("span", { class: "badge" }, "offered"),
      worth && el("b", null, worth(option)),
    );
  return el("div", { class: "options" }, options.map(one));
}

function menu(draft, place, options, { name, worth }) {
  const oninput = ({ target }) => {
    draft[place] = options[target.selectedIndex - 1];
  };
  const one = (option) => el("option", { value: option }, worth ? `${option} (${worth(option)})` : option);
  return el(
    "select",
    { "aria-label": name, value: draft[place] ?? "", oninput },
    el("option", { value: "" }, "Choose…"),
    options.map(one),
  );
}

function range(draft, place, issue, { name, worth }) {
  const { min, max, step } = issue;
  const value = onStep(issue, draft[place]);
  const wrong = Boolean(draft[place]) && value === undefined;
  const oninput = ({ target }) => {
    draft[place] = String(Number(Number(target.value).toFixed(6)));
  };
  const slider = { type: "range", min, max, step, value: String(value ?? min), oninput };
  return [
    el(
      "div",
      { class: "line" },
      field(draft, place, {
        type: "number",
        min,
        max,
        step,
        class: "grow",
        "aria-label": name,
        "aria-invalid": wrong,
      }),
      worth && el("b", { class: "range-worth" }, value === undefined ? "" : `Worth ${worth(value)}`),
    ),
    el("input", { ...slider, "aria-label": `${name}, on a slider` }),
    el("p", { class: `preview ${wrong ? "fault" : ""}` }, `Choose from ${span(issue)}.`),
  ];
}

/** `group` keeps two pickers on one page apart. `offered` are terms to mark. */
export function picker(draft, facts, { group, withPoints, offered }) {
  return issuesOf(facts).map(([name, issue], place) => {
    const worth = withPoints && ((value) => plainNumber(pointsFor(facts, name, value)));
    const how = { group, name, worth, theirs: offered?.[name] };
    const many = issue.options?.length > MOST_BUTTONS;
    return el(
      "fieldset",
      { key: place, class: "pick" },
      el("legend", null, own(name)),
      issue.options
        ? (many ? menu : buttons)(draft, place, optionsOf(facts, name), how)
        : range(draft, place, issue, how),
      offered &&
        (many || !issue.options) &&
        el("p", { class: "quiet" }, "Offered: ", own(showValue(offered[name]))),
    );
  });
}
