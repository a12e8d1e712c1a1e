// The agents' private records, such as a model's prompts. They can be large, so they load only when asked for.

import { h } from "../../shared/dom.js";
import { show } from "../parts.js";
import { ask } from "../server.js";

let built = {};

function outline(value) {
  if (value === null || typeof value !== "object")
    return h("span", { class: "words", dir: "auto" }, String(value));
  const parts = Object.entries(value).map(([key, part]) =>
    h("li", null, h("b", { class: "words" }, `${key}: `), outline(part)),
  );
  return h("ul", { class: "outline" }, parts);
}

function drawRecord({ seat, kind, data }) {
  const details = h("details", null, h("summary", { class: "words" }, `${seat}: ${kind}`));
  details.addEventListener("toggle", () => details.append(outline(data)), { once: true });
  return details;
}

function build({ episode, seat }) {
  const list = h("div");
  const trouble = h("p", { class: "quiet" });
  const more = h("button", { class: "small", onclick: () => own.extend() }, "Show more");
  const own = {
    element: h("div", { class: "records", tabindex: -1 }, list, trouble, more),
    showMore: () => show(more, list.children.length < own.total, own.element),
    async extend() {
      const after = list.children.length;
      try {
        const page = await ask("records", { episode, seat, after });
        if (after === list.children.length) list.append(...page.map(drawRecord));
        trouble.textContent = "";
      } catch (error) {
        trouble.textContent = error.message;
      }
      own.showMore();
    },
  };
  return Object.assign(own, { episode, seat });
}

export const records = {
  title: "Private records",
  closed: true,
  draw({ episode }, open) {
    if (!episode.records) return null;
    if (built.episode !== episode.episode || built.seat !== episode.seat) built = build(episode);
    built.total = episode.records;
    built.showMore();
    if (open && !built.asked) built.asked = built.extend();
    return built.element;
  },
};
