// One WebSocket to the hub, which says hello, notices silence and connects again.

const PING_MS = 2000;
const PATIENCE_MS = 6000;

/**
 * `state` is "connecting", "open", "lost" (and trying again), "over", or the code of a fatal error.
 * The listener has `welcome()`, `messages(list)`, `pong(frame, roundTripMs)` and `changed()`.
 */
export class Wire {
  state = "connecting";
  #socket = null;
  #timer;
  #stream;
  #pinged = 0;
  #failures = 0;
  #wake = () => {
    if (document.hidden) return;
    if (this.state === "lost") this.connect();
    else if (this.state === "open") this.#ping(PATIENCE_MS / 2);
  };

  /** A wire that is used `once` does not connect again. */
  constructor(path, token, listener, { once = false } = {}) {
    Object.assign(this, { path, token, listener, once });
    this.connect();
  }

  connect() {
    this.#hangUp();
    addEventListener("online", this.#wake);
    document.addEventListener("visibilitychange", this.#wake);
    if (this.state !== "lost") this.state = "connecting";
    const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}${this.path}`);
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
    this.#hangUp();
    this.state = state;
  }

  #receive(frame) {
    if (frame.type === "welcome" || (frame.type === "update" && frame.stream > this.#stream)) {
      this.#stream = frame.stream;
      this.#failures = 0;
      this.state = "open";
      this.listener.welcome();
      this.#ping();
    }
    if (frame.type === "update") this.listener.messages(frame.messages);
    else if (frame.type === "pong") {
      // Set from here and not from a timer: hidden tabs slow chains of timers to one a minute.
      this.#after(PING_MS, () => this.#ping());
      this.listener.pong(frame, performance.now() - this.#pinged);
    } else if (frame.type === "error" && frame.fatal) this.close(frame.code);
    else if (frame.type === "bye" || frame.code === "hello_first") this.#lose();
    this.listener.changed();
  }

  #ping(patience = PATIENCE_MS) {
    this.#pinged = performance.now();
    this.send({ type: "ping" });
    this.#after(patience, () => this.#lose());
  }

  #lose() {
    if (this.once) this.close();
    else {
      this.state = "lost";
      this.#drop();
      // By lot, so that a whole class does not come back in the same instant.
      this.#after(Math.min(250 * 2 ** this.#failures++, 2000) * (0.5 + Math.random()), () => this.connect());
    }
    this.listener.changed();
  }

  #after(ms, act) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(act, ms);
  }

  #drop() {
    clearTimeout(this.#timer);
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.#socket = null;
  }

  #hangUp() {
    this.#drop();
    removeEventListener("online", this.#wake);
    document.removeEventListener("visibilitychange", this.#wake);
  }
}
