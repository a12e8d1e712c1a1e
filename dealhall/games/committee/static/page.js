// The committee: parties take turns to propose a deal of several issues, and the others vote.
import {
  button,
  chatField,
  clipped,
  el,
  form,
  guide,
  listed,
  loadStyles,
  mover,
  named,
  problem,
  scene,
  setback,
  transcript,
  who,
} from "/static/for-games/page.js";
import { issues, readDeal } from "./issues.js";
import {
  against,
  brief,
  dealSums,
  lastTally,
  line,
  names,
  result,
  role,
  rules,
  score,
  showDeal,
  verdict,
} from "./words.js";

await loadStyles(new URL("page.css", import.meta.url));

const MOST_NAMED = 6;

/** The proposal that is being voted on. */
function proposal(episode) {
  const last = episode.events.findLast(({ type }) => type === "offer" || type === "tally");
  return last?.type === "offer" ? last : null;
}

/** A proposer who says nothing skips the vote, so the next turn is a round later. */
function round(episode) {
  return Math.min(
    episode.rules.rounds,
    proposal(episode) ? Math.ceil(episode.turn / 2) : Math.floor(episode.turn / 2) + 1,
  );
}

function proposing(table, play) {
  const { episode, seat } = play;
  const draft = seat.draft("deal");
  const terms = readDeal(draft, episode);
  return form(
    { key: "propose", class: "stack" },
    () => terms && play.move(table, { type: "offer", terms }),
    el("h2", null, "Your turn to propose a deal"),
    issues(episode.facts, { draft, group: "deal" }),
    el(
      "p",
      { class: "preview understood", role: "status" },
      terms ? `If it passes you earn ${against(episode.facts, terms)}.` : "Choose one option on each issue.",
    ),
    el(
      "div",
      { class: "row votes" },
      chatField(play.draft(table), play, "Your public reason", "Your public reason (optional)"),
      button("Propose", null, { class: "primary", off: !terms || !seat.can(table, "offer") }),
    ),
  );
}

function voting(table, play, offer) {
  const { episode, seat } = play;
  const { facts } = episode;
  const sent = seat.sent(table);
  const own = offer.seat === episode.seat;
  const vote = (label, type, act, tone) =>
    button(label, () => act.call(play, table, { type, offer: offer.offer }), {
      class: tone,
      off: !seat.can(table, type),
      about: offer.offer,
    });
  const voted =
    sent &&
    `${mover({ seat: episode.seat, ...sent }, episode)} voted ${sent.type === "accept" ? "for" : "against"}. `;
  return el(
    "div",
    { key: "vote", class: "stack" },
    el("h2", { class: "words" }, `${mover(offer, episode)} proposed ${clipped(showDeal(offer.terms), 80)}`),
    offer.text &&
      el("p", { key: "reason" }, el("span", { class: "said words", dir: "auto" }, clipped(offer.text, 140))),
    el(
      "p",
      { key: "worth", class: `banner ${score(facts, offer.terms) < facts.threshold ? "warn" : "good"}` },
      `If it passes you earn ${against(facts, offer.terms)}.`,
    ),
    own || sent
      ? el("p", { key: "sent", role: "status" }, voted, "Waiting for the others to vote.")
      : el(
          "div",
          { key: "votes", class: "row votes" },
          chatField(play.draft(table), play, "Your public reason", "Your public reason (optional)"),
          vote("Vote for", "accept", play.bind, "primary"),
          vote("Vote against", "reject", play.move, ""),
        ),
    dealSums(facts, offer.terms, "To you"),
  );
}

function lastVote(episode) {
  const tally = lastTally(episode);
  if (!tally) return null;
  const whose = tally.proposer === episode.seat ? "your" : `${named(tally.proposer)}'s`;
  return el(
    "p",
    { key: "last", class: "banner last-vote words" },
    el("b", null, `Last vote, on ${whose} proposal. `),
    verdict(tally, episode),
    tally.against.length <= MOST_NAMED && ` Against: ${names(tally.against, episode)}.`,
  );
}

/** What has just happened, and what is to be done next. */
function now(table, play) {
  const { episode } = play;
  const { order } = episode.facts;
  const offer = proposal(episode);
  const next = () => {
    if (offer) return voting(table, play, offer);
    if (table.ask?.legal.includes("offer")) return proposing(table, play);
    return el("h2", null, `Waiting for ${named(order[(round(episode) - 1) % order.length])} to propose`);
  };
  return el(
    "section",
    {
      key: "now",
      class: `card stack${play.awaits(table) ? " is-due" : ""}`,
      tabindex: -1,
      "aria-label": "The deal",
      ...scene(round(episode), Boolean(offer)),
    },
    problem(setback(table, play)),
    lastVote(episode),
    next(),
  );
}

function parties(episode) {
  const { facts } = episode;
  const tally = lastTally(episode);
  const row = (seat) => {
    const { name, cares_about: cares } = facts.parties[seat];
    const vote = tally && (tally.for.includes(seat) ? ["good", "For"] : ["bad", "Against"]);
    return el(
      "tr",
      null,
      el(
        "th",
        { scope: "row", class: "words" },
        who(seat, episode),
        name && ` (${name})`,
        facts.veto.includes(seat) && [" ", el("span", { class: "badge" }, "has a veto")],
      ),
      el("td", { class: "words" }, listed(cares) || "Nothing"),
      el("td", null, vote ? el("span", { class: `badge ${vote[0]}` }, vote[1]) : "—"),
    );
  };
  return el(
    "section",
    { key: "tally", class: "card stack", "aria-label": "Tally" },
    el("h2", null, "The tally"),
    el(
      "p",
      { class: "words" },
      tally ? `${showDeal(tally.terms)}. ${verdict(tally, episode)}` : "There has been no vote yet.",
    ),
    el(
      "table",
      null,
      el(
        "thead",
        null,
        el(
          "tr",
          null,
          ["In order of proposing", "Issues that matter most", "Last vote"].map((name) =>
            el("th", { scope: "col" }, name),
          ),
        ),
      ),
      el("tbody", null, facts.order.map(row)),
    ),
  );
}

function board(play) {
  const { episode } = play;
  const [table] = episode.tables;
  return [
    !episode.result && guide("Your aim", role(episode)),
    el(
      "div",
      { key: "columns", class: "columns" },
      !episode.result && now(table, play),
      el(
        "div",
        { class: "stack" },
        parties(episode),
        el(
          "section",
          { key: "talk", class: "card stack conversation" },
          el("h2", null, "The meeting so far"),
          transcript(table, play, "Transcript"),
        ),
      ),
    ),
  ];
}

export default {
  episode: "meeting",
  rules,
  sheet: (episode) => [
    role(episode),
    el("h2", null, "Your points"),
    el("p", null, "A deal has one option on each issue, and is worth the sum of their points."),
    issues(episode.facts),
  ],
  brief,
  moment: (episode) => `Proposal ${round(episode)} of ${episode.rules.rounds}`,
  board,
  line,
  result,
  belief: {
    form: (draft, { facts }) => issues(facts, { draft, group: "belief", scored: false }),
    read: readDeal,
  },
};
