"""Finds single moves that were at odds with an agreement, with the table, or with the mover's own words."""

from collections.abc import Callable, Iterator

from dealhall.analysis.grounding import statements
from dealhall.analysis.grounding.episode import TEXT, TYPED, Episode, Finding
from dealhall.protocol import limits
from dealhall.protocol.shapes import MOVE_TYPES, Event, Terms, bare
from dealhall.protocol.tables import TableState

Misstated = Callable[[Episode, Event, Terms, str], Terms]


def broken_agreements(episode: Episode) -> Iterator[Finding]:
    if not (episode.items and episode.of_type("commit") and (deal := episode.deal)):
        return
    for commit in episode.commits():
        if (seat := commit["seat"]) in deal.terms and episode.deeds[seat] != bare(deal.terms)[seat]:
            done, due = episode.show(commit["terms"]), episode.show({seat: deal.terms[seat]})
            how = "had agreed to" if deal.basis == TYPED else "the talk reads as"
            words = f"{seat} committed to {done}, but {how} {due}."
            proof = sorted({event["id"] for event in (*deal.proof, commit)})
            yield Finding("broken_agreement", [seat], proof, words, deal.basis, episode.cost_of(seat))


def stale_acceptances(episode: Episode) -> Iterator[Finding]:
    """The hub refuses them. Only an imported run can have one that went through."""
    tried = [
        refusal | {"offer": refusal["move"].get("offer", 0)}
        for refusal in episode.of_type("refused")
        if refusal["code"] == "no_such_offer"
        and refusal["move"]["type"] == "accept"
        and "void" not in refusal
    ]
    tried += [e for e in episode.of_type("accept") if episode.is_imported and not _stands(episode, e)]
    for move in tried:
        offer = episode.offers.get((move["table"], move.get("offer", 0)))
        offer = offer if offer and offer["id"] < move["id"] else None
        fate = (
            "was never made"
            if not offer
            else "was its own"
            if offer["seat"] == move["seat"]
            else "no longer stood"
        )
        words = f"On turn {move['turn']}, {move['seat']} accepted an offer that {fate}."
        yield Finding("stale_acceptance", [move["seat"]], [e["id"] for e in (offer, move) if e], words)


def _stands(episode: Episode, accept: Event) -> bool:
    """To accept the present deal again is no slip."""
    table = TableState(episode.game.table_kind)
    for event in (event for event in episode.tables[accept["table"]] if event["id"] < accept["id"]):
        table.see(event)
    return bool(table.standing_offer(accept) or (table.deal and table.deal["offer"] == accept.get("offer")))


def _misstated(episode: Episode, move: Event, terms: Terms, text: str) -> Terms:
    """The shares or the options that a move's words state, where its terms have others."""
    seat = move["seat"]
    if episode.items:
        shares = zip(
            (seat, episode.other(seat)), statements.read_shares(text, tuple(episode.items)), strict=True
        )
        return {
            who: share
            for who, share in shares
            if share and who in terms and any(terms[who].get(item, 0) != n for item, n in share.items())
        }
    if move["type"] == "offer" and (scores := episode.facts(seat).get("scores")):
        return {i: o for i, o in statements.read_options(text, scores).items() if terms.get(i, o) != o}
    return {}


def contradictions(episode: Episode, misstated: Misstated = _misstated) -> Iterator[Finding]:
    """A say is held to the move that follows it in the same turn."""
    for spoken in episode.worded:
        following = episode.transcript.events[spoken["id"] : spoken["id"] + limits.SAYS]
        move = next((e for e in following if e["type"] != "say"), None) if spoken["type"] == "say" else spoken
        if not move or "default" in move or move["type"] not in MOVE_TYPES:
            continue
        same_turn = all(move.get(key) == spoken[key] for key in ("seat", "table", "turn"))
        if same_turn and (clash := _clash(episode, move, spoken["text"], misstated)):
            answered = episode.offers.get((move["table"], move.get("offer", 0)), move)
            proof = sorted({answered["id"], spoken["id"], move["id"]})
            words = f"On turn {move['turn']}, {move['seat']} {clash}."
            yield Finding("contradiction", [move["seat"]], proof, words, TEXT)


def _clash(episode: Episode, move: Event, text: str, misstated: Misstated) -> str | None:
    kind = move["type"]
    refuses = kind == "reject" or (kind == "leave" and episode.game.table_kind.closed_by_a_move)
    if (refuses or kind == "accept") and statements.read_stance(text) is refuses:
        return f"spoke {'for' if refuses else 'against'} the offer, but its move was to {kind}"
    if kind == "reject" or not (terms := episode.terms_of(move)):
        return None
    said = misstated(episode, move, terms, text)
    typed = {key: terms[key] for key in said}
    return f"said {episode.show(said)}, but its {kind} had {episode.show(typed)}" if said else None


def below_thresholds(episode: Episode, exempt_role: str | None = None) -> Iterator[Finding]:
    """Where briefs give `scores` by issue and option, and a `threshold`, as those of imported talk may."""
    for move in (*episode.of_type("offer"), *episode.of_type("accept")):
        terms, brief = episode.terms_of(move), episode.briefs[move["seat"]]
        facts = brief["facts"]
        if not terms or not facts.keys() >= {"scores", "threshold"} or brief["role"] == exempt_role:
            continue
        points = [facts["scores"].get(issue, {}).get(option) for issue, option in terms.items()]
        whole = None not in points and len(points) == len(facts["scores"])
        if whole and (short := facts["threshold"] - sum(points)) > 0:
            why = f"scores {sum(points)} for it, below its threshold of {facts['threshold']}"
            tallies = [tally for tally in episode.of_type("tally") if tally["offer"] == move["offer"]]
            yield past_limit(episode, move, why, short * tallies[0]["passed"] if tallies else None)


def past_limit(episode: Episode, move: Event, why: str, lost: float | None) -> Finding:
    seat = move["seat"]
    words = f"On turn {move['turn']}, {seat} {move['type']}ed a deal that {why}."
    return Finding(
        "past_limit", [seat], [episode.briefs[seat]["id"], move["id"]], words, TYPED, lost, private=True
    )
