// What a person has typed or chosen in an episode and not yet sent. It outlasts a reload of the tab.
import { inTab } from "./kept.js";

const blank = (fields) => Object.assign(Object.create(null), fields);

export class Drafts {
  /** The rules of their own condition that the person has put away as read. */
  rulesRead = null;
  #episode = null;
  #drafts = new Map();
  #owner;

  /** With no `owner`, as in practice, nothing is kept. */
  constructor(owner) {
    this.#owner = owner;
    if (!owner) return;
    this.rulesRead = this.#kept()?.rulesRead;
    // A phone may discard a hidden tab with no further event.
    for (const type of ["pagehide", "visibilitychange"]) addEventListener(type, () => this.#keep());
  }

  begin(episode) {
    const kept = this.#kept();
    const drafts = kept?.episode === episode ? kept.drafts : [];
    this.#episode = episode;
    this.#drafts = new Map(drafts.map(([name, fields]) => [name, blank(fields)]));
  }

  get(name) {
    if (!this.#drafts.has(name)) this.#drafts.set(name, blank());
    return this.#drafts.get(name);
  }

  #kept() {
    const kept = inTab.get("drafts");
    return this.#owner && kept?.owner === this.#owner ? kept : null;
  }

  #keep() {
    if (this.#episode === null) return;
    const { rulesRead } = this;
    inTab.set("drafts", { owner: this.#owner, episode: this.#episode, drafts: [...this.#drafts], rulesRead });
  }
}
