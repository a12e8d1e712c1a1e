// Purchases and plans: how they are typed, and how they are put in words.
import { count, el, field, listed, named } from "/static/for-games/page.js";
import { cost, fault, overdrawn } from "./purchases.js";

export const buyers = (facts) => [facts.you, facts.partner];
export const number = (amount) => String(Number(amount.toPrecision(6)));
export const projectName = ({ name }) => name.replace(/^(project.)?/, "project ");
export const whom = (buyer, facts) => (buyer === facts.you ? "you" : named(buyer));

export function showPurchase(purchase) {
  const parts = Object.entries(purchase).filter(([, amount]) => amount);
  return parts.length ? listed(parts.map(([resource, amount]) => `${amount} ${resource}`)) : "nothing";
}

export function showPlan(terms, facts) {
  return buyers(facts)
    .filter((buyer) => terms[buyer])
    .map((buyer) => `${showPurchase(terms[buyer])} for ${whom(buyer, facts)}`)
    .join("; ");
}

export function writePlan(draft, terms, facts) {
  for (const [buyer, purchase] of Object.entries(terms)) {
    for (const resource of Object.keys(facts.supply))
      draft[`${buyer} ${resource}`] = String(purchase[resource] ?? "");
  }
}

/** The terms as typed, with a blank for none, or null if any is not a whole number. */
export function readPlan(draft, seats, facts) {
  const typed = (buyer) =>
    Object.keys(facts.supply).map((resource) => [resource, draft[`${buyer} ${resource}`]?.trim() ?? ""]);
  if (seats.flatMap(typed).some(([, text]) => !/^\d{0,6}$/.test(text))) return null;
  const purchase = (buyer) =>
    typed(buyer)
      .map(([resource, text]) => [resource, Number(text)])
      .filter(([, amount]) => amount);
  return Object.fromEntries(seats.map((buyer) => [buyer, Object.fromEntries(purchase(buyer))]));
}

export const isBlank = (draft) => !Object.values(draft).some((text) => text.trim());

/** A row of fields for each buyer, and a column for each resource. */
export function planFields(draft, seats, facts, what, described) {
  const resources = Object.keys(facts.supply);
  const cell = (buyer, resource) =>
    field(draft, `${buyer} ${resource}`, {
      inputmode: "numeric",
      maxlength: 6,
      placeholder: "0",
      "aria-label": `${what}: ${resource} for ${whom(buyer, facts)}`,
      "aria-describedby": described,
    });
  const row = (buyer) =>
    el(
      "tr",
      null,
      el("th", { scope: "row" }, named(whom(buyer, facts))),
      resources.map((resource) => el("td", null, cell(buyer, resource))),
    );
  return el(
    "table",
    { class: "plan" },
    el(
      "thead",
      null,
      el(
        "tr",
        null,
        ["Buyer", ...resources].map((name) => el("th", { scope: "col", class: "words" }, name)),
      ),
    ),
    el("tbody", null, seats.map(row)),
  );
}

/** Why the hub would refuse these purchases, as sentences. */
export function faults(terms, facts) {
  return Object.entries(terms).flatMap(([buyer, purchase]) => {
    const why = {
      kinds: `has more than ${count(facts.kinds, "kind")} of resource`,
      budget: `costs ${number(cost(facts, purchase))}, which is over the budget of ${number(facts.budget)}`,
    }[fault(facts, purchase)];
    return why ? [`The purchase for ${whom(buyer, facts)} ${why}.`] : [];
  });
}

export function overdraft(terms, facts) {
  const over = overdrawn(facts, terms);
  return over.length
    ? `That is more ${listed(over)} than the pool has, so nobody would earn anything.`
    : null;
}
