// What a game's views are given: the episode, and the ways to move in it.
import { ask } from "./question.js";
import { el } from "./redraw.js";

export class Play {
  constructor(seat, game, me) {
    const { muted, room } = me;
    Object.assign(this, { seat, game, room, muted, episode: seat.episode, beliefs: room.beliefs });
  }

  /** What the person is typing at a table. Its `text` goes with the next move there. */
  draft(table) {
    return this.seat.draft(table.id);
  }

  awaits(table) {
    return this.seat.due(table) && (!this.episode.open || this.game.awaits(table, this));
  }

  /** The last words from others at a table, if it has not been `inView` since they came. */
  unread(table, inView) {
    const draft = this.draft(table);
    const last = table.events.findLastIndex(({ seat, text }) => text && seat !== this.episode.seat);
    if (inView) draft.read = Math.max(last, draft.read ?? -1);
    return last > (draft.read ?? -1) ? table.events[last] : null;
  }

  /**
   * Sends a move with the table's drafted words, and clears those and the draft's other `fields`.
   * A move with `silent: true` leaves the words where they are, as it must when their field is not shown.
   */
  move(table, { silent, ...move }, fields = []) {
    const draft = this.draft(table);
    const text = !silent && !this.muted && draft.text?.trim().toWellFormed();
    const sent = text ? ["text", ...fields] : fields;
    this.seat.send([{ ...move, table: table.id, ...(text && { text }) }], draft, sent);
  }

  showSheet() {
    const label = "Your role";
    const body = () =>
      el(
        "div",
        { class: "stack", tabindex: 0, role: "group", "aria-label": label },
        this.game.sheet(this.episode),
      );
    ask({ title: label, body, yes: "Close", no: null });
  }

  /**
   * As `move`, for one that binds. The study may first ask what the person believes is agreed.
   * A `warning` is a question as for `confirm`, and comes before that.
   */
  async bind(table, move, warning) {
    if (warning && !(await this.#ask(table, move, warning))) return;
    if (!this.beliefs || !this.game.belief) return this.move(table, move);
    const { episode, game } = this;
    const draft = {};
    const belief = await this.#ask(table, move, {
      title: "What do you believe is agreed?",
      body: () => [
        el(
          "p",
          { class: "quiet" },
          "No other player sees your answer, and it does not change your move. The clock is running.",
        ),
        game.belief.form(draft, episode),
      ],
      read: () => game.belief.read(draft, episode),
      other: { label: "Nothing is agreed", value: {} },
      yes: "Send my move",
    });
    if (belief) this.move(table, { ...move, belief });
  }

  /** As `move`, once the person has said yes to a question with a `title`, a `body` and a `yes`. */
  async confirm(table, move, question) {
    if (await this.#ask(table, move, question)) this.move(table, move);
  }

  /** The question lapses as soon as its move could not be sent, or would answer another offer or turn. */
  async #ask({ id, ask: asked }, move, question) {
    const { seat, episode } = this;
    let lapsed = false;
    const stands = () => {
      const table = seat.episode.number === episode.number && seat.episode.table(id);
      const gone = episode.open && (table.ended || (move.offer && table.theirs?.offer !== move.offer));
      lapsed = !table || gone || table.ask?.turn !== asked?.turn || !seat.open || !seat.due(table);
      return !lapsed;
    };
    const ready = () => seat.can(seat.episode.table(id), move.type);
    const answer = await ask({ ...question, stands, ready });
    if (lapsed) {
      seat.doubt = "Things changed while you were answering, so your move was not sent.";
      seat.changed();
    }
    return answer;
  }
}
