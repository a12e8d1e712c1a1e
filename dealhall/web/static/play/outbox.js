// Follows each move from its sending until it is known to have counted, or not to have.

const PONGS_TO_GIVE_UP = 4;

const freshKey = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

/** A stand-in may have moved in our name meanwhile. Words do not tell, since the hub drops a muted person's. */
function isEcho(event, { type, terms, offer }) {
  return (
    event.type === type &&
    (terms ? JSON.stringify(event.terms) === JSON.stringify(terms) : event.offer === offer)
  );
}

export class Outbox {
  #sent = [];

  /** `lose(move)` is told of each move that did not count, unless an event already says why. */
  constructor(send, lose) {
    Object.assign(this, { send, lose });
  }

  /** The move on its way at a table. There is never more than one. */
  at(episode, table) {
    return this.#sent.find((one) => one.episode === episode.number && one.move.table === table.id)?.move;
  }

  /** `undo` puts back what the person had typed, should the move not count. */
  add(episode, moves, undo) {
    const added = moves.map((move) => {
      const { ask, made, refused } = episode.table(move.table);
      const request = episode.floor ?? ask.request;
      return {
        move,
        undo,
        request,
        key: freshKey(),
        episode: episode.number,
        turn: ask?.turn,
        made: made.length,
        refused,
        pongs: 0,
      };
    });
    this.#sent.push(...added);
    this.#post(added);
  }

  /** Strikes off each move whose fate the episode's events tell. */
  reconcile(episode) {
    for (const one of this.#sent.filter((sent) => sent.episode === episode.number)) {
      const table = episode.table(one.move.table);
      const since = table.made.slice(one.made);
      const turnOver = [...since, table.setback].some(
        (event) => event && event.type !== "refused" && event.turn >= one.turn,
      );
      if (since.some((event) => isEcho(event, one.move))) this.#strike(one);
      else if (table.refused > one.refused) this.#strike(one).undo?.();
      else if (episode.result || turnOver) this.#fail(one);
    }
  }

  /** A table that is asked for again in the same turn holds no move of ours, so the same one is still good. */
  requested(episode, { id, turn, tables }) {
    const again = this.#sent.filter(
      (one) =>
        one.episode === episode.number &&
        one.turn === turn &&
        tables.some((ask) => ask.table === one.move.table),
    );
    for (const one of again) one.request = id;
    this.#post(again);
  }

  /** The hub counts a repeat once only under the same id. Under a new one, the person must decide afresh. */
  floorOpened(id) {
    for (const one of this.#sent) {
      one.pongs = 0;
      if (one.request !== id) this.#fail(one);
    }
    this.#post(this.#sent);
  }

  /** An open floor answers at once, so a move that several later pings have overtaken was dropped. */
  ponged(episode) {
    for (const one of this.#sent) {
      if (episode.floor && ++one.pongs >= PONGS_TO_GIVE_UP) this.#fail(one);
    }
  }

  /** Gives up on the moves of episodes that are past telling, and says whether there were any. */
  forget() {
    return this.#sent.splice(0).length > 0;
  }

  #post(sent) {
    const replies = sent.map(({ request, key, move }) => ({ request, key, moves: [move] }));
    if (replies.length) this.send({ type: "replies", replies });
  }

  #strike(one) {
    this.#sent = this.#sent.filter((other) => other !== one);
    return one;
  }

  #fail(one) {
    this.#strike(one).undo?.();
    this.lose(one.move);
  }
}
