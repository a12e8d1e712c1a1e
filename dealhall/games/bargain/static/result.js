// How a negotiation ended, and how the payoff adds up.
import { el, plainNumber } from "/static/for-games/page.js";
import { bonusesEarned, delayCosts, issuesOf, pointsFor, score, sum } from "./points.js";
import { pointsTable } from "./sheet.js";
import { amount, namesOf, showValue, signed } from "./words.js";

export function headline({ result, facts }) {
  return `${result.matched ? "Deal" : "No deal"}: you get ${amount(result.payoff, facts)}`;
}

function whyNone(episode) {
  const [table] = episode.tables;
  if (episode.result.released.length) return "Everybody you agreed with kept another deal.";
  if (episode.rules.market) return "You agreed at none of your tables.";
  const left = table.events.find(({ type }) => type === "leave");
  if (!left) return "Time ran out before an offer was agreed.";
  return `${left.seat === episode.seat ? "You" : namesOf([left.seat], episode)} walked away.`;
}

export function result(episode) {
  const { facts, rules } = episode;
  const { payoff, released } = episode.result;
  const match = episode.events.find(({ type }) => type === "match");
  const gross = match ? score(facts, match.terms) : facts.no_deal;
  const issue = ([name]) => [
    name,
    showValue(match.terms[name]),
    plainNumber(pointsFor(facts, name, match.terms[name])),
  ];
  const bonuses = match ? bonusesEarned(facts, match.terms) : [];
  const rows = [
    ...(match ? issuesOf(facts).map(issue) : [["No deal", "", plainNumber(gross)]]),
    bonuses.length > 0 && ["Bonuses", `${bonuses.length} met`, signed(sum(bonuses.map((one) => one.points)))],
    delayCosts(facts) && ["Delay", "", signed(sum([payoff, -gross]))],
  ].filter(Boolean);
  const others = (id) => episode.table(id).others;
  const said = match
    ? [
        `You agreed with ${namesOf(others(match.table), episode)}.`,
        `No deal${delayCosts(facts) ? ", before any delay," : ""} was worth ${amount(facts.no_deal, facts)} to you.`,
        rules.market &&
          released.length > 0 &&
          `What you agreed with ${namesOf(released.flatMap(others), episode)} has lapsed.`,
      ]
    : [whyNone(episode)];
  return [
    el("p", { class: "words" }, said.filter(Boolean).join(" ")),
    pointsTable(["Issue", "Agreed", facts.unit], rows, ["Your result", "", plainNumber(payoff)]),
    el("p", { class: "quiet" }, "Others may still be bargaining, so keep your role sheet to yourself."),
  ];
}
