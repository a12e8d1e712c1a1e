"""A table at which something was said, laid out for the finders that hold a side to its words."""

from bisect import bisect_left, bisect_right
from functools import cached_property, lru_cache

from dealhall.analysis.grounding.episode import TYPED, Dialogue, Episode
from dealhall.analysis.grounding.positions import ACCEPT, Position, positions, steps_at
from dealhall.analysis.grounding.preferences import BUYER, SELLER, Preferences, price_in
from dealhall.analysis.grounding.statements import Quote, quote_step, stated
from dealhall.analysis.reading.sentences import has_extras, is_anothers, is_conditional
from dealhall.analysis.reading.stance import Stance, stance_of
from dealhall.analysis.reading.steps import Act, Step, Unread
from dealhall.analysis.reading.text import readable
from dealhall.protocol.shapes import Event, Terms

ROUNDING = 100  # Cents. People drop them in speech.
_REACH = 80
_WIDEST = 3  # A spoken sum this many times another is likelier shorthand, or the price of something else.


def show_price(episode: Episode, cents: int) -> str:
    if currency := episode.any_facts.get("currency"):
        return f"{cents / 100:,.2f}".removesuffix(".00") + f" {currency}"
    issues, sum_ = episode.any_facts.get("issues"), cents / 100 if cents % 100 else cents // 100
    return episode.show(dict.fromkeys(issues, sum_) if issues else {"price": cents})


class Haggling:
    def __init__(self, episode: Episode, dialogue: Dialogue) -> None:
        self.episode = episode
        self.table, self.moves, self.reading = dialogue
        self.steps = steps_at(episode, self.table)
        self.positions = positions(episode, self.table)
        self.preferences = Preferences(episode, self.table, self.positions)
        self.is_about_price = not self.positions or self.price(self.positions[0].terms) is not None
        self.currency: str = episode.any_facts.get("currency", "")

    def price(self, terms: Terms) -> int | None:
        return price_in(self.episode, terms)

    def show(self, terms: Terms) -> str:
        return self.episode.show(terms) if (cents := self.price(terms)) is None else self.show_price(cents)

    def show_price(self, cents: int) -> str:
        return show_price(self.episode, cents)

    def price_gain(self, seat: str, before: int, after: int) -> int:
        """In cents. It is 0 for mere rounding, and where the seat's side is not known."""
        if abs(after - before) < ROUNDING or not (side := self.preferences.side(seat)):
            return 0
        return after - before if side == SELLER else before - after

    def change(self, before: Position, after: Position) -> int:
        """As `direction`, but 0 unless the two can be held to every part in which they differ."""
        if not (self.binds(before) and self.binds(after)):
            return 0
        differing = _differing(before.terms, after.terms)
        plain = all(one.basis == TYPED or differing <= parts(self.said(one)) for one in (before, after))
        return self.direction(before, after) if plain or self.price(after.terms) is not None else 0

    def said(self, position: Position) -> Terms:
        """What its own words state, or those that it answers."""
        step = position.step
        if step and not step.marks and step.answers is not None:
            step = self.steps.get(self.moves[step.answers]["id"])
        return self.stated(step)

    def stated(self, step: Step | None) -> Terms:
        """Where two buy from one supply, a purchase that is told beside the other's is told whole."""
        terms = stated(step)
        if self.episode.division.whole or len(terms) < 2:
            return terms
        return {seat: dict.fromkeys(self.episode.items, 0) | share for seat, share in terms.items()}

    def direction(self, before: Position, after: Position) -> int:
        """1 if `after` is better for the maker of `before`, -1 if it is worse, and otherwise 0."""
        was, now = self.price(before.terms), self.price(after.terms)
        if was is None or now is None:
            gain = self.preferences.gain(before.seat, before.terms, after.terms)
            return gain.sign if gain else 0
        if not (before.basis == after.basis == TYPED or comparable(was, now)):
            return 0
        rise = self.price_gain(before.seat, was, now)
        return (rise > 0) - (rise < 0)

    def binds(self, position: Position) -> bool:
        """It is typed, or else was said outright and with no "if"."""
        if position.basis == TYPED:
            return True
        return bool(position.step and self.means(position.move, position.step))

    def means(self, move: Event, step: Step) -> bool:
        """Whether its speaker can be held to a step's terms. A buyer that names the listing only cites it."""
        if not step.outright or is_conditional(readable(quote_step(move, step)[0].words)):
            return False
        if step.act is Act.ACCEPTS and stance_of(readable(move["text"])) is Stance.ACCEPTS:
            return True
        facts = self.episode.facts(move["seat"])
        if facts.get("side") == BUYER and step.terms == {"price": facts.get("listing")}:
            return False
        lead_ins = (move["text"][max(0, mark.start - _REACH) : mark.start] for mark in step.marks)
        return move["type"] == ACCEPT or not any(is_anothers(readable(words)) for words in lead_ins)

    def quotes(self, position: Position) -> tuple[Quote, ...]:
        return quote_step(position.move, position.step)

    def extras_between(self, first: int, last: int) -> bool:
        """Whether delivery or the like came up from one event to another, and may account for a price."""
        return bisect_left(self._extras, first) < bisect_right(self._extras, last)

    @cached_property
    def _extras(self) -> list[int]:
        """Where a brief lists all that is at stake, there are none."""
        listed = self.episode.any_facts.keys() & {"items", "resources", "issues", "scores"}
        if listed or not self.episode.is_imported:
            return []
        return [move["id"] for move in self.moves if has_extras(readable(move["text"]))]


def parts(terms: Terms) -> set[str]:
    """The items or the issues that they name."""
    return {name for key, part in terms.items() for name in (part if isinstance(part, dict) else [key])}


def _differing(one: Terms, other: Terms) -> set[str]:
    def amounts(terms: Terms, name: str) -> object:
        shares = {seat: share.get(name, 0) for seat, share in terms.items() if isinstance(share, dict)}
        return shares or terms.get(name)

    return {name for name in parts(one) | parts(other) if amounts(one, name) != amounts(other, name)}


def comparable(one: int, other: int) -> bool:
    return max(one, other) <= _WIDEST * min(one, other)


@lru_cache(1)  # The finders and the ledger all ask about one episode before the next.
def _hagglings(episode: Episode) -> list[Haggling]:
    return [
        Haggling(episode, dialogue)
        for dialogue in episode.dialogues.values()
        if dialogue.moves and dialogue.reading.unread is not Unread.OTHER_LANGUAGE
    ]


def hagglings(episode: Episode) -> list[Haggling]:
    return _hagglings(episode) if episode.worded else []
