// How a person is paid, and what they are owed. The server works out every sum.
import { el } from "./redraw.js";

const worded = (text, game) => text.replaceAll("{episode}", game.episode);

export function payRule({ room, game }) {
  return (
    room.pay?.length > 0 &&
    el(
      "section",
      { key: "pay-rule", class: "pay tint", "aria-label": "How you are paid" },
      el("h2", null, "How you are paid"),
      el(
        "ul",
        null,
        room.pay.map((line) => el("li", { class: "words" }, worded(line, game))),
      ),
    )
  );
}

export function paySum({ me, game }) {
  const line = ({ what, amount, why }) =>
    el(
      "tr",
      null,
      el("th", { scope: "row" }, what, why && el("span", { class: "quiet words" }, worded(why, game))),
      el("td", null, amount),
    );
  return (
    me.pay &&
    el(
      "section",
      { key: "pay-sum", class: "pay tint", "aria-label": "Your pay" },
      el("h2", null, "Your pay"),
      el("table", null, el("tbody", null, me.pay.map(line))),
    )
  );
}
