// The rest is the protocol. It needs Node 20.10 or later, and no packages.
import { spawnSync } from "node:child_process";

const url = process.env.DEALHALL_WS_URL ?? process.env.DEALHALL_URL;
const token = process.env.DEALHALL_TOKEN;
const episodes = new Map(); // For each open block, the present episode's brief and its events so far.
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

// A hello that names no stream is sent every open block again, so a reconnection needs no bookkeeping.
const hello = () => send({ type: "hello", protocol: 1, token, capacity: 32 });

function answer(messages) {
  const replies = [];
  for (const message of messages) {
    if (message.type === "events") {
      for (const event of message.events) {
        if (event.type === "brief") episodes.set(message.block, { brief: event, events: [] });
        else episodes.get(message.block)?.events.push(event);
      }
    } else if (message.type === "request") {
      const moves = message.tables.map((ask) => decide(message, ask, episodes.get(message.block)));
      replies.push({ request: message.id, moves });
    } else if (message.type === "end") {
      episodes.delete(message.block);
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
  process.exit(
    spawnSync(process.execPath, [...flags, ...process.argv.slice(1)], { stdio: "inherit" }).status ?? 1,
  );
}
