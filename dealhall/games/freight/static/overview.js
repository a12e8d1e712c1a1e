// Every table at a glance, and word of messages at tables that are out of view.
import { button, clipped, dollars, el, inView, named } from "/static/for-games/page.js";
import { selling } from "./prices.js";
import { standing } from "./table.js";

const MARKS = { due: "●", tint: "✓", good: "✓", warn: "×", closed: "×" };

const about = (cents) => dollars(100 * Math.round(cents / 100)).slice(0, -3);
const cardOf = (table) => document.getElementById(`table-${table.id}`);

let lookAgain = null;
addEventListener("scroll", () => lookAgain?.(), { passive: true });
addEventListener("visibilitychange", () => lookAgain?.());

const talkInView = (table) => inView(cardOf(table)?.querySelector(".transcript"));
const unread = (table, play) => !play.episode.result && play.unread(table, talkInView(table));

function visit(table, play) {
  play.unread(table, true);
  cardOf(table).focus({ preventScroll: true });
  cardOf(table).scrollIntoView();
  play.seat.changed();
}

export function overview(play) {
  const { episode } = play;
  const chip = (table) => {
    const [state, tone] = standing(table, play);
    const price = (table.deal ?? (table.ended ? null : table.theirs))?.terms.price;
    const name = named(table.others[0]);
    const news = unread(table, play);
    const label = [
      el("span", { class: "unseen" }, `${name}, ${state}${news ? ", new message" : ""}: `),
      el("b", { "aria-hidden": true }, `${MARKS[tone] ?? ""} ${name.replace(/[a-z]+ /, "")}`),
      el("span", null, price === undefined ? "—" : about(price)),
      selling(episode) && el("small", null, `cost ${about(table.facts.lane_price)}`),
    ];
    return button(label, () => visit(table, play), {
      key: table.id,
      class: `chip ${tone}${news ? " unread" : ""}`,
    });
  };
  return el(
    "div",
    {
      class: `overview${episode.tables.length <= 4 ? " few" : ""}`,
      role: "group",
      "aria-label": "All your tables",
    },
    episode.tables.map(chip),
  );
}

/** It floats, so that no button moves when a message comes. */
export function newMessage(play) {
  const tables = play.episode.tables.filter((table) => unread(table, play));
  lookAgain = () => tables.some(talkInView) && play.seat.changed();
  if (!tables.length) return null;
  const { seat, text } = unread(tables[0], play);
  const more = tables.length > 1 ? `, and ${tables.length - 1} more` : "";
  const label = [el("b", null, `Message from ${named(seat)}${more}`), el("bdi", null, clipped(text, 80))];
  return button(label, () => visit(tables[0], play), { key: "new message", class: "new-message" });
}
