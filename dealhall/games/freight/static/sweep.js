// Offers at many tables at once: one price from a shipper, or one profit from a carrier.
import { button, count, dollars, el, form } from "/static/for-games/page.js";
import { readDollars } from "./amounts.js";
import { alreadyOffered, earns, isLegal, selling } from "./prices.js";
import { outcome, priceField } from "./table.js";

/** Each offer takes along the words that were typed at its table. */
function offerAll(play, tables, price) {
  for (const table of tables) play.move(table, { type: "offer", terms: { price: price(table) } });
}

export function sweep(play) {
  const { episode, seat } = play;
  const carrier = selling(episode);
  const draft = seat.draft("every table");
  const { cents, fault } = readDollars(draft.price);
  const price = (table) => cents + (carrier ? table.facts.lane_price : 0);
  const due = episode.tables.filter((table) => !table.ended && seat.due(table));
  const legal = cents === undefined ? [] : due.filter((table) => isLegal(episode, table, price(table)));
  const chosen = legal.filter((table) => !alreadyOffered(episode, table, price(table)));
  const ready = (tables) => tables.length > 0 && tables.every((table) => seat.can(table, "offer"));
  const repeatable = due.filter((table) => table.latest && isLegal(episode, table, table.latest.terms.price));

  function preview() {
    if (fault || cents === undefined)
      return (
        fault ??
        (carrier ? "Each offer is your cost plus this much." : "One offer, sent to every open table.")
      );
    if (cents < 0 && !carrier) return "A price cannot be below $0.";
    const amount = carrier ? `A profit of ${dollars(cents)}` : dollars(cents);
    return [
      chosen.length
        ? `${amount} goes to ${count(chosen.length, "table")}. You would ${outcome(earns(episode, chosen[0], price(chosen[0])))} if a deal is kept.`
        : `${amount} can go to no table now.`,
      due.length > legal.length && `It is not allowed at ${count(due.length - legal.length, "table")}.`,
      legal.length > chosen.length &&
        `It skips ${count(legal.length - chosen.length, "table")} with an offer as good or better.`,
    ]
      .filter(Boolean)
      .join(" ");
  }

  function submit() {
    if (!ready(chosen)) return;
    offerAll(play, chosen, price);
    draft.price = "";
  }

  const label = carrier ? "Profit at every table" : "Price at every table";
  const repeat = () => offerAll(play, repeatable, (table) => table.latest.terms.price);
  return form(
    { key: "sweep", class: "card sweep" },
    submit,
    el("strong", { "aria-hidden": true }, label),
    el(
      "div",
      { class: "line" },
      priceField(draft, label, "sweep-preview"),
      button("Offer to all", null, { class: "primary", off: !ready(chosen) }),
    ),
    el(
      "p",
      {
        id: "sweep-preview",
        class: `preview grow ${fault ? "fault" : cents === undefined ? "" : "understood"}`,
      },
      preview(),
    ),
    !episode.open && button("Repeat my last offers", repeat, { off: !ready(repeatable) }),
  );
}
