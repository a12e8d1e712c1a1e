// The debrief: the game's slides, and then the standings.

import { h } from "../shared/dom.js";
import { patch } from "../shared/patch.js";
import { groupLists, pagesOfGroups } from "./standings.js";

const RETRY_MS = 3000;

const byId = (id) => document.getElementById(id);
let wanted = null;
let slides = null;
let fault = null;
let at = 0;

/** Fetches the slides whenever the state names another version of them. */
export async function followDebrief({ debrief: version }, server, draw) {
  if (version === wanted) return;
  [wanted, slides, fault] = [version, null, null];
  if (!version) return;
  try {
    const answer = await (await server.get("/api/watch/debrief")).json();
    if (version === wanted) slides = answer.slides;
  } catch (error) {
    if (version === wanted) fault = error.message;
    setTimeout(() => {
      if (fault) wanted = null;
    }, RETRY_MS);
  }
  draw();
}

export function turnSlide(step) {
  at += step;
}

export function drawDebrief(state) {
  byId("pager").hidden = !slides;
  if (!slides) return patch(byId("debrief"), h("p", { role: "status" }, fault ?? "Drawing the debrief…"));
  const pages = [
    ...slides.map((slide) => () => h("img", { src: slide.image, alt: slide.words })),
    ...pagesOfGroups(state).map((page) => () => groupLists(page, state.unit)),
  ];
  at = Math.max(0, Math.min(at, pages.length - 1));
  patch(byId("debrief"), pages[at]?.());
  patch(byId("page"), `Slide ${at + 1} of ${pages.length}`);
}
