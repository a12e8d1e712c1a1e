// The role sheet: the story, the person's own brief, and their points.
import { count, el, listed, plainNumber, points } from "/static/for-games/page.js";
import { issuesOf, optionsOf } from "./points.js";
import { amount, namesOf, own, showValue, signed } from "./words.js";

const MOST_UNFOLDED = 12;

const prose = (text) => text && el("p", { class: "words", dir: "auto" }, text.trim());
const folded = (many, summary, body) =>
  many ? el("details", null, el("summary", null, summary), body) : body;

export function pointsTable(heads, rows, foot) {
  const row = ([name, ...cells]) =>
    el(
      "tr",
      null,
      el("th", { scope: "row" }, own(name)),
      cells.map((cell, at) => el("td", { class: at === cells.length - 1 ? "number" : null }, own(cell))),
    );
  const head = (text, at) =>
    el("th", { scope: "col", class: at === heads.length - 1 ? "number" : null }, own(text));
  return el(
    "table",
    { class: "worths" },
    el("thead", null, el("tr", null, heads.map(head))),
    el("tbody", null, rows.map(row)),
    foot && el("tfoot", null, row(foot)),
  );
}

export const span = ({ min, max, step }) =>
  `${showValue(min)} to ${showValue(max)}, in steps of ${showValue(step)}`;

function issueTable(facts, [name, issue]) {
  const given = facts.points[name];
  const pairs = issue.options ? optionsOf(facts, name).map((option) => [option, given[option]]) : given;
  if (!issue.options && given.every(([, worth]) => worth === 0)) {
    const words = `Any value from ${span(issue)}. By itself, it is worth nothing to you.`;
    return el(
      "div",
      { class: "issue" },
      el("h3", null, own(name)),
      prose(issue.about),
      el("p", { class: "quiet" }, words),
    );
  }
  const rows = pairs.map(([value, worth]) => [showValue(value), plainNumber(worth)]);
  return el(
    "div",
    { class: "issue" },
    el("h3", null, own(name)),
    issue.about && el("p", { class: "quiet" }, own(issue.about)),
    folded(
      rows.length > MOST_UNFOLDED,
      count(rows.length, "value"),
      pointsTable([issue.options ? "Option" : "At", facts.unit], rows),
    ),
    !issue.options &&
      el(
        "p",
        { class: "quiet" },
        `Any value from ${span(issue)}. Between those above, its worth changes evenly.`,
      ),
  );
}

function bonuses(facts) {
  const allowed = (one) => (Array.isArray(one) ? [...new Set(one)].map(showValue).join(" to ") : one);
  const when = (bonus) =>
    listed(Object.entries(bonus.when).map(([name, some]) => `${name} is ${some.map(allowed).join(" or ")}`));
  const rows = facts.bonuses.map((bonus) => [when(bonus) || "Always", signed(bonus.points)]);
  return el(
    "div",
    { class: "issue" },
    el("h3", null, "Bonuses"),
    el("p", { class: "quiet" }, "These combinations count too. The totals that you are shown include them."),
    folded(
      rows.length > MOST_UNFOLDED,
      count(rows.length, "bonus", "bonuses"),
      pointsTable(["When", facts.unit], rows),
    ),
  );
}

function terms(episode) {
  const { facts, rules, open, tables } = episode;
  const rounds = count(rules.turns, "exchange");
  const perRound = facts.delay_cost > 0 && [
    "Each exchange of offers costs you ",
    own(amount(facts.delay_cost, facts)),
    ". ",
  ];
  const shrinks =
    facts.discount < 1 &&
    `Your result shrinks with each exchange of offers, to ${plainNumber(100 * facts.discount)}% by the end. `;
  return points(
    ["With no deal, you get ", el("strong", null, own(amount(facts.no_deal, facts))), "."],
    (perRound || shrinks) && [
      el("strong", null, "Delay costs you,"),
      " with a deal or without. ",
      open && `The time until the bell counts as about ${rounds}. `,
      perRound,
      shrinks,
      "The totals that you are shown allow for it.",
    ],
    !open && `In an exchange, each side moves once. After ${rounds} come the last answers.`,
    rules.sides > 2 &&
      `A deal needs ${namesOf([...tables[0].others, episode.seat], episode)} to accept the same offer.`,
    rules.market &&
      `This is a market, where you bargain at ${count(tables.length, "table")}. You may agree at several, and so may the others. At the end you keep one deal at most: the best for you that its other side does not give up for a better one.`,
  );
}

export function sheet(episode) {
  const { facts } = episode;
  return [
    facts.title && el("h2", null, own(facts.title)),
    prose(facts.story),
    el("h2", null, "For your eyes only: ", own(facts.side)),
    prose(facts.brief),
    terms(episode),
    el("h2", null, "What a deal is worth to you"),
    issuesOf(facts).length > 1 &&
      el("p", { class: "quiet" }, "A deal has one choice on each issue. Your result is their sum."),
    el(
      "div",
      { class: "issues" },
      issuesOf(facts).map((issue) => issueTable(facts, issue)),
    ),
    facts.bonuses.length > 0 && bonuses(facts),
  ];
}
