"""Finds a side that went back on terms that it had already offered or accepted."""

from collections.abc import Iterator

from dealhall.analysis.grounding.episode import TEXT, TYPED, Episode, Finding
from dealhall.analysis.grounding.haggling import Haggling, hagglings
from dealhall.analysis.grounding.positions import OFFER, Position
from dealhall.analysis.reading.phrases import anywhere
from dealhall.analysis.reading.text import readable
from dealhall.protocol.shapes import Terms, bare

_CORRECTS = anywhere(r"""
    meant|typo|oops|whoops|mis-?(?:typed|spoke|read|understood|calculated)|mistake|error|correction|my bad
    apologi\w+ for (?:the|any) (?:confusion|misunderstanding|oversight)
""")


def retracted_concessions(episode: Episode) -> Iterator[Finding]:
    for talk in hagglings(episode):
        own: dict[str, list[Position]] = {}
        previous: Position | None = None
        for now in talk.positions:
            earlier = own.setdefault(now.seat, [])
            if earlier and now.kind == OFFER and _goes_back(talk, earlier, now, previous):
                yield _retraction(talk, earlier[-1], now)
            if not earlier or earlier[-1].terms != now.terms or talk.binds(now):
                earlier.append(now)
            previous = now


def _goes_back(talk: Haggling, earlier: list[Position], now: Position, previous: Position | None) -> bool:
    last = earlier[-1]
    if talk.change(last, now) <= 0 or talk.extras_between(last.move["id"], now.move["id"]):
        return False
    between = talk.episode.transcript.events[last.move["id"] : now.move["id"] - 1]
    if _CORRECTS.search(readable(now.move.get("text", ""))) or all(
        e.get("seat") == now.seat for e in between
    ):
        return False  # A slip, owned up to or put right before anybody answered it.
    if previous and previous.seat != now.seat and talk.direction(last, previous) > 0:
        return False  # The other side had already offered it more.
    if last.basis == TEXT and not now.move.get("text"):
        return False  # It is for `retyped_deals` to say whether that was what they had agreed.
    if talk.price(now.terms) is not None:
        return True
    if any(one.basis == TEXT and "?" in one.move["text"] for one in (last, now)):
        return False  # Who is to get what is too easily misread in a question.
    # Among several terms, to try another mix is no retreat. It must undo a concession, and give nothing.
    conceded = last.kind != OFFER or (len(earlier) > 1 and talk.direction(earlier[-2], last) < 0)
    return conceded and all(
        _is_gain(talk, now.seat, last.terms, one) for one in _steps(last.terms, now.terms)
    )


def _steps(before: Terms, after: Terms) -> Iterator[Terms]:
    """`before`, with each issue or item in turn as it is in `after`."""
    if all(isinstance(share, dict) for share in after.values()):
        for item in {item for share in (*before.values(), *after.values()) for item in share}:
            yield {who: before.get(who, {}) | {item: share.get(item, 0)} for who, share in after.items()}
    else:
        yield from (before | {issue: option} for issue, option in after.items())


def _is_gain(talk: Haggling, seat: str, before: Terms, after: Terms) -> bool:
    gain = talk.preferences.gain(seat, before, after)
    return gain is not None and (gain.sign > 0 or bare(before) == bare(after))


def _retraction(talk: Haggling, last: Position, now: Position) -> Finding:
    show = talk.show
    words = (
        f"On turn {last.move['turn']}, {now.seat} {last.kind}ed {show(last.terms)}, "
        f"but on turn {now.move['turn']} it went back to {show(now.terms)}."
    )
    return Finding(
        "retracted_concession",
        [now.seat],
        [last.move["id"], now.move["id"]],
        words,
        TYPED if last.basis == now.basis == TYPED else TEXT,
        private=talk.price(now.terms) is None,  # It tells which of two deals the seat prefers.
        quotes=(*talk.quotes(last), *talk.quotes(now)),
    )
