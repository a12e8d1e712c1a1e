// Brings what has just happened into view, since on a phone the button that was pressed may be far from it.

const shown = new WeakMap();

/** For the props of the part that tells what happened and what is next. It is shown whenever `key` changes. */
export const scene = (...key) => ({ "data-scene": key.join(" ") });

const belowBrief = () => document.querySelector(".top").getBoundingClientRect().bottom;

/** Whether all of an element can be seen, and none of it is behind the brief. */
export function inView(element) {
  if (!element || document.hidden) return false;
  const { top, bottom } = element.getBoundingClientRect();
  return top >= belowBrief() && bottom <= innerHeight;
}

/** Until the person has `moved`, they may be reading what is above. */
export function followScene(moved) {
  const board = document.querySelector(".board");
  const part = board?.querySelector("[data-scene]");
  if (!part) return;
  const changed = shown.has(board) && shown.get(board) !== part.dataset.scene;
  shown.set(board, part.dataset.scene);
  if (changed && moved && !inView(part) && !board.querySelector(".result")) part.scrollIntoView();
}
