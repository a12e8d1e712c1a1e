// What one seat knows of one episode, folded from the hub's messages.

const MOVES = ["offer", "accept", "reject", "say", "commit", "leave"];

class Table {
  events = [];
  /** The last offer of our own, whether or not it stands. */
  latest = null;
  /** The offers that stand: ours, and the last from anyone else. */
  mine = null;
  theirs = null;
  /** The last offer to be accepted with nobody `waiting`, and that `accept` event as its `acceptance`. */
  deal = null;
  /** Whether there is a deal or anyone has left, which in some games closes the table. */
  ended = false;
  /** In turns: what the open request says of this table, with its `request` id and `turn`. */
  ask = null;
  /** In turns: our move that the hub holds until the turn ends. */
  held = null;
  /** Our seat's moves here that have counted, a stand-in's among them, and how many were refused. */
  made = [];
  refused = 0;
  /** The `refused` or `defaulted` event that tells why our last move here did not count. */
  setback = null;

  constructor({ table, seats, facts }, seat) {
    Object.assign(this, { id: table, seats, facts, others: seats.filter((other) => other !== seat) });
  }

  add(event, own) {
    const { type } = event;
    const agreed = type === "accept" && !event.waiting;
    if (type === "offer" && own) this.latest = this.mine = event;
    else if (type === "offer") this.theirs = event;
    else if (type === "reject") {
      for (const whose of ["mine", "theirs"]) if (this[whose]?.offer === event.offer) this[whose] = null;
    } else if (agreed) {
      const offer = this.events.find((one) => one.type === "offer" && one.offer === event.offer);
      this.deal = { ...offer, acceptance: event };
      this.mine = this.theirs = null;
    }
    this.ended ||= agreed || type === "leave";
    if (own && (type === "refused" || type === "defaulted")) {
      this.refused += type === "refused";
      this.setback = event;
      this.ask = this.held = null;
    } else if (own && MOVES.includes(type)) {
      const byDefault = this.events.at(-1)?.type === "defaulted";
      if (!byDefault) {
        this.made.push(event);
        this.setback = null;
      }
      this.ask = this.held = null;
    }
    this.events.push(event);
  }
}

export class Episode {
  events = [];
  turn = 1;
  /** On an open floor, the id to reply to. */
  floor = null;
  /** Whether play waits for people to read their briefs, and the id to reply to until this one has. */
  reading = false;
  unread = null;
  result = null;

  constructor(number, brief) {
    const { seat, role, rules, facts, turns } = brief;
    Object.assign(this, { number, seat, role, rules, facts, turns, open: rules.pacing === "open" });
    this.tables = brief.tables.map((table) => new Table(table, seat));
  }

  table(id) {
    return this.tables.find((table) => table.id === id);
  }

  add(event) {
    this.events.push(event);
    this.table(event.table)?.add(event, event.seat === this.seat);
    if (MOVES.includes(event.type)) this.turn = Math.min(Math.max(this.turn, event.turn + 1), this.turns);
    if (event.type === "result") this.result = event;
    if (event.type === "result" || event.type === "bell") this.close();
  }

  request({ id, turn, tables }) {
    this.turn = turn;
    for (const ask of tables)
      Object.assign(this.table(ask.table), { ask: { ...ask, request: id, turn }, held: null });
  }

  pastRequest({ turn, moves }) {
    this.turn = turn;
    for (const move of moves) this.table(move.table).held = move;
  }

  /** No more moves are ours to make. */
  close() {
    this.floor = this.unread = null;
    for (const table of this.tables) table.ask = null;
  }
}
