// What the committee tells a party: the rules, the brief, a deal's worth, each event and the result.
import { count, el, facts as factList, listed, points, who } from "/static/for-games/page.js";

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

export function against(facts, terms) {
  const gap = score(facts, terms) - facts.threshold;
  return `${count(score(facts, terms), "point")}, ${gap ? `${Math.abs(gap)} ${gap > 0 ? "above" : "below"}` : "exactly"} your threshold`;
}

export function rules() {
  return [
    el(
      "p",
      null,
      "You sit on a committee that must choose one option on each of several issues. Each option is worth private points to you.",
    ),
    points(
      "In each round, one party proposes a complete deal. The others vote at once, unseen. The proposer counts as in favour, and anyone may give a public reason.",
      "The first deal with enough votes passes, unless a party with a veto is against it. Everyone then earns their points for it, however they voted.",
      "If no deal passes, everyone earns their private threshold.",
      [
        el("strong", null, "A party may secretly want no deal,"),
        " and hide it. Keep your points and your threshold to yourself.",
      ],
      "If your time runs out, your proposal is skipped, or your vote counts as against.",
    ),
  ];
}

export function brief({ episode }) {
  const { facts, rules, role } = episode;
  return [
    factList([
      ["Your threshold", count(facts.threshold, "point")],
      ["To pass", `${rules.quorum} of ${facts.order.length} votes`],
      facts.veto.length > 0 && ["Veto", listed(facts.veto.map((seat) => who(seat, episode)))],
    ]),
    factList(
      Object.entries(facts.scores).map(([issue, options]) => [
        `Points on ${issue}`,
        Object.values(options).join(" · "),
      ]),
    ),
    el("p", { class: "quiet" }, AIMS[role]),
  ];
}

export function verdict(tally, episode) {
  const vetoed = tally.vetoed.length
    ? `, vetoed by ${listed(tally.vetoed.map((seat) => who(seat, episode)))}`
    : "";
  return `The deal ${tally.passed ? "passed" : "failed"}: ${tally.for.length} for and ${tally.against.length} against${vetoed}.`;
}

export function line(event, episode) {
  if (event.type === "tally") return verdict(event, episode);
  const deed = {
    offer: event.terms && `proposed ${showDeal(event.terms)}`,
    accept: "voted for",
    reject: "voted against",
    say: "made no proposal",
  }[event.type];
  return deed ? `${who(event.seat, episode)} ${deed}.` : null;
}

export function result(episode) {
  const tally = lastTally(episode);
  if (!episode.result.matched)
    return el(
      "p",
      null,
      `No deal passed in ${count(episode.rules.rounds, "round")}, so you earn your threshold.`,
    );
  return el(
    "p",
    { class: "words" },
    `${verdict(tally, episode)} It was ${showDeal(tally.terms)}, which gives you ${against(episode.facts, tally.terms)}.`,
  );
}
