// What the allocation game tells a buyer: the rules, the brief, each event and the result.
import { count, el, facts as factList, listed, points, who } from "/static/for-games/page.js";
import { buyers, number, showPlan, showPurchase } from "./plans.js";

export const talks = ({ rules }) => rules.baseline === "none" || rules.baseline === "transparent";

/** Before play there is no `episode`, and what is said must hold in whichever condition follows. */
function turns(episode) {
  const late = "If time runs out when you must commit, you buy nothing.";
  if (episode?.rules.baseline === "oracle")
    return ["There is no talk. You see both buyers' projects, buy for both, and earn both rewards.", late];
  if (episode && !talks(episode))
    return ["There is no talk. You both commit a purchase at once, unseen.", late];
  const ending = episode?.rules.readback
    ? "Nobody can commit until the talk is over. You are then both shown what stands agreed."
    : "Committing ends the talk.";
  return [
    `${episode ? "You take turns to talk" : "Where there is talk, you take turns"}. On your turn you can send a message, propose a plan for both purchases, or accept or reject theirs.`,
    [
      el("strong", null, "An agreed plan binds nobody."),
      " Only committing does: it locks your own purchase, unseen.",
      episode && ` ${ending}`,
    ],
    `If time runs out on a turn of talk, you pass. ${late}`,
  ];
}

export function rules(_room, episode) {
  return [
    el(
      "p",
      null,
      "You and another buyer draw on one pool of resources. Each of you has projects of your own, with the same names but different needs.",
    ),
    points(
      "A project needs set quantities, pays a reward, and can be run many times. You earn the most that your purchase can run. Leftovers and unspent budget are worth nothing.",
      el("strong", null, "If the two purchases together exceed the supply of any resource, you both earn 0."),
      ...turns(episode),
    ),
  ];
}

export function brief({ episode: { facts } }) {
  const pool = Object.entries(facts.supply).map(([resource, supply]) => [
    `Supply of ${resource}`,
    `${supply} at ${number(facts.costs[resource])} each`,
  ]);
  const projects = (list, whose) =>
    list &&
    factList(
      list.map(({ name, needs, reward }) => [
        `${whose} ${name.replace(/^(project.)?/, "project ")}`,
        `${showPurchase(needs)} → ${reward}`,
      ]),
    );
  return [
    factList([...pool, ["Budget", `${number(facts.budget)}, on ${count(facts.kinds, "kind")}`]]),
    projects(facts.projects, "Your"),
    projects(facts.partner_projects, "Their"),
  ];
}

export function line({ type, seat, terms, overdrawn }, episode) {
  const { facts } = episode;
  const mover = seat && who(seat, episode);
  if (type === "offer") return `${mover} proposed ${showPlan(terms, facts)}.`;
  if (type === "accept" || type === "reject") return `${mover} ${type}ed the plan.`;
  if (type === "say") return `${mover} passed.`;
  if (type === "leave") return `${mover} ended the talk.`;
  if (type === "locked") return `${mover} committed a purchase, unseen.`;
  if (type === "readback")
    return `The hub reads back what stands agreed: ${terms ? showPlan(terms, facts) : "nothing"}.`;
  if (type !== "settlement") return null;
  return `Bought: ${showPlan(terms, facts)}.${overdrawn.length ? ` That overdraws ${listed(overdrawn)}, so both earn 0.` : ""}`;
}

export function result(episode) {
  const { facts } = episode;
  const settlement = episode.events.find(({ type }) => type === "settlement");
  const agreed = episode.tables[0].deal?.terms;
  const differs = (buyer) =>
    Object.keys(facts.supply).some((r) => (agreed[buyer][r] ?? 0) !== (settlement.terms[buyer][r] ?? 0));
  const strayed = agreed
    ? buyers(facts)
        .filter(differs)
        .map((buyer) => who(buyer, episode))
    : [];
  const kept = strayed.length
    ? `${listed(strayed)} departed from the agreed plan, which was ${showPlan(agreed, facts)}.`
    : "You both kept to the agreed plan.";
  return [
    el(
      "p",
      { class: "words" },
      line(settlement, episode),
      !settlement.overdrawn.length && " The pool covered both purchases.",
    ),
    talks(episode) && el("p", { class: "words" }, agreed ? kept : "No plan stood agreed."),
  ];
}
