"""Limits what one agent's words and records may add to the journal. The rules bound its bare moves."""

from collections.abc import Iterable
from typing import Any

from dealhall.broker.output import Output
from dealhall.broker.seats import digest
from dealhall.broker.session import Request, Session
from dealhall.journal.entries import Entry, Kind
from dealhall.journal.plan import AgentId
from dealhall.protocol.codec import MSGPACK
from dealhall.protocol.errors import Code
from dealhall.protocol.from_agent import MALFORMED

MIB = 2**20
EPISODE_BYTES = 4 * MIB
WORDS_BYTES = 16 * MIB  # Of one seat in one episode, so that a turn fits an entry.
TEXT_RESERVE_BYTES = MIB  # Only text may use it, so that records and notes cannot leave an agent mute.
ITEM_BYTES = 256  # What the journal puts around a record or a move.
_NO_ROOM = "You have no room left in the journal for text. Send the move without it."


class JournalQuota:
    """Each agent has a debt, which its words and records raise and each of its finished episodes lowers."""

    def __init__(self, journal_mb: int, output: Output, run_entries: Iterable[Entry]) -> None:
        self._refusal = (
            f"The agent is over its room in the journal: {EPISODE_BYTES // MIB} MiB an episode besides "
            f"{journal_mb} MiB (journal_mb under [hub]), and {WORDS_BYTES // MIB} MiB of text and notes in "
            "one episode. Its records and notes are not kept meanwhile, and then its text is refused."
        )
        self._spare = journal_mb * MIB
        self._output = output
        self._written = {
            AgentId(entry.body["agent"], entry.body["role"]): int(entry.body["bytes"])
            for entry in run_entries
            if entry.kind == Kind.ALLOWANCE
        }
        self._debts = dict(self._written)
        self._words: dict[int, dict[AgentId, int]] = {}  # By episode.

    def admits_record(self, session: Session, body: dict[str, Any], now: float) -> bool:
        if session.built_in:
            return True
        if fits := (size := ITEM_BYTES + len(MSGPACK.encode(body))) <= self._room(session):
            self._charge(session.who, size)
        else:
            self._report(session, now)
        return fits

    def trim(self, session: Session, request: Request, reply: dict[str, Any], now: float) -> None:
        """Take out of a reply the words that there is no room for."""
        moves = reply["moves"]
        for move in moves:
            if "text" in move or "note" in move:
                break
        else:
            return
        if request.replies and digest(reply) in request.replies:  # Sent twice, it is charged once.
            return
        who, encode, spent, trimmed = session.who, MSGPACK.encode, 0, False
        said = self._words.setdefault(request.block.episode, {})
        room = min(self._room(session), WORDS_BYTES - said.get(who, 0))
        for place, move in enumerate(moves):
            if (text := move.get("text")) is not None:
                if (total := spent + ITEM_BYTES + len(encode(text))) > room + TEXT_RESERVE_BYTES:
                    moves[place] = {"type": MALFORMED, "table": move["table"], "message": _NO_ROOM}
                    trimmed = True
                    continue
                spent = total
            if "note" in move and move["note"] is not None:
                if (total := spent + ITEM_BYTES + len(encode(move["note"]))) > room:
                    del move["note"]
                    trimmed = True
                else:
                    spent = total
        said[who] = said.get(who, 0) + spent
        self._charge(who, spent)
        if trimmed:
            self._report(session, now)

    def episode_ended(self, sessions: Iterable[Session], episode: int) -> None:
        self._words.pop(episode, None)
        if self._debts:
            for session in sessions:
                if debt := self._debts.get(session.who):
                    self._charge(session.who, -min(debt, EPISODE_BYTES))

    def _report(self, session: Session, now: float) -> None:
        self._output.incident(session.who, "journal_full", self._refusal, now)
        if session.warning_limit.spend(1, now):
            self._output.complain(session, Code.JOURNAL_FULL, self._refusal)

    def _room(self, session: Session) -> int:
        return self._spare + EPISODE_BYTES * len(session.seats) - self._debts.get(session.who, 0)

    def _charge(self, who: AgentId, size: int) -> None:
        """The debt is journalled to the nearest MiB or so, for the next hub to resume from."""
        self._debts[who] = debt = self._debts.get(who, 0) + size
        if abs(debt - self._written.get(who, 0)) >= MIB:
            self._written[who] = debt
            self._output.write(Kind.ALLOWANCE, 0, {**who._asdict(), "bytes": debt})
