// How the page answers the host: a passing message, a question, and the clipboard.

import { fill, h } from "../shared/dom.js";
import { byId } from "./parts.js";

let timer;

/** An open dialog covers the page, so it is given the message. */
export function tell(text, tone = "good") {
  const places = [byId("toast"), byId("said")];
  const clear = () => places.map((place) => fill(place));
  clear();
  fill(places[byId("person").open ? 1 : 0], h("p", { class: `banner ${tone}` }, text));
  clearTimeout(timer);
  timer = setTimeout(clear, tone === "bad" ? 10000 : 4000);
}

/** Resolves to whether the host said yes. The safe answer has the focus. */
export function confirmed(question, detail, yes) {
  const dialog = byId("confirm");
  const answer = (label, value, props) =>
    h("button", { type: "button", onclick: () => dialog.close(value), ...props }, label);
  fill(
    dialog.firstElementChild,
    h("h2", { id: "question", class: "words" }, question),
    h("p", null, detail),
    h("div", { class: "row ends" }, answer("Cancel", ""), answer(yes, "yes", { class: "danger" })),
  );
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}

/** Plain http has no `navigator.clipboard`, but still has the older command. */
export async function copy(text) {
  if (navigator.clipboard) await navigator.clipboard.writeText(text);
  else {
    const supply = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", supply);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", supply);
    if (!copied) throw new Error("This browser would not copy. Select the link and copy it by hand.");
  }
  tell("Copied.");
}
