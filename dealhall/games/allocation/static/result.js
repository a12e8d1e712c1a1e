// How a round ended, and how the payoff adds up.
import { count, el, listed, sums, who } from "/static/for-games/page.js";
import { buyers, projectName, showPlan, showPurchase, whom } from "./plans.js";
import { bestUse } from "./purchases.js";
import { talks } from "./words.js";

const words = (...parts) => el("p", { class: "words" }, parts);

function overdraft({ terms, overdrawn }, facts) {
  const excess = (resource) => {
    const taken = buyers(facts).map((buyer) => terms[buyer][resource] ?? 0);
    const parts = buyers(facts).map((buyer, index) => `${taken[index]} for ${whom(buyer, facts)}`);
    return `Of ${resource}, ${listed(parts)} make ${taken[0] + taken[1]}, and the pool has only ${facts.supply[resource]}. `;
  };
  return words(overdrawn.map(excess), "When the pool is overdrawn, nobody earns anything.");
}

function arithmetic({ terms }, { facts, result }) {
  const rows = facts.buys_for.flatMap((buyer) => {
    const { runs, left } = bestUse(facts, buyer, terms[buyer]);
    const whose = buyer === facts.you ? "Your" : "Their";
    const run = ({ project, times }) => [
      `${whose} ${projectName(project)} (${showPurchase(project.needs)}) ran ${count(times, "time")}, at ${count(project.reward, "point")} each`,
      times * project.reward,
    ];
    const spare = Object.values(left).some(Boolean);
    return [
      ...runs.map(run),
      spare && [`${showPurchase(left)} left over, which can run none of ${whose.toLowerCase()} projects`, 0],
      !spare && !runs.length && [`Nothing was bought for ${whom(buyer, facts)}`, 0],
    ];
  });
  return sums(...rows, ["Your result", count(result.payoff, "point")]);
}

function keptTo(agreed, { terms }, episode) {
  if (!agreed) return "No plan stood agreed.";
  const { facts } = episode;
  const differs = (buyer) =>
    Object.keys(facts.supply).some((name) => (agreed[buyer][name] ?? 0) !== (terms[buyer][name] ?? 0));
  const strayed = buyers(facts).filter(differs);
  return strayed.length
    ? `${listed(strayed.map((buyer) => who(buyer, episode)))} departed from the agreed plan, which was ${showPlan(agreed, facts)}.`
    : "You both kept to the agreed plan.";
}

export function result(episode) {
  const { facts } = episode;
  const [table] = episode.tables;
  const settlement = episode.events.find(({ type }) => type === "settlement");
  const commit = table.made.find(({ type }) => type === "commit");
  return [
    words(
      !commit && "You committed no purchase in time. ",
      commit?.stand_in && "Your stand-in made your purchase. ",
      `Bought: ${showPlan(settlement.terms, facts)}.`,
    ),
    settlement.overdrawn.length ? overdraft(settlement, facts) : arithmetic(settlement, episode),
    talks(episode) && words(keptTo(table.deal?.terms, settlement, episode)),
  ];
}
