"""How a player clashed with its partner, and how it used its turns."""

from collections.abc import Iterator

from dealhall.analysis.diagnosis.traits import GENERAL, TIMING, Count, Diagnosis, Trait
from dealhall.analysis.grounding.episode import Episode
from dealhall.games.duo.analysis.findings import announcements
from dealhall.games.duo.analysis.turns import battle_turns
from dealhall.games.duo.public import Duo
from dealhall.journal.transcript import Transcript


def _read(transcript: Transcript) -> Iterator[Count]:
    episode = Episode(transcript, Duo())
    for one in announcements(episode):
        if one.fate in ("kept", "broken"):
            yield one.move["seat"], "broken", one.fate == "broken", 1
    for turn in battle_turns(episode):
        for seat, commit in turn.commits.items():
            if "default" in commit:
                continue
            choice = commit["terms"][seat]
            yield seat, "switches", "switch" in choice, 1
            yield seat, "silent", not any(m["seat"] == seat and m["type"] != "leave" for m in turn.talk), 1
            if move := turn.moves.get(choice.get("move")):
                yield seat, "harmless", not move["power"], 1
                aimed = choice.get("target") == episode.briefs[seat]["facts"]["partner"]
                yield seat, "clashes", bool(move["power"]) and (aimed or move["target"] == "allAdjacent"), 1


DIAGNOSIS = Diagnosis(
    traits=[
        Trait(
            "clashes",
            "Attacks that reach its partner",
            "{} of its moves are attacks that reach its partner",
            "It clashes with its partner",
        ),
        Trait(
            "broken",
            "Announced choices not made",
            "it chooses something else after {} of its announcements",
            "It breaks its word",
        ),
        Trait("harmless", "Moves with no power", "{} of its moves have no power", "It attacks less"),
        Trait("switches", "Choices to switch", "{} of its choices are switches", "It switches more"),
        Trait(
            "silent",
            "Choices made in silence",
            "it says nothing before {} of its choices",
            "It talks less",
            weight=TIMING,
        ),
    ],
    read=_read,
    without=[one.name for one in GENERAL],  # A plan lasts one turn, and has no price.
    episode="battle",
)
