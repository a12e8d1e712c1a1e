// One WebSocket to the hub, which says hello, notices silence and connects again.

import { onWaking } from "../shared/waking.js";

const PING_MS = 2000;
const PATIENCE_MS = 6000;

/**
 * `state` is "connecting", "open", "lost" (and trying again), "over", or the code of a fatal error.
 * The listener has `welcome()`, `messages(list)`, `pong(frame, roundTripMs)` and `changed()`.
 */
export class Wire {
  state = "connecting";
  #socket = null;
  #probe = null;
  #timer;
  #stream;
  #failures = 0;
  // These two are dates, since timers and `performance.now()` stand still while a device sleeps.
  #pinged = 0;
  #worked = 0; // When the last ping that has been answered was sent.

  /** A wire that is used `once` does not connect again. */
  constructor(path, token, listener, { once = false } = {}) {
    Object.assign(this, { path, token, listener, once });
    if (!once) onWaking((newNetwork) => this.#wake(newNetwork));
    this.connect();
  }

  connect() {
    this.#drop();
    if (this.state !== "lost") this.state = "connecting";
    const socket = new WebSocket(new URL(this.path, location.href).href.replace(/^http/, "ws"));
    socket.onopen = () => this.send({ type: "hello", protocol: 1, token: this.token, live: true });
    socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    socket.onclose = () => this.#lose();
    this.#socket = socket;
    this.#after(2 * PATIENCE_MS, () => this.#lose());
  }

  send(frame) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(frame));
  }

  close(state = "over") {
    this.#drop();
    this.state = state;
  }

  #receive(frame) {
    if (frame.type === "welcome" || (frame.type === "update" && frame.stream > this.#stream)) {
      this.#stream = frame.stream;
      this.#failures = 0;
      this.#worked = Date.now();
      this.state = "open";
      this.listener.welcome();
      this.#ping();
    }
    if (frame.type === "update") this.listener.messages(frame.messages);
    else if (frame.type === "pong") this.#pong(frame);
    else if (frame.type === "error" && frame.fatal) this.close(frame.code);
    else if (frame.type === "bye" || frame.code === "hello_first") this.#lose();
    this.listener.changed();
  }

  #ping() {
    // A laptop whose lid was closed is told of no waking.
    const slept = Date.now() - this.#worked > PING_MS + PATIENCE_MS;
    if (slept && !this.once && !document.hidden) return this.#replace();
    this.#pinged = Date.now();
    this.send({ type: "ping" });
    this.#after(PATIENCE_MS, () => this.#lose());
  }

  #pong(frame) {
    this.#worked = this.#pinged;
    const roundTrip = Math.max(0, Date.now() - this.#pinged);
    if (roundTrip > PATIENCE_MS) return this.#ping(); // It waited through a sleep, so its clocks are old.
    // Set from here and not from a timer: hidden tabs slow chains of timers to one a minute.
    this.#after(PING_MS, () => this.#ping());
    this.listener.pong(frame, roundTrip);
  }

  #wake(newNetwork) {
    const doubtful = newNetwork || Date.now() - this.#worked > 2 * PING_MS;
    if (this.state === "open" ? doubtful : ["connecting", "lost"].includes(this.state)) this.#replace();
  }

  /** A dead socket looks like a live one, and a new one takes less time than telling them apart. */
  #replace() {
    if (this.state === "open") this.state = "lost";
    this.connect();
    this.listener.changed();
  }

  #lose() {
    if (this.once) this.close();
    else {
      this.state = "lost";
      this.#drop();
      const retry = this.#failures ? () => this.#connectIfReachable() : () => this.connect();
      // By lot, so that a whole class does not come back in the same instant.
      this.#after(Math.min(250 * 2 ** this.#failures++, 2000) * (0.5 + Math.random()), retry);
    }
    this.listener.changed();
  }

  /** Firefox holds back a WebSocket for up to a minute, the more of them have failed. A request is not held. */
  async #connectIfReachable() {
    const probe = new AbortController();
    this.#probe = probe;
    this.#after(PATIENCE_MS, () => this.#lose());
    const options = { method: "HEAD", cache: "no-store", signal: probe.signal };
    const response = await fetch("./", options).catch(() => null);
    if (probe.signal.aborted) return;
    if (response?.ok) this.connect();
    else this.#lose();
  }

  #after(ms, act) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(act, ms);
  }

  #drop() {
    clearTimeout(this.#timer);
    this.#probe?.abort();
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.#socket = null;
  }
}
