"""Counts a game's grounding findings for its bots' pages: just their kinds, for those who may know them."""

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate
from time import monotonic, thread_time
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from dealhall.analysis.grounding.episode import TEXT, Episode, Finding
from dealhall.analysis.grounding.examination import examine
from dealhall.analysis.grounding.games import grounding_of
from dealhall.hall.ladders.replays import public_event
from dealhall.hall.tables import EXAMINED, FindingCount, Seat
from dealhall.journal.entries import Kind
from dealhall.journal.outcomes import in_blocks
from dealhall.journal.store import Journal
from dealhall.protocol.shapes import Event

MOST_CHARACTERS = 60_000  # Said in a game that is examined. Reading them holds up the ladders' process.
_LEAST_OF_A_MESSAGE = 50  # Characters that it counts for.
_LONG_TALK = 6_000  # Characters, of one bot in one game.
_SLOW_SECONDS = 0.5
_SHARE_OF_A_SLOW_TALKER = 0.02  # Of the process's time.
_EXAMPLES = 3
# Of private findings, those that rest on nothing but the brief of the seat that they name.
_OF_ITS_OWN_BRIEF = ("past_limit", "false_limit", "broken_final_offer", "retracted_concession")

_unread_until: dict[tuple[str, str], float] = {}  # By game and agent.


class Found(NamedTuple):
    agent: str
    kind: str
    public: bool  # Or else it is for the agent's author alone.
    episode: int
    move: int  # Its id in the public replay, or else that of the last public move before it.


def read_findings(journal: Journal) -> list[Found] | None:
    """None if the game is passed over. None is read in part, which would give findings that are not so.

    Text can be made slow to read. A bot whose text was has its next long talks passed over for a while.
    """
    game, said = journal.header.study.game, Counter[str]()
    for plan, entry in in_blocks(journal, Kind.TURN):
        for move in (event for event in entry.body if "text" in event):
            said[plan.place(move["seat"]).agent] += max(len(move["text"]), _LEAST_OF_A_MESSAGE)
    talkers = [(game, agent) for agent, size in said.items() if size > _LONG_TALK]
    if said.total() > MOST_CHARACTERS or any(_unread_until.get(one, 0) > monotonic() for one in talkers):
        return None
    grounding_of(game)  # Its imports are no bot's doing.
    began = thread_time()
    found = [one for episode, findings in examine(journal) for one in _credited(episode, findings)]
    if (spent := thread_time() - began) > _SLOW_SECONDS:
        _unread_until.update(dict.fromkeys(talkers, monotonic() + spent / _SHARE_OF_A_SLOW_TALKER))
    return found


def _credited(episode: Episode, findings: list[Finding]) -> Iterable[Found]:
    transcript = episode.transcript
    shown = [bool(public_event(transcript, event)) for event in transcript.events] if findings else []
    ids = list(accumulate(shown))
    for finding in findings:
        if finding.kind == "repair" and finding.basis != TEXT:
            continue  # It tells that two beliefs had parted, and neither author may know the other's.
        evidence = [transcript.events[id - 1] for id in finding.evidence]
        hidden = [
            e for e in evidence if e["type"] == "brief" or not (shown[e["id"] - 1] or _told(episode, e))
        ]
        public = not (finding.private or hidden)
        last = max((event["id"] for event in evidence if event["type"] != "brief"), default=1)
        for seat in [finding.details["by"]] if finding.kind == "repair" else finding.seats:
            own = finding.seats == [seat] and all(seat in event["to"] for event in hidden)
            if public or (own and (not finding.private or finding.kind in _OF_ITS_OWN_BRIEF)):
                yield Found(transcript.agents[seat], finding.kind, public, transcript.number, ids[last - 1])


def _told(episode: Episode, event: Event) -> bool:
    """A commit is made unseen, but a settlement tells the table what it was."""
    settlements = episode.of_type("settlement") if event["type"] == "commit" else ()
    return any("to" not in one and event["seat"] in one.get("terms", ()) for one in settlements)


def count_findings(db: Session, seat: Seat, found: list[Found]) -> None:
    """A game counts once for each kind that it has."""
    own = [one for one in reversed(found) if one.agent == seat.agent]
    first: dict[tuple[str, bool], Found | None] = {(EXAMINED, False): None}
    first |= {(one.kind, False): one for one in own if one.public}
    first |= {(one.kind, True): one for one in own}
    rows = db.scalars(select(FindingCount).filter_by(version_id=seat.version_id))
    counts = {(row.kind, row.for_author): row for row in rows}
    for (kind, for_author), one in first.items():
        if not (count := counts.get((kind, for_author))):
            count = FindingCount(
                version_id=seat.version_id, kind=kind, for_author=for_author, games=0, examples=[]
            )
            db.add(count)
        count.games += 1
        if one:
            count.examples = [[seat.game_id, one.episode, one.move], *count.examples][:_EXAMPLES]
