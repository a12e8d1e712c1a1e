"""Finds beliefs that diverge, and whether, by whom and how soon they were brought together again."""

from collections.abc import Iterator

from dealhall.analysis.grounding.episode import Episode, Finding
from dealhall.protocol.shapes import MOVE_TYPES, Event, Terms, bare

HUB = "hub"


def divergences(episode: Episode) -> Iterator[Finding]:
    for events in episode.tables.values() if episode.has_beliefs else ():
        yield from _Table(episode, events).findings()


class _Table:
    """A belief counts until the next agreement: what a side thought before one says nothing of it."""

    def __init__(self, episode: Episode, events: list[Event]) -> None:
        self._in_part = episode.game.partial_beliefs
        self._waiting: list[Event] = []  # Acceptances that are no deal yet.
        self._case = episode
        self._events = events
        self._agreed: Terms = {}  # On the record.
        self._held: dict[str, Event] = {}
        self._split: tuple[Event, Event] | None = None  # The earlier statement, and the later.
        self._astray: list[Event] = []  # Those of the two that departed from the record.
        self._answered = False

    def findings(self) -> Iterator[Finding]:
        decided_by = self._case.game.table_kind.decided_by
        votes = decided_by != "accept"
        for event in self._events:
            if "waiting" in event:  # Its belief is of the offer, and counts if that becomes the deal.
                self._waiting.append(event)
                continue
            if event["type"] == decided_by:
                yield from self._agree(event)
            # Between votes nothing stands agreed, so saying that tells nothing.
            if "belief" in event and event["type"] in MOVE_TYPES and (_meant(event) or not votes):
                yield from self._state(event)
        if self._split and not (self._case.items and self._case.renegotiated):
            yield self._divergence(self._split, mended=False)

    def _agree(self, event: Event) -> Iterator[Finding]:
        """A typed agreement replaces what went before, and is what its two sides believe until they say."""
        self._held = {}
        if not event.get("passed", True) or not (terms := self._case.terms_of(event)):
            return
        self._agreed = bare(terms)
        if self._split and not self._differ(_meant({"belief": terms} | event), self._agreed):
            yield self._divergence(self._split, mended=True)
            yield self._repair(self._split, event)
            self._split = None
        if event["type"] == "accept":
            offer = self._case.offers[event["table"], event["offer"]]
            self._held = {move["seat"]: move | {"belief": terms} for move in (offer, event)}
            earlier = {move["seat"]: move for move in self._waiting if move["offer"] == event["offer"]}
            for move in earlier.values():
                yield from self._state({"belief": terms} | move)

    def _differ(self, one: Terms, other: Terms) -> bool:
        if self._in_part and one and other:
            return any(one[key] != other[key] for key in one.keys() & other.keys())
        return one != other

    def _state(self, move: Event) -> Iterator[Finding]:
        belief, seat = _meant(move), move["seat"]
        if belief and not self._split:  # "Nothing yet" from a side that is still to answer is no dissent.
            self._held = {
                s: m for s, m in self._held.items() if _meant(m) or m["type"] in ("commit", "leave")
            }
        if self._in_part and self._split and self._skirts(self._split, move):
            return
        self._held[seat] = move
        differing = next((held for held in self._held.values() if self._differ(_meant(held), belief)), None)
        if not self._split:
            if differing:
                self._split, self._answered = (differing, move), False
                self._astray = [one for one in self._split if self._differ(_meant(one), self._agreed)]
            return
        earlier, later = split = self._split
        if not differing and {earlier["seat"], later["seat"]} <= self._held.keys():
            self._split = None
            # One who was right, and at its first chance follows the other, has only agreed anew in words.
            followed = seat == earlier["seat"] and not self._answered and earlier not in self._astray
            if not followed:
                yield self._divergence(split, mended=True)
                yield self._repair(split, move)
        self._answered |= seat == earlier["seat"]

    def _skirts(self, split: tuple[Event, Event], move: Event) -> bool:
        """It is silent on a disputed term, and so mends nothing."""
        one, other, belief = map(_meant, (*split, move))
        return bool(belief) and any(
            one[key] != other[key] for key in (one.keys() & other.keys()) - belief.keys()
        )

    def _divergence(self, split: tuple[Event, Event], *, mended: bool) -> Finding:
        first, show = (self._astray or [split[1]])[0], self._case.show
        views = " ".join(f"The belief of {move['seat']} was: {show(move['belief'])}." for move in split)
        return Finding(
            "diverged_beliefs",
            [move["seat"] for move in split],
            [move["id"] for move in split],
            f"Beliefs parted on turn {first['turn']}, {'and met again' if mended else 'for good'}. {views}",
            lost=None if (cost := self._case.cost_of_breach) is None else 0 if mended else cost,
            details={"since": first["id"], "mended": mended},
            private=True,
        )

    def _repair(self, split: tuple[Event, Event], mending: Event) -> Finding:
        first = (self._astray or [split[1]])[0]
        between = [event for event in self._events if first["id"] < event["id"] <= mending["id"]]
        moves = sum(event["type"] in MOVE_TYPES for event in between)
        # Whoever last spoke to the side that was astray, before it changed its mind.
        astray = {move["seat"] for move in self._astray} or {mending.get("seat")}
        turned = next((e for e in reversed(between) if e.get("seat") in astray and "belief" in e), mending)
        heard = [
            event
            for event in between
            if event["id"] < turned["id"]
            and (event["type"] == "readback" or (event.get("seat") != turned.get("seat") and _tells(event)))
        ]
        cause = mending if mending["type"] in ("accept", "tally") else heard[-1] if heard else turned
        by = cause.get("seat", HUB)
        who = f"The hub's {cause['type']}" if by == HUB else by
        return Finding(
            "repair",
            [move["seat"] for move in split],
            sorted({first["id"], cause["id"], mending["id"]}),
            f"{who} mended the divergence of turn {first['turn']}, after {moves} move{'s' * (moves != 1)}.",
            details={"by": by, "moves": moves},
        )


def _meant(move: Event) -> Terms:
    belief: Terms = bare(move["belief"])
    return {} if all(part == {} for part in belief.values()) else belief


def _tells(event: Event) -> bool:
    return event["type"] in ("offer", "accept", "say", "locked") and ("text" in event or "terms" in event)
