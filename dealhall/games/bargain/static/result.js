// How a negotiation ended, and how the payoff adds up.
import { count, el, mover, plainNumber } from "/static/for-games/page.js";
import { bonusesEarned, delayCosts, issuesOf, paidAt, pointsFor, roundsGone, score, sum } from "./points.js";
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
  return `${left.seat === episode.seat ? mover(left, episode) : namesOf([left.seat], episode)} walked away.`;
}

function delayInWords(episode, gross) {
  const { facts, rules } = episode;
  const gone = roundsGone(episode, paidAt(episode));
  if (!gone) return "It ended in the first exchange of offers, so nothing was lost to delay.";
  const share = facts.discount ** (gone / rules.turns);
  return [
    `The delay ${episode.open ? "counted as" : "was"} ${count(gone, "exchange")} of offers.`,
    facts.discount < 1 &&
      `That shrank ${plainNumber(gross)} to ${plainNumber(100 * share)}% of itself, which is ${plainNumber(gross * share)}.`,
    facts.delay_cost > 0 &&
      `At ${plainNumber(facts.delay_cost)} for each exchange, the delay cost you ${plainNumber(gone * facts.delay_cost)}${facts.discount < 1 ? " more" : ""}.`,
  ]
    .filter(Boolean)
    .join(" ");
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
  const deal = match && episode.table(match.table).deal;
  const said = match
    ? [
        `${deal.stand_in || deal.acceptance.stand_in ? "Your stand-in" : "You"} agreed with ${namesOf(others(match.table), episode)}.`,
        `No deal${delayCosts(facts) ? ", before any delay," : ""} was worth ${amount(facts.no_deal, facts)} to you.`,
        rules.market &&
          released.length > 0 &&
          `What you agreed with ${namesOf(released.flatMap(others), episode)} was dropped, since each of you keeps one deal at most.`,
      ]
    : [whyNone(episode), "So you get what no deal is worth to you."];
  return [
    el("p", { class: "words" }, said.filter(Boolean).join(" ")),
    pointsTable(["Issue", "Agreed", facts.unit], rows, ["Your result", "", plainNumber(payoff)]),
    delayCosts(facts) && el("p", null, delayInWords(episode, gross)),
    el("p", { class: "quiet" }, "Others may still be bargaining, so keep your role sheet to yourself."),
  ];
}
