// What people are owed, and the file of bonuses.

import { h } from "../shared/dom.js";
import { count, listed } from "../shared/format.js";
import { patch } from "../shared/patch.js";
import { button, byId } from "./parts.js";

const who = (numbers) => `${numbers.length > 1 ? "people" : "person"} ${listed(numbers.map(String))}`;

export function drawPay({ pay }) {
  byId("pay-card").hidden = !pay;
  if (!pay) return;
  const warn = (numbers, words) =>
    numbers.length > 0 && h("p", { class: "banner warn" }, words(who(numbers)));
  const sums = `${pay.fees} in show-up fees and ${pay.bonuses} in bonuses.`;
  patch(byId("pay"), [
    h("p", null, h("strong", null, pay.total), ` is owed${pay.final ? "" : " so far"}: ${sums}`),
    pay.final
      ? [
          pay.file.people > 0 && file(pay.file),
          warn(
            pay.without_id,
            (them) => `The file leaves out ${them}, for lack of a usable id. See pay.csv.`,
          ),
          warn(
            pay.in_survey,
            (them) =>
              `The survey is still open for ${them}. If they never send it, they get no code, so approve them by their id.`,
          ),
        ]
      : h("p", { class: "quiet" }, "The bonus file is ready once the event has ended and play is over."),
    h("p", { class: "quiet" }, "Each person’s sum is in private/pay.csv, in the download of the data."),
  ]);
}

function file({ people, sum }) {
  return [
    h("div", { class: "row" }, button("Download the bonus file", "bonus", { class: "primary" })),
    h(
      "p",
      null,
      `It pays ${sum} to ${count(people, "person", "people")}. Paste it into Prolific’s bulk bonus form `,
      h("strong", null, "once"),
      ". Prolific pays the show-up fee as the study’s reward, so the file has it only for people whom you removed.",
    ),
  ];
}
