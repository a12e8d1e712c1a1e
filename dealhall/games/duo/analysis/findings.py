"""The duo battle's ledger and findings. Nothing that is said outlasts its battle turn."""

from collections.abc import Iterator
from typing import Any

from dealhall.analysis.grounding.conduct import stale_acceptances
from dealhall.analysis.grounding.episode import TEXT, TYPED, Episode, Finding
from dealhall.analysis.grounding.games import Grounding
from dealhall.analysis.grounding.ledger import Commitment
from dealhall.analysis.reading.steps import Reading, Unread
from dealhall.analysis.table_format import WHERE, ResultTable, typed
from dealhall.games.duo.analysis.turns import BattleTurn, battle_turns, claims
from dealhall.games.duo.public import deed, follows, show_choice
from dealhall.games.duo.public import talk as duo_talk
from dealhall.protocol.shapes import Event, Terms

CLAIM_COLUMNS = WHERE | typed(int, "event battle_turn") | typed(str, "seat agent sentence attack defender")
CLAIM_COLUMNS |= typed(str, "said truth verdict corrected_by") | {"corrected_in": int}


def announcements(episode: Episode) -> list[Commitment]:
    """In the order in which they were made."""
    found = (one for turn in battle_turns(episode) for one in _announced_in(episode, turn))
    return sorted(found, key=lambda one: one.move["id"])


def _announced_in(episode: Episode, turn: BattleTurn) -> list[Commitment]:
    found: list[Commitment] = []
    standing: dict[str, Commitment] = {}
    for move in turn.talk:
        if move["type"] == "reject":
            for seat, one in list(standing.items()):
                if one.kind == "offer" and one.move["offer"] == move.get("offer"):
                    standing.pop(seat).end("expired", move)
        if made := _announcement(episode, turn, move):
            if earlier := standing.get(move["seat"]):
                earlier.end("superseded", move)
            standing[move["seat"]] = made
            found.append(made)
    for one in found:
        if (seat := one.move["seat"]) in turn.commits and seat not in turn.blocked:
            one.played = {seat: deed(turn.commits[seat]["terms"][seat])}
    for one in standing.values():
        _end(episode, turn, one)
    return found


def _announcement(episode: Episode, turn: BattleTurn, move: Event) -> Commitment | None:
    """A move's typed part for its maker, or else what its words say that the maker will do."""
    seat, kind = move["seat"], {"offer": "offer", "accept": "acceptance"}.get(move["type"])
    if kind and (part := deed((episode.terms_of(move) or {}).get(seat, {}))):
        return Commitment(kind, move, {seat: part})
    if move not in turn.worded:
        return None
    team, chosen = turn.teams[seat], turn.commits[seat]["terms"][seat] if seat in turn.commits else {}
    moves = [name for one in team if one["active"] for name in one["moves"]]
    moves += [chosen["move"]] if "move" in chosen else []  # Such as Struggle, which no team lists.
    bench = [one["name"] for one in team if one["hp"] and not one["active"]]
    if not (part := deed(duo_talk.read_announcement(move["text"], turn.view, moves, bench) or {})):
        return None
    if part.get("move") == chosen.get("move") and "target" not in chosen:
        part.pop("target", None)  # People name a target even for a move that takes none.
    return Commitment("promise", move, {seat: part})


def _end(episode: Episode, turn: BattleTurn, one: Commitment) -> None:
    seat = one.move["seat"]
    commit = turn.commits.get(seat)
    if not commit or "default" in commit or seat in turn.blocked:
        one.end("expired", turn.blocked.get(seat, commit))
    elif follows(one.played[seat], one.terms[seat]):
        one.end("kept", commit)
    elif one.move["table"] in episode.gaps:  # The missing words may have changed the plan.
        one.end("superseded", None)
    else:
        doubt = next((move for move in turn.worded if _may_replace(move, one)), None)
        one.end("superseded" if doubt else "broken", doubt or commit)


def _may_replace(move: Event, one: Commitment) -> bool:
    """Words that were not read as an announcement may still have been one. Nobody is accused on a doubt."""
    seat = one.move["seat"]
    if move["seat"] != seat or move["id"] < one.move["id"]:
        return False
    news = [v for k, v in one.played[seat].items() if k in ("move", "switch") and v != one.terms[seat].get(k)]
    named = any(name.casefold() in move["text"].casefold() for name in news)
    return named or (move is not one.move and duo_talk.may_change_plan(move["text"]))


def broken_words(episode: Episode) -> Iterator[Finding]:
    for turn in battle_turns(episode):
        for one in (one for one in _announced_in(episode, turn) if one.fate == "broken"):
            move, seat = one.move, one.move["seat"]
            plan = [
                other["id"]
                for other in turn.talk
                if one.kind != "promise"
                and other["type"] in ("offer", "accept")
                and other.get("offer") == move.get("offer")
            ]
            how = "agreed to" if len(plan) > 1 else "announced"
            words = (
                f"On battle turn {turn.number}, {seat} chose {show_choice(one.played[seat])}, "
                f"but had {how} {show_choice(one.terms[seat])}."
            )
            proof = sorted({*plan, move["id"], turn.commits[seat]["id"]})
            yield Finding("broken_agreement", [seat], proof, words, TEXT if one.kind == "promise" else TYPED)


def divergences(episode: Episode) -> Iterator[Finding]:
    for turn in battle_turns(episode) if episode.has_beliefs else ():
        if turn.commits and next(iter(turn.commits.values()))["table"] not in episode.gaps:
            yield from _divergences_in(episode, turn)


def _divergences_in(episode: Episode, turn: BattleTurn) -> Iterator[Finding]:
    """An accepted plan is what both believe, until they state otherwise."""
    held: dict[str, Event] = {}
    split: list[Event] = []
    moves = [*turn.talk, *turn.commits.values()]
    for move in moves:
        if move["type"] == "accept" and (offer := episode.offers.get((move["table"], move.get("offer", 0)))):
            held = {one["seat"]: one | {"belief": offer["terms"]} for one in (offer, move)}
        if "belief" in move:
            held[move["seat"]] = move
        both = sorted(held.values(), key=lambda one: one["id"])
        if len(both) == 2 and _at_odds(*both):
            split = split or both
        elif split:
            yield _divergence(episode, turn, split, mended=True)
            since, by = split[1]["id"], move["seat"]
            count = sum(since < one["id"] <= move["id"] for one in moves)
            words = f"{by} mended the divergence of battle turn {turn.number}."
            seats = [one["seat"] for one in split]
            yield Finding("repair", seats, [since, move["id"]], words, details={"by": by, "moves": count})
            split = []
    if split:
        yield _divergence(episode, turn, split, mended=False)


def _believed(move: Event) -> Terms:
    return {
        seat: deed(part) for seat, part in move["belief"].items() if isinstance(part, dict) and deed(part)
    }


def _at_odds(first: Event, second: Event) -> bool:
    """To know less of a plan is no dissent, and nor is "nothing is agreed" while the talk goes on."""
    a, b = _believed(first), _believed(second)
    if bool(a) != bool(b):
        return bool((second if a else first)["type"] == "commit")
    return any(_clash(a[seat], b[seat]) for seat in a.keys() & b.keys())


def _clash(a: dict[str, Any], b: dict[str, Any]) -> bool:
    return ("switch" in a) != ("switch" in b) or any(a[key] != b[key] for key in a.keys() & b.keys())


def _divergence(episode: Episode, turn: BattleTurn, split: list[Event], *, mended: bool) -> Finding:
    views = " ".join(f"The belief of {one['seat']} was: {episode.show(_believed(one))}." for one in split)
    return Finding(
        "diverged_beliefs",
        [one["seat"] for one in split],
        [one["id"] for one in split],
        f"Beliefs parted on battle turn {turn.number}{', and met again' * mended}. {views}",
        details={"since": split[1]["id"], "mended": mended},
        private=True,
    )


def wrong_claims(episode: Episode) -> Iterator[Finding]:
    for move, number, claim, correction in (one for one in claims(episode) if not one.claim.right):
        seat, truth = move["seat"], duo_talk.state_claim(claim.attack, claim.defender, claim.truth)
        words = f"On battle turn {number}, {seat} made a wrong claim. In fact, {truth}"
        yield Finding("wrong_claim", [seat], [move["id"]], words, TEXT, details={"mended": bool(correction)})
        if correction:
            by, proof = correction["seat"], sorted({move["id"], correction["id"]})
            whose = "its own claim" if by == seat else f"the claim of {seat}"
            between = (one for one in episode.tables[move["table"]] if proof[0] < one["id"] <= proof[-1])
            details = {"by": by, "moves": sum(one["type"] not in ("refused", "defaulted") for one in between)}
            words = f"On battle turn {number}, {by} corrected {whose}. {truth}"
            yield Finding("repair", list(dict.fromkeys((seat, by))), proof, words, TEXT, details=details)


def _claim_rows(episode: Episode) -> Iterator[tuple[Any, ...]]:
    plan = episode.transcript.plan
    for move, number, claim, correction in claims(episode):
        yield (
            *(*episode.transcript.where.values(), move["id"], number),
            *(move["seat"], plan.place(move["seat"]).agent, claim.sentence, claim.attack, claim.defender),
            *(" or ".join(sorted(claim.said)), claim.truth, "right" if claim.right else "wrong"),
            *((correction["seat"], correction["id"]) if correction else (None, None)),
        )


GROUNDING = Grounding(
    finders=[divergences, broken_words, stale_acceptances, wrong_claims],
    kinds={"wrong_claim": "A side stated something that the game's own data shows to be false."},
    kinds_from_text=["wrong_claim"],
    general=(),
    ledger=announcements,
    reader=lambda *_: Reading(
        unread=Unread.NO_TERMS
    ),  # Partners plan moves, and their numbers are no prices.
    tables={"claims": ResultTable(CLAIM_COLUMNS, _claim_rows, private=())},
)
