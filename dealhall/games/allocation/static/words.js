// What the allocation game tells a buyer: the rules, the brief and each event.
import {
  count,
  el,
  facts as factList,
  listed,
  mover,
  points,
  rulesInForce,
  strong,
} from "/static/for-games/page.js";
import { number, projectName, showPlan, showPurchase } from "./plans.js";

export const talks = ({ rules }) => rules.baseline === "none" || rules.baseline === "transparent";

const SIGHT = {
  none: "You see only your own projects.",
  no_talk: "You see only your own projects.",
  transparent: "You both see each other's projects.",
  oracle: "You play alone. You see both buyers' projects, buy for both, and earn both rewards.",
};
const ENDING = {
  false: "You can commit on any of your turns. Committing ends the talk, and the other must then commit too.",
  true: "Nobody can commit until the talk is over. You are then both shown what stands agreed.",
};

function talk(rules) {
  if (rules.baseline === "no_talk") return ["There is no talk. You both commit a purchase at once, unseen."];
  if (!talks({ rules })) return [];
  return [
    "First you take turns to talk. On your turn you can send a message, propose a plan for both purchases, accept or reject theirs, or end the talk. If your time runs out, you pass.",
    rules.exchanges && `Each of you has at most ${count(rules.exchanges, "turn")} to talk.`,
    [strong("An agreed plan binds nobody."), " Only committing does: it locks your own purchase, unseen."],
    ENDING[rules.readback],
  ];
}

/** Nothing lasts beyond a block, which people know as a part. */
function betweenRounds({ baseline, partner, projects, episodes }) {
  if (episodes === 1) return [];
  const span = episodes ? `For ${episodes} rounds in a row` : "Within each part of the event";
  const partners = {
    stable: `${span}, you keep the same partner.`,
    shifting: "If Buyer 2 is a program, it starts each round with no memory of earlier ones.",
  };
  const lists = { fixed: `${span}, the projects stay the same.`, changing: "Each round has new projects." };
  return [baseline && baseline !== "oracle" && partners[partner], lists[projects]];
}

export function rules(room, episode) {
  const rules = rulesInForce(room, episode);
  return [
    el(
      "p",
      null,
      "Two buyers buy resources from one shared pool, each with a budget. Each has projects that turn resources into points. Their projects have the same names, but different needs.",
    ),
    points(
      "A project can be run many times. If one needs 2 units and pays 5 points, then 6 units earn 15. A purchase is always put to its best use. Leftovers and unspent budget are worth nothing.",
      strong(
        "If the two purchases together take more of any resource than the pool has, nobody earns anything.",
      ),
      SIGHT[rules.baseline],
      ...talk(rules),
      "To buy, you commit a purchase, which is final. If your time runs out when you must commit, you buy nothing.",
      ...betweenRounds(rules),
    ),
  ];
}

const spending = ({ budget, kinds, supply }) =>
  `${number(budget)}${kinds < Object.keys(supply).length ? `, on at most ${kinds} of the resources` : ""}`;

function amounts(facts) {
  const pool = Object.entries(facts.supply).map(([resource, supply]) => [
    `${resource} costs ${number(facts.costs[resource])} each`,
    `${supply} in the pool`,
  ]);
  const projects = (list, whose) =>
    list &&
    factList(
      list.map((one) => [`${whose} ${projectName(one)}`, `${showPurchase(one.needs)} pays ${one.reward}`]),
    );
  return [
    factList([
      ...pool,
      [facts.buys_for.length > 1 ? "Each buyer may spend" : "You may spend", spending(facts)],
    ]),
    projects(facts.projects, "Your"),
    projects(facts.partner_projects, "Their"),
  ];
}

export const brief = ({ episode }) => amounts(episode.facts);

export function key({ facts }) {
  const names = Object.keys(facts.supply);
  const [first] = facts.projects;
  return el(
    "p",
    { class: "words" },
    `The pool has ${listed(names)}. Each buyer has a budget of ${number(facts.budget)} to buy units with`,
    facts.kinds < names.length &&
      `, and may buy at most ${count(facts.kinds, "kind")} of those ${names.length}`,
    `. Spending costs no points. “${showPurchase(first.needs)} pays ${first.reward}” means that each run of the project uses ${showPurchase(first.needs)} and earns ${count(first.reward, "point")}.`,
  );
}

export const sheet = (episode) => [key(episode), amounts(episode.facts)];

export function line(event, episode) {
  const { type, seat, terms, overdrawn } = event;
  const { facts } = episode;
  const maker = seat && mover(event, episode);
  if (type === "offer") return `${maker} proposed ${showPlan(terms, facts)}.`;
  if (type === "accept" || type === "reject") return `${maker} ${type}ed the plan.`;
  if (type === "say") return `${maker} passed.`;
  if (type === "leave") return `${maker} ended the talk.`;
  if (type === "locked") return `${maker} committed a purchase, unseen.`;
  if (type === "readback")
    return `The talk is over. What stands agreed: ${terms ? showPlan(terms, facts) : "nothing"}.`;
  if (type !== "settlement") return null;
  return `Bought: ${showPlan(terms, facts)}.${overdrawn.length ? ` That is more ${listed(overdrawn)} than the pool has.` : ""}`;
}
