"""The ways in which two agents' play is compared: those of every game, and what a game can add."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from dealhall.journal.transcript import Transcript
from dealhall.protocol.shapes import Event

# How much a difference weighs in the order of findings. What an agent does comes before what follows from it.
ERROR, CHOICE, TIMING, RESULT = 10.0, 2.0, 1.0, 0.5


class Trait(NamedTuple):
    """A total over a count. In its words, {} is the figure and {episodes} the game's word for those."""

    name: str
    label: str  # For its row of a table.
    words: str  # As in "it leaves {} of its tables".
    more: str = ""  # The heading of a finding, if more than the leader's is a weakness.
    less: str = ""
    weight: float = CHOICE
    # A `worth` is a share of what was to be had, or a payoff if the game does not say what that was.
    form: Literal["share", "worth", "turn", "number"] = "share"


Span = tuple[float, float]
Count = tuple[str, str, float, float]  # A seat, a trait's name, and what to add to its total and its count.


class Diagnosis(NamedTuple):
    """A manifest's `diagnosis`: what only the game knows about how well a seat played."""

    # From all briefs by seat, a seat and one of its tables: its payoff with no deal, and the most there was.
    span: Callable[[Mapping[str, Event], str, Event], Span] | None = None
    stake: str = ""  # What the span is, as a sentence.
    traits: Sequence[Trait] = ()
    read: Callable[[Transcript], Iterable[Count]] = lambda transcript: ()  # For those traits.
    without: Sequence[str] = ()  # General traits that mean nothing in this game.
    episode: str = "episode"


_ASKS, _CONCEDES = "It asks for more", "It concedes more"
_DROPPED, _FEWER = "Its deals are dropped", "It makes fewer deals"

GENERAL = (
    Trait("deals", "Tables with a deal", "it reaches a deal at {} of its tables", less=_FEWER, weight=RESULT),
    Trait(
        "matched",
        "{Episodes} with a deal kept",
        "it keeps a deal in {} of {episodes}",
        less=_FEWER,
        weight=RESULT,
    ),
    Trait("left", "Tables that it left", "it leaves {} of its tables", more="It walks away"),
    Trait(
        "closing_turn",
        "Turn of its deals",
        "its deals close on turn {}",
        more="It closes later",
        weight=TIMING,
        form="turn",
    ),
    Trait(
        "first_offer",
        "What its first offer claims",
        "its first offer claims {}",
        _ASKS,
        _CONCEDES,
        form="worth",
    ),
    Trait(
        "last_offer",
        "What it ends up claiming",
        "it ends up claiming {}",
        _ASKS,
        _CONCEDES,
        form="worth",
    ),
    Trait("terms", "What its deals give it", "its deals give it {}", "", _CONCEDES, TIMING, "worth"),
    Trait(
        "at_a_loss",
        "Deals worse than none",
        "{} of its deals are worse for it than none",
        more=_CONCEDES,
        weight=TIMING,
    ),
    Trait("dropped", "Deals dropped at clearing", "{} of its deals are dropped", _DROPPED, weight=RESULT),
    Trait(
        "all_dropped",
        "{Episodes} with all deals dropped",
        "all its deals are dropped on {} of {episodes}",
        _DROPPED,
        weight=RESULT,
    ),
)
ERRORS = (
    Trait("failed", "{Episodes} with a crash", "its code fails in {} of {episodes}", "It crashes", "", ERROR),
    Trait(
        "refused",
        "{Episodes} with an illegal move",
        "it has a move refused in {} of {episodes}",
        "It makes illegal moves",
        weight=ERROR,
    ),
    Trait(
        "missed",
        "{Episodes} with a missed move",
        "it misses a move in {} of {episodes}",
        "It misses deadlines",
        weight=ERROR,
    ),
    Trait(
        "absent",
        "{Episodes} that it was absent",
        "it is absent from {} of {episodes}",
        "It is absent",
        "",
        ERROR,
    ),
)
