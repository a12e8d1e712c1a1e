// A person's visit to an event: how they get in, what the server says of them, and their seats.
import { ApiError, api } from "../shared/api.js";
import { loadPart } from "../shared/game.js";
import { onWaking } from "../shared/waking.js";
import { inTab } from "./kept.js";
import { dropPass, keepPass, keyFor, lastPass, passFor } from "./passes.js";
import { Seat } from "./seat.js";

const POLL_MS = 2000;
const PATIENCE_MS = 10_000;
const FINAL = ["done", "idle", "timed_out", "screened_out", "removed", "quit"];
const plain = (code) => code?.toUpperCase().replace(/[^A-Z0-9]/g, "");

const GONE = 410; // From a hall, which then has a page that says so in this one's place.

// Requests that hang on the old network would keep Firefox from opening a WebSocket on the new one.
const reading = new Set();
onWaking((newNetwork) => {
  if (newNetwork) for (const one of reading) one.abort(new ApiError(0, "The server cannot be reached."));
});

async function call(path, options) {
  const request = new AbortController();
  const timeout = AbortSignal.timeout(PATIENCE_MS);
  timeout.onabort = () => request.abort(timeout.reason);
  if (options?.body === undefined) reading.add(request);
  try {
    return await api(path, { ...options, signal: request.signal });
  } catch (error) {
    if (error.status === GONE) location.reload();
    throw error;
  } finally {
    reading.delete(request);
  }
}

const mayPass = ({ status }) => status === 0 || status === 429 || status >= 500;

export class Visit {
  loading = true;
  busy = false;
  error = null;
  room = null;
  game = null;
  me = null;
  seat = null;
  practice = null;
  /** Before joining: the `refusal` that it would meet, and what to say `on_declining` consent. */
  arrival = null;
  /** Why the page has had to try again to load. */
  retrying = null;
  /** Whether `me` is known to be out of date. */
  stale = false;
  /** What has been typed outside play. */
  draft = {};
  #query = location.search;
  #answers = {};
  #pass = null;
  #asked = 0;
  #answered = 0;
  #poll;
  #soon = null;

  constructor(changed) {
    this.changed = changed;
  }

  get final() {
    return FINAL.includes(this.me?.stage);
  }

  /** Somebody who came by a link from the host does not know the room code. */
  get mayJoinAgain() {
    return this.me.may_join_again && this.room.open && Boolean(this.#pass.code);
  }

  /** The unsent answers to the "check" or the "survey". */
  answers(to) {
    const kept = inTab.get("answers");
    this.#answers[to] ??= Object.assign(Object.create(null), kept?.token === this.#pass.token && kept[to]);
    return this.#answers[to];
  }

  keepAnswers() {
    if (this.me && !this.final) inTab.set("answers", { token: this.#pass.token, ...this.#answers });
  }

  /** Does one thing at a time, and keeps its failure to show. */
  async #attempt(work) {
    if (this.busy) return;
    Object.assign(this, { busy: true, error: null });
    this.changed();
    try {
      await work();
    } catch (error) {
      this.error = error.message;
    }
    Object.assign(this, { busy: false, loading: false });
    this.changed();
  }

  start() {
    return this.#attempt(async () => {
      for (;;) {
        try {
          return await this.#open();
        } catch (error) {
          if (!mayPass(error)) throw error;
          this.retrying = error.message;
          this.changed();
          await new Promise((resolve) => setTimeout(resolve, POLL_MS));
        }
      }
    });
  }

  async #open() {
    const token = location.hash.slice(1);
    const link = new URLSearchParams(this.#query);
    const code = link.get("room");
    const last = lastPass();
    this.draft.code = code ?? "";
    if (token) {
      if (/^[\x21-\x7e]+$/.test(token) && (await this.#resume({ token }))) return;
      history.replaceState(null, "", "./");
      throw new Error("That link is not for this event. Ask the host for a new one, or type the room code.");
    }
    // Coming back needs no look-up of the code, which others' wrong guesses may have barred for a while.
    const same = !this.#query || (plain(code) === plain(last?.code) && [...link].length === 1);
    if (last && same && (await this.#resume(last))) return;
    if (code) await this.#find(code);
  }

  find(code) {
    return this.#attempt(() => this.#find(code.trim()));
  }

  async #loadGame({ game }) {
    this.game = await loadPart(game, "page").catch((error) => {
      if (error instanceof ApiError) throw error;
      dispatchEvent(new Event("importfailed"));
      throw new ApiError(0, `The game's page did not load (${error.message}).`);
    });
    if (!this.game) throw new Error(`The ${game} game has no page for people to play on.`);
  }

  async #find(code) {
    const room = await call(`api/room?code=${encodeURIComponent(code)}`);
    await this.#loadGame(room);
    await this.#arrive(room, code);
  }

  #knock(path, { event }, body) {
    const known = { key: keyFor(event), query: this.#query };
    return call(path, { token: passFor(event)?.token, body: { ...known, ...body } });
  }

  async #arrive(room, code) {
    const { token, ...arrival } = await this.#knock("api/arrive", room, { code });
    if (!(token && (await this.#resume({ token, code })))) Object.assign(this, { room, code, arrival });
  }

  join(name, consent) {
    return this.#attempt(async () => {
      const { room, code } = this;
      try {
        const { token } = await this.#knock("api/join", room, { code, name, consent });
        await this.#resume({ token, code });
      } catch (error) {
        if (error.status === 409) await this.#arrive(room, code);
        throw error;
      }
    });
  }

  async #resume(pass) {
    const me = await call("api/me", { token: pass.token }).catch((error) => {
      if (error.status !== 401) throw error;
    });
    if (!me) return false;
    await this.#loadGame(me.room);
    const known = passFor(me.room.event);
    this.#pass = known?.token === pass.token ? { ...known, ...pass } : pass;
    keepPass(me.room.event, this.#pass);
    history.replaceState(null, "", this.#pass.code ? `./?room=${encodeURIComponent(this.#pass.code)}` : "./");
    this.#take(me);
    if (!this.final) {
      this.seat = new Seat("ws", pass.token, {
        changed: this.changed,
        standingChanged: () => this.#refreshSoon(),
      });
    }
    return true;
  }

  #take(me) {
    Object.assign(this, { me, room: me.room, stale: false, at: performance.now() });
    if (me.stage !== "rules") this.endPractice();
    if (this.final) {
      this.seat?.wire.close();
      inTab.set("answers", null);
    }
    this.#pollLater();
    this.changed();
  }

  #pollLater() {
    clearTimeout(this.#poll);
    if (this.final) return;
    const quiet = () => this.seat?.inBlock && this.seat.wire.state === "open" && !this.stale;
    this.#poll = setTimeout(() => (quiet() ? this.#pollLater() : this.#refresh()), POLL_MS);
  }

  /** Answers can overtake each other, and only the latest asked for is believed. */
  async #call(path, body) {
    const number = ++this.#asked;
    const me = await call(path, { token: this.#pass.token, body });
    if (number < this.#answered) return;
    this.#answered = number;
    this.#take(me);
  }

  #refreshSoon() {
    this.#soon ??= Promise.resolve().then(() => {
      this.#soon = null;
      this.#refresh();
    });
  }

  async #refresh() {
    this.stale = true;
    this.#pollLater();
    try {
      await this.#call("api/me");
    } catch (error) {
      if (error.status === 401) this.forget();
    }
  }

  act(action) {
    return this.#attempt(() => this.#call("api/me", { action }));
  }

  check(answers) {
    return this.#attempt(() => this.#call("api/check", { answers }));
  }

  answer(answers) {
    return this.#attempt(() => this.#call("api/survey", { answers }));
  }

  /** Starts over as nobody. */
  forget() {
    dropPass(this.room.event);
    location.reload();
  }

  takeSeat() {
    this.seat.outbox.forget();
    this.seat.wire.connect();
    this.changed();
  }

  practise(role) {
    this.endPractice();
    const path = `practice${role ? `?role=${encodeURIComponent(role)}` : ""}`;
    this.practice = new Seat(path, this.#pass.token, { changed: this.changed, once: true });
  }

  endPractice() {
    this.practice?.wire.close();
    this.practice = null;
    this.changed();
  }
}
