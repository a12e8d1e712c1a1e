// A person's visit to an event: how they get in, what the server says of them, and their seats.
import { api } from "../shared/api.js";
import { loadPart } from "../shared/game.js";
import { Seat } from "./seat.js";

const POLL_MS = 2000;
const FINAL = ["done", "idle", "timed_out", "removed", "quit"];
const plain = (code) => code?.toUpperCase().replace(/[^A-Z0-9]/g, "");

// Storage may be barred. The visit then lasts as long as the page, and the host has a link to rejoin by.
function stored(name, value) {
  try {
    if (value === undefined) return JSON.parse(localStorage.getItem(`dealhall ${name}`));
    localStorage.setItem(`dealhall ${name}`, JSON.stringify(value));
  } catch {}
  return null;
}

export class Visit {
  loading = true;
  busy = false;
  error = null;
  room = null;
  game = null;
  me = null;
  seat = null;
  practice = null;
  participant = null;
  /** Whether `me` is known to be out of date. */
  stale = false;
  /** What has been typed outside play. */
  draft = {};
  #link = new URLSearchParams(location.search);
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

  /** Whether the person came by the room code alone, with no participant id or link from the host. */
  get walkedIn() {
    return Boolean(this.#pass.code) && !this.#pass.participant;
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
      const token = location.hash.slice(1);
      const code = this.#link.get("room");
      const last = stored("last");
      this.draft.code = code ?? "";
      if (token) {
        if (/^[\x21-\x7e]+$/.test(token) && (await this.#resume({ token }))) return;
        history.replaceState(null, "", "/");
        throw new Error(
          "That link is not for this event. Ask the host for a new one, or type the room code.",
        );
      }
      // Coming back needs no look-up of the code, which others' wrong guesses may have barred for a while.
      const same = !code || (plain(code) === plain(last?.code) && [...this.#link].length === 1);
      if (last && same && (await this.#resume(last))) return;
      if (code) await this.#find(code);
    });
  }

  find(code) {
    return this.#attempt(() => this.#find(code.trim()));
  }

  async #loadGame({ game }) {
    this.game = await loadPart(game, "page");
    if (!this.game) throw new Error(`The ${game} game has no page for people to play on.`);
  }

  async #find(code) {
    const room = await api(`/api/room?code=${encodeURIComponent(code)}`);
    await this.#loadGame(room);
    this.participant = room.id_parameters.map((name) => this.#link.get(name)).find(Boolean) ?? null;
    const pass = stored(room.event);
    // On a shared computer, another participant's link is not a way into the last one's seat.
    const theirs = pass && (!this.participant || !pass.participant || pass.participant === this.participant);
    if (!(theirs && (await this.#resume({ ...pass, code })))) Object.assign(this, { room, code });
  }

  join(name, consent) {
    return this.#attempt(async () => {
      const { code, participant } = this;
      if (!this.#pass) {
        const { token } = await api("/api/join", { body: { code, name, participant, consent } });
        this.#keep(this.room, { token, code, participant });
      }
      await this.#resume(this.#pass);
    });
  }

  #keep(room, pass) {
    this.#pass = pass;
    stored(room.event, pass);
    stored("last", pass);
    history.replaceState(null, "", pass.code ? `/?room=${encodeURIComponent(pass.code)}` : "/");
  }

  async #resume(pass) {
    const me = await api("/api/me", { token: pass.token }).catch((error) => {
      if (error.status !== 401) throw error;
    });
    if (!me) return false;
    await this.#loadGame(me.room);
    const known = stored(me.room.event);
    this.#keep(me.room, known?.token === pass.token ? { ...known, ...pass } : pass);
    this.#take(me);
    if (!this.final) {
      this.seat = new Seat("/ws", pass.token, {
        changed: this.changed,
        standingChanged: () => this.#refreshSoon(),
      });
    }
    return true;
  }

  #take(me) {
    Object.assign(this, { me, room: me.room, stale: false, at: performance.now() });
    if (me.stage !== "rules") this.endPractice();
    if (this.final) this.seat?.wire.close();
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
    const me = await api(path, { token: this.#pass.token, body });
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
      await this.#call("/api/me");
    } catch (error) {
      if (error.status === 401) this.forget();
    }
  }

  act(action) {
    return this.#attempt(() => this.#call("/api/me", { action }));
  }

  answer(answers) {
    return this.#attempt(() => this.#call("/api/survey", { answers }));
  }

  /** Starts over as nobody. */
  forget() {
    stored(this.room.event, null);
    stored("last", null);
    location.reload();
  }

  takeSeat() {
    this.seat.outbox.forget();
    this.seat.wire.connect();
    this.changed();
  }

  practise(role) {
    this.endPractice();
    const path = `/practice${role ? `?role=${encodeURIComponent(role)}` : ""}`;
    this.practice = new Seat(path, this.#pass.token, { changed: this.changed, once: true });
  }

  endPractice() {
    this.practice?.wire.close();
    this.practice = null;
    this.changed();
  }
}
