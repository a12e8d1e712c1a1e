// The mandatory part of the protocol, and no more: a stateless freight agent over a WebSocket.
// Run it with Node 22, or with `node --experimental-websocket` on Node 20.10 or later.
const url = process.env.DEALHALL_WS_URL ?? process.env.DEALHALL_URL;

function decide(request, { table, legal, offer, limits }) {
  if (legal.includes("accept") && offer.payoff > 0 && request.turn > 4) {
    return { type: "accept", table, offer: offer.id };
  }
  const { min, max } = limits.price;
  const price = request.role === "carrier" ? max - (max - min) / 6 : (min ?? 0.9 * request.facts.estimate) * 1.02;
  return { type: "offer", table, terms: { price: Math.min(max, Math.round(price)) } };
}

let socket;

function connect() {
  const mine = (socket = new WebSocket(url));
  const send = (frame) => mine.send(JSON.stringify(frame));
  mine.onopen = () => send({ type: "hello", protocol: 1, token: process.env.DEALHALL_TOKEN });
  mine.onerror = () => socket === mine && (socket = null); // Node 20 leaves a refused one CONNECTING.
  mine.onmessage = ({ data }) => {
    const frame = JSON.parse(data);
    if (frame.type === "bye") process.exit(0);
    if (frame.type === "error") console.error(frame.message);
    if (frame.type === "error" && frame.fatal) process.exit(2);
    if (frame.type !== "update") return;
    const replies = frame.messages
      .filter((message) => message.type === "request")
      .map((request) => ({ request: request.id, moves: request.tables.map((ask) => decide(request, ask)) }));
    if (replies.length) send({ type: "replies", replies });
  };
}

connect();
setInterval(() => (!socket || socket.readyState > WebSocket.OPEN) && connect(), 500);
