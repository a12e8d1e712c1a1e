// One freight table as a card. Its parts keep their size, so that no button slides under a finger.
import {
  button,
  chatField,
  dollars,
  el,
  field,
  form,
  mover,
  named,
  setback,
  transcript,
} from "/static/for-games/page.js";
import { readDollars } from "./amounts.js";
import { allowed, alreadyOffered, earns, isLegal, mayAccept, selling, worth } from "./prices.js";

export function outcome(amount) {
  return amount < 0 ? `lose ${dollars(-amount)}` : `earn ${dollars(amount)}`;
}

/** A table's state in a word or two, and its tone. */
export function standing(table, play) {
  const { episode, seat } = play;
  if (table.deal && !episode.result) return ["Deal", "tint"];
  if (table.deal) return episode.result.released.includes(table.id) ? ["Dropped", "warn"] : ["Kept", "good"];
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
  const takeable = terms && mayAccept(episode, table, terms.price);
  const loss = takeable && earns(episode, table, terms.price) < 0;
  const answer = (type, act, off, tone) =>
    button(named(type), () => act.call(play, table, { type, offer }), {
      class: `small ${tone}`,
      off: off || !seat.can(table, type),
      about: offer,
      "aria-label": terms ? `${named(type)} ${dollars(terms.price)} from ${other}` : null,
    });
  const past = selling(episode)
    ? `Too low: the least that you may take is ${dollars(table.facts.floor)}`
    : `Too high: your load is worth only ${dollars(worth(episode))}`;
  return el(
    "div",
    { key: "theirs", class: "theirs" },
    el("span", { class: "quiet" }, selling(episode) ? "They offer to pay" : "They ask you for"),
    el("strong", { key: offer, class: terms ? "price fresh" : "price" }, terms ? dollars(terms.price) : "—"),
    el(
      "span",
      { class: loss ? "quiet fault" : "quiet" },
      !terms
        ? "No offer stands"
        : takeable
          ? `You would ${outcome(earns(episode, table, terms.price))}`
          : past,
    ),
    el(
      "div",
      { class: "answers" },
      answer("accept", play.bind, !takeable, loss ? "danger" : "primary"),
      answer("reject", play.move, !terms, ""),
    ),
  );
}

function whyNot(episode, table, price) {
  const carrier = selling(episode);
  if (price < 0) return "A price cannot be below $0.";
  const high = price > allowed(episode, table).max;
  const turnsBack = table.latest && high === carrier;
  const why = turnsBack ? ` Your offers can only go ${carrier ? "down" : "up"}.` : "";
  return `${dollars(price)} is too ${high ? "high" : "low"}.${why}`;
}

function preview(table, play, { cents, fault }) {
  const { episode, seat } = play;
  const held = seat.sent(table);
  if (fault) return [fault, "fault"];
  if (cents === undefined) {
    const price = held?.terms ? ` ${dollars(held.terms.price)}` : "";
    if (held) return [`Sent${held.stand_in ? " by your stand-in" : ""}: ${held.type}${price}.`, ""];
    if (!table.mine) return ["", ""];
    const { terms, stand_in } = table.mine;
    const would = outcome(earns(episode, table, terms.price));
    return [`Your ${stand_in ? "stand-in's " : ""}${dollars(terms.price)} stands: you would ${would}.`, ""];
  }
  if (!isLegal(episode, table, cents)) return [whyNot(episode, table, cents), "fault"];
  const hint = alreadyOffered(episode, table, cents) ? " Theirs is as good." : "";
  return [`${dollars(cents)} would ${outcome(earns(episode, table, cents))}.${hint}`, "understood"];
}

function offerForm(table, play, other) {
  const { episode, seat } = play;
  const draft = play.draft(table);
  const typed = readDollars(draft.price);
  const legal = typed.cents !== undefined && isLegal(episode, table, typed.cents);
  const { min, max } = allowed(episode, table);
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
        min > max ? "No price can be offered here." : `You may offer from ${dollars(min)} to ${dollars(max)}`,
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
    const why = left ? `${mover(left, episode)} left this table.` : "Time ran out.";
    return el("div", { key: "closed", class: "closing quiet" }, why);
  }
  const { price } = table.deal.terms;
  const pending = `You ${outcome(earns(episode, table, price))} only if this deal is kept when the day ends. It is dropped if either of you keeps a better one.`;
  return el(
    "div",
    { key: "closed", class: "closing" },
    el("strong", { class: "price" }, dollars(price)),
    !episode.result && [el("strong", null, "Agreed, but not final"), el("p", { class: "quiet" }, pending)],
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
        "Your cost for this trip: ",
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
