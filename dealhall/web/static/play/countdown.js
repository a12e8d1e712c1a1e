// The hub's clock, counted down here between its readings.
import { minutes } from "../shared/format.js";
import { el } from "./redraw.js";

const HURRY_MS = 10_000;
const READING_SHOWN_MS = 120_000; // Until then, the limit on reading would only hurry people.
const LABELS = { reading: "Play starts in", turn: "Turn ends in", floor: "Bell in", break: "Break ends in" };

export class Countdown {
  phase = null;
  paused = false;

  set({ phase, ms, of, paused }, delay = 0) {
    Object.assign(this, { phase, of, paused, ms: paused ? ms : ms - delay, at: performance.now() });
  }

  clear() {
    Object.assign(this, { phase: null, paused: false });
  }

  get left() {
    return Math.max(0, this.paused ? this.ms : this.ms - (performance.now() - this.at));
  }

  get hurry() {
    return Boolean(this.phase) && this.phase !== "break" && !this.paused && this.left <= HURRY_MS;
  }

  /** The inside of a `timer`, which screen readers read only when asked. */
  view() {
    if (!this.phase || (this.phase === "reading" && this.left > READING_SHOWN_MS)) return [];
    const share = { "--left": Math.min(1, this.left / (this.of || 1)).toFixed(3) };
    return [
      el("span", { class: "quiet" }, this.paused ? "Paused at" : LABELS[this.phase]),
      " ",
      el("strong", { class: this.hurry ? "hurry" : null }, minutes(this.left)),
      el("span", { class: `time-left${this.hurry ? " hurry" : ""}`, style: share }),
    ];
  }
}
