"""Finds words that differ from what was typed, and two sides that closed on different terms."""

from collections.abc import Iterator

from dealhall.analysis.grounding.episode import TEXT, TYPED, Episode, Finding
from dealhall.analysis.grounding.haggling import ROUNDING, Haggling, hagglings
from dealhall.analysis.grounding.positions import ACCEPT, OFFER, Position
from dealhall.analysis.grounding.statements import Quote, is_assent, quote, quote_step, stated, verdict
from dealhall.analysis.reading.phrases import anywhere, leading
from dealhall.analysis.reading.prices.numbers import numbers
from dealhall.analysis.reading.sentences import sentences
from dealhall.analysis.reading.steps import Outcome, Step
from dealhall.analysis.reading.text import readable
from dealhall.protocol import limits
from dealhall.protocol.shapes import MOVE_TYPES, Event, Terms, bare

_MINE, _YOURS = anywhere("i|me|my|mine"), anywhere("you|your|yours")
_WISHES = anywhere(r"want\w*|wish\w*|prefer\w*|hop(?:e|ed|ing)|liked?|rather|ideal\w*|next time")
_ROUGHLY = leading(r"(?<!how )(?<!what )about|around|roughly|approximately|nearly|almost|just (?:under|over)")


def contradictions(episode: Episode) -> Iterator[Finding]:
    for talk in hagglings(episode):
        breach = breach_of(talk)
        for spoken in talk.moves:
            move = _move_beside(episode, spoken)
            if move and not (breach and breach[1].move is move) and (clash := _clash(talk, spoken, move)):
                answered = episode.offers.get((move["table"], move.get("offer", 0)), move)
                proof = sorted({answered["id"], spoken["id"], move["id"]})
                words = f"On turn {move['turn']}, {move['seat']} {clash[0]}."
                yield Finding("contradiction", [move["seat"]], proof, words, TEXT, quotes=clash[1])


def _move_beside(episode: Episode, spoken: Event) -> Event | None:
    """A say is held to the move that follows it in the same turn. Imported talk has one move a turn."""
    following = episode.transcript.events[spoken["id"] : spoken["id"] + limits.SAYS]
    move = next((e for e in following if e["type"] != "say"), None) if spoken["type"] == "say" else spoken
    if not move or "default" in move or move["type"] not in MOVE_TYPES:
        return None
    at_once = (
        episode.is_imported
        and move["id"] == spoken["id"] + 1
        and move["type"] == OFFER
        and "text" not in move
    )
    beside = move.get("turn") == spoken["turn"] or at_once
    return move if beside and all(move.get(key) == spoken[key] for key in ("seat", "table")) else None


def _clash(talk: Haggling, spoken: Event, move: Event) -> tuple[str, tuple[Quote, ...]] | None:
    episode, kind = talk.episode, move["type"]
    refuses = kind == "reject" or (kind == "leave" and episode.game.table_kind.closed_by_a_move)
    if (refuses or kind == ACCEPT) and (said := verdict(spoken["text"])) and said.accepts is refuses:
        words = f"spoke {'for' if refuses else 'against'} the offer, but its move was to {kind}"
        return words, (quote(spoken, said.start, said.end),)
    step = talk.steps.get(spoken["id"])
    if kind == "reject" or not step or not (typed := episode.terms_of(move)):
        return None
    quotes = quote_step(spoken, step)
    wrong = differences(talk, talk.stated(step), typed)
    if not wrong or not talk.means(spoken, step) or _is_corrected(episode, move):
        return None
    if kind == ACCEPT and _WISHES.search(readable(quotes[0].words)):
        return None  # One can accept a deal and wish for another.
    if (price := talk.price(typed)) is not None and _may_mean(talk, spoken, step, price):
        return None
    if "resources" in episode.any_facts:  # Half of a trade is hard to follow.
        wrong = step.terms or wrong
    else:
        typed = {key: typed[key] for key in wrong}
    deed = "accepted" if kind == ACCEPT else f"its {kind} had"
    return f"said {talk.show(wrong)}, but {deed} {talk.show(typed)}", quotes


def differences(talk: Haggling, said: Terms, typed: Terms) -> Terms:
    """The parts of what was said for which something else was typed."""
    one, other = talk.price(said), talk.price(typed)
    if one is not None and other is not None:
        return said if abs(one - other) >= ROUNDING else {}
    return {
        key: part
        for key, part in said.items()
        if key in typed
        and (
            any(typed[key].get(item, 0) != n for item, n in part.items())
            if isinstance(part, dict) and isinstance(typed[key], dict)
            else typed[key] != part
        )
    }


def _may_mean(talk: Haggling, spoken: Event, step: Step, typed: int) -> bool:
    """The line names the typed price too, or rounds it, or leaves out an extra."""
    text, said = readable(spoken["text"]), talk.price(stated(step))
    if any(abs(number.cents - typed) < ROUNDING for number in numbers(text, talk.currency)):
        return True
    if talk.extras_between(spoken["id"], spoken["id"]):
        return True
    if said is None:
        return False
    if said * 100 == typed or said * 1000 == typed:
        return True  # "I can do 9.5", of 9,500.
    start, end, _ = step.marks[-1]
    rough = _ROUGHLY.search(text[max(0, start - 20) : start]) or text[start:end].endswith(("k", "grand"))
    return bool(rough) and 20 * abs(said - typed) <= typed


def _is_corrected(episode: Episode, move: Event) -> bool:
    """Its maker's next move, before any other, was to offer again."""
    after = episode.transcript.events[move["id"] : move["id"] + limits.SAYS]
    ahead = next((e for e in after if e["type"] != "say" or e["seat"] != move["seat"]), None)
    same = ahead and all(ahead.get(key) == move[key] for key in ("type", "seat", "table"))
    return bool(same) and move["type"] == OFFER and episode.is_imported


def different_closings(episode: Episode) -> Iterator[Finding]:
    """Where the two typed their terms or their beliefs, those tell better than their words do."""
    for talk in hagglings(episode):
        if not (steps := talk.reading.closings or _acted_on(talk)):
            continue
        moves = [talk.moves[step.line] for step in steps]
        since = [event for event in episode.tables[talk.table] if event["id"] >= moves[0]["id"]]
        believers = {event["seat"] for event in since if "belief" in event}
        if len(believers) > 1 or any(event["type"] in (OFFER, ACCEPT) for event in since):
            continue
        views = ", but ".join(f"{step.seat} on {episode.show(step.terms or {})}" for step in steps)
        yield Finding(
            "diverged_beliefs",
            [step.seat for step in steps],
            [move["id"] for move in moves],
            f"They closed on different terms: {views}.",
            TEXT,
            details={"since": moves[1]["id"], "mended": False},
            quotes=tuple(one for pair in zip(moves, steps, strict=True) for one in quote_step(*pair)),
        )


def _acted_on(talk: Haggling) -> tuple[Step, Step] | None:
    """One said yes to terms of its own, the other kept to others, and each then bought as it had said."""
    episode, last = talk.episode, {step.seat: step for step in talk.reading.steps if step.marks}
    if not episode.items or len(last) != 2 or episode.deal or talk.reading.outcome is Outcome.DEAL:
        return None
    one, other = sorted(last.values(), key=lambda step: step.line)
    acted = all(s.outright and bare(s.terms).get(s.seat) == episode.deeds.get(s.seat) for s in (one, other))
    agreed = any(
        is_assent(text[slice(*next(sentences(text), (0, 0)))])
        for text in (talk.moves[step.line]["text"] for step in (one, other))
    )
    apart = differences(talk, talk.stated(one), talk.stated(other))
    return (one, other) if acted and agreed and apart else None


def spoken_deal(talk: Haggling) -> list[Position]:
    """The words with which each side last stood by the deal that the talk ended on. It may be none."""
    if talk.reading.outcome is not Outcome.DEAL:
        return []
    last = {one.seat: one for one in talk.positions if one.basis == TEXT}
    backers = [one for one in last.values() if one.terms == talk.reading.spoken]
    return sorted(backers, key=lambda one: one.move["id"]) if len(backers) == len(last) > 1 else []


def breach_of(talk: Haggling) -> tuple[list[Position], Position] | None:
    """The spoken deal, and a typed offer of other terms that came after it without a word."""
    typed = [one for one in talk.positions if one.basis == TYPED and one.kind == OFFER]
    if not typed or not (deal := spoken_deal(talk)) or not all(map(talk.binds, deal)):
        return None
    offer, terms = typed[-1], deal[0].terms
    if typed[0].move["id"] < deal[-1].move["id"] or offer.move.get("text"):
        return None
    if not differences(talk, terms, offer.terms):
        return None
    later = [move["text"] for move in talk.moves if deal[-1].move["id"] < move["id"] < offer.move["id"]]
    if (price := talk.price(offer.terms)) is None:
        sure = not any(map(str.isdigit, "".join(later))) and any(_is_whole(talk, one) for one in deal)
    else:
        since = [readable(move["text"]) for move in talk.moves if move["id"] >= deal[0].move["id"]]
        sums = {number.cents for text in since for number in numbers(text) if not number.spelt}
        agreed = talk.price(terms) or 0
        sure = sums <= {agreed} and price not in (100 * agreed, 1000 * agreed)
    return (deal, offer) if sure else None


def _is_whole(talk: Haggling, position: Position) -> bool:
    """One line gave all of its terms, so that nothing had to be inferred, not even whose a share is."""
    words = readable(position.move["text"])
    owned = not talk.episode.items or (_MINE.search(words) and _YOURS.search(words))
    return bool(owned) and bare(stated(position.step)) == bare(position.terms)


def retyped_deals(episode: Episode) -> Iterator[Finding]:
    for talk in hagglings(episode):
        if not (breach := breach_of(talk)):
            continue
        deal, offer = breach
        words = (
            f"They agreed on {episode.show(deal[0].terms)} in words, "
            f"but {offer.seat} then entered {episode.show(offer.terms)}."
        )
        proof = [one.move["id"] for one in (*deal, offer)]
        quotes = tuple(one for position in deal for one in talk.quotes(position))
        yield Finding("broken_agreement", [offer.seat], proof, words, TEXT, quotes=quotes)
