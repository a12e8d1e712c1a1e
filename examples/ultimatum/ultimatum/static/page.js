// Where people play. Each view is called again whenever anything changes.
import { button, count, el, facts, field, form, points, transcript, who } from "/static/for-games/page.js";

function proposing(table, play) {
  const draft = play.draft(table);
  const { pot } = play.episode.facts;
  const gift = Number(draft.gift);
  return form(
    { class: "stack" },
    () => play.move(table, { type: "offer", terms: { gift } }, ["gift"]),
    el(
      "label",
      { class: "labelled" },
      `Your gift, from 0 to ${pot}`,
      field(draft, "gift", { type: "number", min: 0, max: pot, required: true }),
    ),
    button("Offer", null, { class: "primary", off: !play.seat.can(table, "offer") }),
  );
}

function responding(table, play) {
  const offer = table.ask.offer.id;
  const answer = (label, type) =>
    button(label, () => play.move(table, { type, offer }), { off: !play.seat.can(table, type) });
  return el("div", { class: "row" }, answer("Accept", "accept"), answer("Reject", "reject"));
}

function board(play) {
  const [table] = play.episode.tables;
  const controls = play.episode.role === "proposer" ? proposing : responding;
  return el(
    "section",
    { class: "card stack" },
    transcript(table, play, "Transcript"),
    play.awaits(table) && controls(table, play),
  );
}

function line({ type, seat, terms }, episode) {
  if (type === "offer") return `${who(seat, episode)} offered ${count(terms.gift, "point")}.`;
  const deed = { accept: "accepted", reject: "rejected the offer", leave: "left" }[type];
  return deed ? `${who(seat, episode)} ${deed}.` : null;
}

export default {
  episode: "round",
  rules: () =>
    points(
      "The proposer offers the responder a gift out of a pot of points, and keeps the rest.",
      "If the responder rejects it, both get nothing.",
    ),
  brief: ({ episode }) => facts([["The pot", count(episode.facts.pot, "point")]]),
  moment: ({ turn }) => (turn === 1 ? "The offer" : "The answer"),
  board,
  line,
  result: ({ result }) => el("p", null, result.matched ? "The pot was shared." : "The pot was lost."),
};
