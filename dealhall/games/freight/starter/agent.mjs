// A freight negotiator that starts firm and gives way a little each turn. All money is in cents.
// It needs Node 20.10 or later, and no packages.
import { spawnSync } from "node:child_process";

// Your strategy. `ask` is one table of the request, and `lane` is what a carrier knows of that table.
function decide(request, ask, lane) {
  const selling = request.role === "carrier";
  const goingRate = selling ? lane.lane_price : request.facts.estimate;
  const margin = selling ? 0.4 * lane.spread : -0.4 * request.facts.spread;
  // From a margin in our favour on the first turn, to the going rate on the last.
  const wish = goingRate + (margin * request.turns_left) / (request.turn + request.turns_left);
  const { min, max } = ask.limits.price;
  const price = Math.round(Math.min(max, Math.max(min ?? -Infinity, wish)));
  if (ask.legal.includes("accept")) {
    const theirs = ask.offer.terms.price;
    const lastChance = request.turns_left < 2 && ask.offer.payoff > 0;
    if (lastChance || (selling ? theirs >= price : theirs <= price)) {
      return { type: "accept", table: ask.table, offer: ask.offer.id };
    }
  }
  return { type: "offer", table: ask.table, terms: { price } };
}

// The rest is the protocol.
const url = process.env.DEALHALL_WS_URL ?? process.env.DEALHALL_URL;
const token = process.env.DEALHALL_TOKEN;
const briefs = new Map(); // The present episode's, for each open block.
let socket;
let heardAt = Date.now();
let triedAt = 0;

function stop(message) {
  console.error(message);
  process.exit(2);
}

function send(frame) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(frame));
}

// A hello that names no stream is retold every open block, so a reconnection needs no bookkeeping.
const hello = () => send({ type: "hello", protocol: 1, token, capacity: 32 });

function answer(messages) {
  const replies = [];
  for (const message of messages) {
    if (message.type === "events") {
      const brief = message.events.find((event) => event.type === "brief");
      if (brief) briefs.set(message.block, brief);
    } else if (message.type === "request") {
      const lane = (ask) => briefs.get(message.block).tables.find((t) => t.table === ask.table).facts;
      replies.push({ request: message.id, moves: message.tables.map((ask) => decide(message, ask, lane(ask))) });
    } else if (message.type === "end") {
      briefs.delete(message.block);
    }
  }
  if (replies.length) send({ type: "replies", replies });
}

function connect() {
  triedAt = Date.now();
  socket?.close();
  const mine = (socket = new WebSocket(url));
  mine.onopen = hello;
  mine.onmessage = ({ data }) => {
    if (mine !== socket) return;
    heardAt = Date.now();
    const frame = JSON.parse(data);
    if (frame.type === "update") answer(frame.messages);
    else if (frame.type === "bye") process.exit(0);
    else if (frame.type === "error" && frame.fatal) stop(frame.message);
    else if (frame.type === "error") console.error(frame.message);
  };
}

function keepInTouch() {
  const silence = Date.now() - heardAt;
  if (silence > 600_000) stop(`No answer from a hub at ${url} in ten minutes.`);
  if (socket.readyState > WebSocket.OPEN || Math.min(silence, Date.now() - triedAt) > 5000) connect();
  else if (silence > 1000) send({ type: "ping" });
}

if (!url?.startsWith("ws") || !token) {
  stop("Set DEALHALL_URL to a ws:// or wss:// address and DEALHALL_TOKEN, or let `dealhall run` start this.");
} else if (globalThis.WebSocket) {
  connect();
  setInterval(keepInTouch, 500);
} else {
  // Before Node 22, WebSocket is behind a flag.
  const flags = ["--experimental-websocket", "--no-warnings"];
  process.exit(spawnSync(process.execPath, [...flags, ...process.argv.slice(1)], { stdio: "inherit" }).status ?? 1);
}
