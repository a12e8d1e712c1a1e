// One freight table as a card. Its parts keep their size, so that no button slides under a finger.
import {
  button,
  chatField,
  dollars,
  el,
  field,
  form,
  named,
  setback,
  transcript,
} from "/static/for-games/page.js";
import { readDollars } from "./amounts.js";
import { alreadyOffered, earns, isLegal, limits, mayAccept, selling } from "./prices.js";

export function outcome(amount) {
  return amount < 0 ? `lose ${dollars(-amount)}` : `earn ${dollars(amount)}`;
}

/** A table's state in a word or two, and its tone. */
export function standing(table, play) {
  const { episode, seat } = play;
  if (table.deal && !episode.result) return ["Deal", "tint"];
  if (table.deal)
    return episode.result.released.includes(table.id) ? ["Not matched", "warn"] : ["Matched", "good"];
  if (table.ended || episode.result) return ["No deal", "closed"];
  if (play.awaits(table)) return ["Your move", "due"];
  return [seat.sent(table) ? "Sent" : "Waiting", ""];
}

export function priceField(draft, label, described) {
  const props = {
    inputmode: "decimal",
    enterkeyhint: "send",
    maxlength: 24,
    "aria-label": label,
    "aria-describedby": described,
  };
  return el("span", { class: "dollars grow" }, field(draft, "price", props));
}

function theirOffer(table, play, other) {
  const { episode, seat } = play;
  const { offer, terms } = table.theirs ?? {};
  const allowed = terms && mayAccept(episode, table, terms.price);
  const loss = allowed && earns(episode, table, terms.price) < 0;
  const answer = (type, act, off, tone) =>
    button(named(type), () => act.call(play, table, { type, offer }), {
      class: `small ${tone}`,
      off: off || !seat.can(table, type),
      about: offer,
      "aria-label": terms ? `${named(type)} ${dollars(terms.price)} from ${other}` : null,
    });
  const past = selling(episode) ? "Below your floor" : "Above your load's worth";
  return el(
    "div",
    { key: "theirs", class: "theirs" },
    el("span", { class: "quiet" }, selling(episode) ? "They bid" : "They ask"),
    el("strong", { key: offer, class: terms ? "price fresh" : "price" }, terms ? dollars(terms.price) : "—"),
    el(
      "span",
      { class: loss ? "quiet fault" : "quiet" },
      !terms
        ? "No offer stands"
        : allowed
          ? `You would ${outcome(earns(episode, table, terms.price))}`
          : past,
    ),
    el(
      "div",
      { class: "answers" },
      answer("accept", play.bind, !allowed, loss ? "danger" : "primary"),
      answer("reject", play.move, !terms, ""),
    ),
  );
}

function preview(table, play, { cents, fault }) {
  const { episode, seat } = play;
  const held = seat.sent(table);
  if (fault) return [fault, "fault"];
  if (cents === undefined) {
    if (held) return [`Sent: ${held.type}${held.terms ? ` ${dollars(held.terms.price)}` : ""}.`, ""];
    const mine = table.mine?.terms.price;
    return [
      mine === undefined
        ? ""
        : `Your ${dollars(mine)} stands: you would ${outcome(earns(episode, table, mine))}.`,
      "",
    ];
  }
  if (!isLegal(episode, table, cents))
    return [`${dollars(cents)} is too ${cents > limits(episode, table).max ? "high" : "low"}.`, "fault"];
  const hint = alreadyOffered(episode, table, cents) ? " Theirs is as good." : "";
  return [`${dollars(cents)} would ${outcome(earns(episode, table, cents))}.${hint}`, "understood"];
}

function offerForm(table, play, other) {
  const { episode, seat } = play;
  const draft = play.draft(table);
  const typed = readDollars(draft.price);
  const legal = typed.cents !== undefined && isLegal(episode, table, typed.cents);
  const { min, max } = limits(episode, table);
  const [words, tone] = preview(table, play, typed);
  const id = `preview-${table.id}`;
  return form(
    { key: "offer", class: "offer" },
    () => legal && play.move(table, { type: "offer", terms: { price: typed.cents } }, ["price"]),
    el(
      "div",
      { class: "line" },
      priceField(draft, `Your price for ${other}`, id),
      button("Offer", null, { off: !legal || !seat.can(table, "offer") }),
    ),
    el(
      "div",
      { id, class: "preview" },
      el(
        "p",
        null,
        min === null ? `Allowed: up to ${dollars(max)}` : `Allowed: ${dollars(min)} to ${dollars(max)}`,
      ),
      el("p", { class: tone }, words),
    ),
  );
}

function chat(table, play, other) {
  const draft = play.draft(table);
  const { open } = play.episode;
  const ready = open && !play.muted && Boolean(draft.text?.trim());
  return form(
    { key: "chat", class: "line chat" },
    () => ready && play.move(table, { type: "say" }),
    chatField(draft, play, `Message to ${other}`, open ? "Message" : "Message, sent with your move"),
    open && button("Say", null, { class: "small", off: !ready || !play.seat.can(table, "say") }),
  );
}

function closed(table, { episode }) {
  const left = table.events.find((event) => event.type === "leave");
  if (!table.deal) {
    const why = !left
      ? "Time ran out."
      : left.seat === episode.seat
        ? "You left this table."
        : `${named(left.seat)} left.`;
    return el("div", { key: "closed", class: "closing quiet" }, why);
  }
  const { price } = table.deal.terms;
  const pending = `You ${outcome(earns(episode, table, price))} only if the clearinghouse keeps this deal.`;
  return el(
    "div",
    { key: "closed", class: "closing" },
    el("strong", { class: "price" }, dollars(price)),
    !episode.result && [el("strong", null, "Not yet a match"), el("p", { class: "quiet" }, pending)],
  );
}

export function tableCard(table, play) {
  const { episode, seat } = play;
  const other = named(table.others[0]);
  const [state, tone] = standing(table, play);
  const open = !table.ended && !episode.result;
  const trouble = setback(table, play);
  const leave = () =>
    play.confirm(
      table,
      { type: "leave" },
      {
        title: `Leave ${other}?`,
        body: "The table closes for the day, with no deal.",
        yes: "Leave the table",
      },
    );
  return el(
    "section",
    {
      key: table.id,
      id: `table-${table.id}`,
      class: `card table is-${tone || "waiting"}`,
      tabindex: -1,
      "aria-label": other,
    },
    el(
      "div",
      { key: "head", class: "line" },
      el("h2", null, other),
      el("span", { class: `badge ${tone}` }, state),
      open &&
        button("Leave", leave, {
          class: "small leave",
          off: !seat.can(table, "leave"),
          "aria-label": `Leave ${other}`,
        }),
    ),
    selling(episode) &&
      el(
        "p",
        { key: "lane", class: "quiet lane" },
        "Lane's price ",
        el("strong", null, dollars(table.facts.lane_price)),
      ),
    el(
      "div",
      { key: "body", class: "dealing" },
      open ? [theirOffer(table, play, other), offerForm(table, play, other)] : closed(table, play),
    ),
    el(
      "div",
      { key: "talk", class: "talk" },
      trouble ? el("p", { key: "setback", class: "setback bad" }, trouble) : null,
      transcript(table, play, `Transcript with ${other}`),
      open && chat(table, play, other),
    ),
  );
}
