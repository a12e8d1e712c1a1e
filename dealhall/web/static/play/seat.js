// A person's place at the hub: the episode in play, the clock, and the moves that they may make now.
import { Countdown } from "./countdown.js";
import { Drafts } from "./drafts.js";
import { Episode } from "./episode.js";
import { Outbox } from "./outbox.js";
import { Wire } from "./wire.js";

const READING_MS = 800; // A click that comes sooner after an offer was meant for what stood there before.
const REST_MS = 400; // Programs answer at once, so a second tap could land in the next turn.
const DOUBT = "Your last move may not have arrived, and may not have counted.";
const STANDING = ["begin", "end", "notice"];

export class Seat {
  episode = null;
  /** The episode before this one, whose result may be read again. */
  previous = null;
  inBlock = false;
  clock = new Countdown();
  /** A sentence on a move whose fate could not be learnt. */
  doubt = null;
  /** What only this page knows of the episode: lost moves, and when each button may next be used. */
  #local = null;
  #receiving = null;
  #played = new Set();

  /** `changed` asks for a redraw, and `standingChanged` for news of the person from the server. */
  constructor(path, token, { changed, standingChanged, once }) {
    Object.assign(this, { changed, standingChanged });
    this.drafts = new Drafts(once ? null : token);
    this.outbox = new Outbox(
      (frame) => this.wire.send(frame),
      (move) => this.#local.lost.set(move.table, move),
    );
    this.wire = new Wire(path, token, this, { once });
  }

  welcome() {
    this.#receiving = null;
    this.inBlock = false;
    this.episode?.close();
    this.clock.clear();
    this.standingChanged?.();
  }

  messages(messages) {
    for (const message of messages) {
      const episode = this.#receiving;
      if (message.type === "events") for (const event of message.events) this.#event(message.episode, event);
      else if (message.type === "clock") this.#setClock(message);
      else if (message.type === "read") episode.unread = message.id;
      else if (message.type === "begin") this.inBlock = true;
      else if (message.type === "end") this.#end();
      else if (message.type === "past_request") episode.pastRequest(message);
      else if (message.type === "request" && message.ms > 0) this.#request(message);
      else if (message.type === "floor") {
        episode.floor = message.id;
        this.outbox.floorOpened(message.id);
      }
      if (STANDING.includes(message.type)) this.standingChanged?.();
    }
  }

  pong({ clocks }, roundTrip) {
    if (clocks?.length) this.#setClock(clocks.at(-1), roundTrip / 2);
    if (this.#receiving && !this.clock.paused) this.outbox.ponged(this.#receiving);
  }

  #setClock(clock, delay) {
    this.clock.set(clock, delay);
    if (this.#receiving) this.#receiving.reading = clock.phase === "reading";
  }

  /** If this is lost on the way, the hub asks again on the next connection. */
  sayReady() {
    this.wire.send({ type: "replies", replies: [{ request: this.episode.unread, moves: [] }] });
    this.episode.unread = null;
    this.changed();
  }

  #end() {
    this.inBlock = false;
    this.episode?.close();
    this.clock.clear();
    if (this.outbox.forget()) this.doubt = DOUBT;
  }

  #event(number, event) {
    if (event.type === "brief") this.#open(new Episode(number, event));
    else this.#receiving.add(event);
    if (event.type === "brief" || event.type === "result") this.standingChanged?.();
    if (this.#receiving !== this.episode) return;
    this.outbox.reconcile(this.episode);
    const name = `${event.table} ${event.offer}`;
    if (event.type === "offer" && !this.#local.offers.has(name))
      this.#local.offers.set(name, this.#in(READING_MS));
  }

  /** A reconnection brings the block again from its start. What was typed in this episode outlasts that. */
  #open(episode) {
    const last = this.episode;
    this.#receiving = episode;
    if (this.#played.has(episode.number) && episode.number !== last.number) return;
    this.#played.add(episode.number);
    this.episode = episode;
    if (episode.number === last?.number) {
      this.#local.held = last.tables.filter((table) => table.held).map(({ held }) => [last.turn, held]);
      return;
    }
    this.previous = last?.result ? last : null;
    this.doubt = this.outbox.forget() ? DOUBT : null;
    this.drafts.begin(episode.number);
    this.#local = {
      offers: new Map(),
      rests: new Map(),
      lost: new Map(),
      held: [],
      answersFrom: 0,
    };
  }

  #request(request) {
    const { episode } = this;
    episode.request(request);
    this.outbox.requested(episode, request);
    // A restarted hub has forgotten the moves that it held. Those made before a refresh cannot be sent again.
    for (const [turn, move] of this.#local.held.splice(0)) {
      const table = episode.table(move.table);
      if (table.ask?.turn === turn && !this.sent(table)) this.#local.lost.set(table.id, move);
    }
  }

  #in(ms) {
    setTimeout(this.changed, ms + 10);
    return performance.now() + ms;
  }

  /** Holds back every accept and reject for a moment, as when the page has shifted under the pointer. */
  holdAnswers() {
    this.#local.answersFrom = this.#in(REST_MS);
    this.changed();
  }

  /** An object for what the person is typing, which lasts as long as the episode. */
  draft(name) {
    return this.drafts.get(name);
  }

  /** Our move at a table that is on its way, or that the hub holds until the turn ends. */
  sent(table) {
    return this.outbox.at(this.episode, table) ?? table.held;
  }

  /** Our last move at a table, if it never reached the hub in time. */
  lost(table) {
    return this.#local.lost.get(table.id);
  }

  /** Whether a move of ours is wanted at a table. On an open floor, one always is. */
  due(table) {
    return Boolean(this.episode.floor ?? table.ask) && !this.sent(table);
  }

  get open() {
    return this.wire.state === "open" && !this.clock.paused;
  }

  /** Whether a move of this type can be sent now. On an open floor, the game must say what is legal. */
  can(table, type) {
    if (!this.open || !this.due(table)) return false;
    if (table.ask && !table.ask.legal.includes(type)) return false;
    const answers = type === "accept" || type === "reject";
    const offer = table.ask?.offer?.id ?? table.theirs?.offer;
    const read = answers ? (this.#local.offers.get(`${table.id} ${offer}`) ?? Number.POSITIVE_INFINITY) : 0;
    return (
      performance.now() >=
      Math.max(read, answers ? this.#local.answersFrom : 0, this.#local.rests.get(table.id) ?? 0)
    );
  }

  /** Sends those of the moves that can be sent, and clears `fields` of `draft` unless one fails to count. */
  send(moves, draft = {}, fields = []) {
    const good = moves.filter((move) => this.can(this.episode.table(move.table), move.type));
    if (!good.length) return;
    const typed = fields.map((name) => [name, draft[name]]);
    for (const name of fields) delete draft[name];
    for (const { table } of good) {
      this.#local.lost.delete(table);
      this.#local.rests.set(table, this.#in(REST_MS));
    }
    this.doubt = null;
    this.outbox.add(this.episode, good, () => {
      for (const [name, value] of typed) draft[name] ||= value;
    });
    this.changed();
  }
}
