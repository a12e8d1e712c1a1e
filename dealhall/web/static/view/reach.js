// Keeps every part of the page a few keys away, and brings into view whatever a tap has led to.

import { byId } from "./parts.js";

const STACKED = matchMedia("(max-width: 46rem), (max-height: 30rem)"); // As in view.css.

/** Makes a box's links one stop for Tab, with the arrow keys to move among them. Call it after each redraw. */
export function oneStop(box) {
  const links = [...box.querySelectorAll("a[href]")];
  const stop =
    links.find((link) => link === document.activeElement) ??
    links.find((link) => link.closest('[aria-current="true"]')) ??
    links[0];
  for (const link of links) link.tabIndex = link === stop ? 0 : -1;
  box.classList.toggle("one-stop", links.length > 1);
}

function onKey(event) {
  const box = event.target.closest?.("a")?.closest(".one-stop");
  if (!box || event.altKey || event.ctrlKey || event.metaKey) return;
  const links = [...box.querySelectorAll("a[href]")];
  const at = links.indexOf(event.target);
  const to = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: links.length - 1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  links[to]?.focus();
}

/** Where the panels lie below the transcript, a move that they lead to would be out of sight. */
export function showMove({ focus = false } = {}) {
  const row = byId("transcript").querySelector('[aria-current="step"]');
  if (!STACKED.matches || !row) return;
  byId("transcript").scrollIntoView({ block: "start" });
  row.scrollIntoView({ block: "nearest" });
  if (focus) row.querySelector("a").focus({ preventScroll: true });
}

export function showPanel(title) {
  const card = [...byId("panels").children].find(({ dataset }) => dataset.panel === title);
  if (!card || card.hidden) return;
  card.open = true;
  card.scrollIntoView({ block: "nearest" });
  card.querySelector("summary").focus();
}

export function startReach() {
  addEventListener("keydown", onKey);
  addEventListener("focusin", ({ target }) => {
    const box = target.closest?.("a")?.closest(".one-stop");
    if (box) oneStop(box);
  });
  byId("skip")?.addEventListener("click", () => byId("main").focus());
  byId("to-transcript").addEventListener("click", () => byId("transcript").focus());
  byId("to-panels").addEventListener("click", () => byId("panels").focus());
  byId("to-records").addEventListener("click", () => showPanel("Private records"));
  byId("panels").addEventListener("click", ({ target, defaultPrevented }) => {
    if (!target.closest("circle, button[aria-pressed]") && !(target.closest("a") && defaultPrevented)) return;
    if (byId("transcript").querySelector('[aria-current="step"]')) showMove({ focus: true });
    else if (STACKED.matches) byId("head").scrollIntoView();
  });
}
