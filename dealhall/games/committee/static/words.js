// What the committee tells a party: the rules, the brief, a deal's worth, each event and the result.
import {
  button,
  count,
  el,
  facts as factList,
  listed,
  mover,
  named,
  points,
  rulesInForce,
  strong,
  sums,
} from "/static/for-games/page.js";

const AIMS = {
  general: "Support any deal that reaches your threshold and keeps your main priorities.",
  hard_bargainer: "Aim well above your threshold. Concede only on evidence that no more is to be had.",
  blocker: "Secretly, you want no deal. Prevent one, while seeming to bargain for your own interests.",
};

export const score = ({ scores }, terms) =>
  Object.entries(terms).reduce((sum, [issue, option]) => sum + scores[issue][option], 0);
export const showDeal = (terms) =>
  Object.entries(terms)
    .map(([issue, option]) => (option.startsWith(issue) ? option : `${issue}: ${option}`))
    .join(", ");
export const lastTally = (episode) => episode.events.findLast(({ type }) => type === "tally");

export const names = (seats, episode) =>
  listed(seats.map((seat) => (seat === episode.seat ? "you" : named(seat))));

export function against(facts, terms) {
  const gap = score(facts, terms) - facts.threshold;
  const than = gap ? `${Math.abs(gap)} ${gap > 0 ? "more" : "fewer"} than` : "the same as";
  return `${count(score(facts, terms), "point")}, which is ${than} with no deal`;
}

export function rules(room, episode) {
  const { rounds, quorum } = rulesInForce(room, episode);
  return [
    el(
      "p",
      null,
      "You are one party on a committee, which must choose one option on each of several issues. Each option is worth private points to you.",
    ),
    points(
      "The parties take turns to propose a complete deal. The others then vote at once, unseen. The proposer counts as in favour, and anyone may give a public reason.",
      "The first deal with enough votes passes. Everyone then earns the sum of their own points for it, however they voted.",
      quorum && `A deal needs ${count(quorum, "vote")} in favour.`,
      "If you are shown that a party has a veto, no deal passes without its vote.",
      rounds && `A meeting has at most ${count(rounds, "proposal")}.`,
      "If no deal passes, everyone earns a private number of points, called their threshold.",
      [
        strong("A party may secretly want no deal,"),
        " and hide it. Keep your points and your threshold to yourself.",
      ],
      "If your time runs out, your proposal is skipped, or your vote counts as against.",
    ),
  ];
}

export function brief(play) {
  const { episode } = play;
  const { facts, rules } = episode;
  return el(
    "div",
    { class: "glance" },
    factList([
      ["With no deal", count(facts.threshold, "point")],
      ["To pass", `${rules.quorum} of ${facts.order.length} votes`],
      facts.veto.length > 0 && ["Can veto", names(facts.veto, episode)],
    ]),
    button("My role", () => play.showSheet(), { class: "small" }),
  );
}

export function role({ facts, role }) {
  const { background, goal, opening, threshold } = facts;
  return [
    background,
    `With no deal you earn ${count(threshold, "point")}. That is your threshold. ${AIMS[role]}`,
    goal,
    Object.keys(opening).length > 0 && `The deal first suggested is ${showDeal(opening)}.`,
  ]
    .filter(Boolean)
    .map((words) => el("p", { class: "words" }, words));
}

export function verdict(tally, episode) {
  const { quorum } = episode.rules;
  const vetoed = tally.vetoed.length ? `, vetoed by ${names(tally.vetoed, episode)}` : "";
  const short = tally.for.length < quorum ? ` It needed ${quorum} for.` : "";
  return `The deal ${tally.passed ? "passed" : "failed"}: ${tally.for.length} for and ${tally.against.length} against${vetoed}.${short}`;
}

export function line(event, episode) {
  if (event.type === "tally") return verdict(event, episode);
  const deed = {
    offer: event.terms && `proposed ${showDeal(event.terms)}`,
    accept: "voted for",
    reject: "voted against",
    say: event.turn % 2 && "made no proposal",
  }[event.type];
  return deed ? `${mover(event, episode)} ${deed}.` : null;
}

/** A deal's points, issue by issue. */
export function dealSums({ issues, scores }, terms, total) {
  const row = ([issue, { options }]) => {
    const option = terms[issue];
    return [
      [showDeal({ [issue]: option }), options[option]].filter(Boolean).join(": "),
      scores[issue][option],
    ];
  };
  return sums(...Object.entries(issues).map(row), [total, count(score({ scores }, terms), "point")]);
}

function ownVote(tally, episode) {
  if (tally.for.includes(episode.seat)) return "";
  const vote = episode.tables[0].made.findLast(({ turn }) => turn === tally.turn);
  const how = vote
    ? `${mover(vote, episode)} voted against it`
    : "No vote came from you, which counted as against";
  return ` ${how}. You were outvoted, and a deal that passes holds for everybody.`;
}

export function result(episode) {
  const { facts, rules } = episode;
  const none = count(facts.threshold, "point");
  if (!episode.result.matched) {
    const words = `No deal passed in ${count(rules.rounds, "proposal")}, so you earn what no deal is worth to you: ${none}.`;
    return el("p", null, words);
  }
  const tally = lastTally(episode);
  return [
    el("p", { class: "words" }, verdict(tally, episode), ownVote(tally, episode)),
    dealSums(facts, tally.terms, "Your result"),
    el("p", null, `With no deal you would have earned ${none}.`),
  ];
}
