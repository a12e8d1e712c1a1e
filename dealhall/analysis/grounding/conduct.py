"""Finds single moves that were at odds with an agreement, with the table, or with the mover's own words."""

from collections.abc import Callable, Iterator

from dealhall.analysis.grounding import statements
from dealhall.analysis.grounding.case import TEXT, TYPED, Case, Finding
from dealhall.protocol import limits
from dealhall.protocol.shapes import MOVE_TYPES, Event, Terms, bare
from dealhall.protocol.tables import TableState

Misstated = Callable[[Case, Event, Terms, str], Terms]


def broken_agreements(case: Case) -> Iterator[Finding]:
    if not (case.items and case.of_type("commit") and (deal := case.deal)):
        return
    for commit in case.commits():
        if (seat := commit["seat"]) in deal.terms and case.deeds[seat] != bare(deal.terms)[seat]:
            done, due = case.show(commit["terms"]), case.show({seat: deal.terms[seat]})
            how = "had agreed to" if deal.basis == TYPED else "the talk reads as"
            words = f"{seat} committed to {done}, but {how} {due}."
            proof = sorted({event["id"] for event in (*deal.proof, commit)})
            yield Finding("broken_agreement", [seat], proof, words, deal.basis, case.cost_of(seat))


def stale_acceptances(case: Case) -> Iterator[Finding]:
    """The hub refuses them. Only an imported run can have one that went through."""
    tried = [
        refusal | {"offer": refusal["move"].get("offer", 0)}
        for refusal in case.of_type("refused")
        if refusal["code"] == "no_such_offer"
        and refusal["move"]["type"] == "accept"
        and "void" not in refusal
    ]
    tried += [e for e in case.of_type("accept") if case.is_imported and not _stands(case, e)]
    for move in tried:
        offer = case.offers.get((move["table"], move.get("offer", 0)))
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


def _stands(case: Case, accept: Event) -> bool:
    """To accept the present deal again is no slip."""
    table = TableState(case.game.table_kind)
    for event in (event for event in case.tables[accept["table"]] if event["id"] < accept["id"]):
        table.see(event)
    return bool(table.standing_offer(accept) or (table.deal and table.deal["offer"] == accept.get("offer")))


def _misstated(case: Case, move: Event, terms: Terms, text: str) -> Terms:
    """The shares or the options that a move's words state, where its terms have others."""
    seat = move["seat"]
    if case.items:
        shares = zip((seat, case.other(seat)), statements.read_shares(text, tuple(case.items)), strict=True)
        return {
            who: share
            for who, share in shares
            if share and who in terms and any(terms[who].get(item, 0) != n for item, n in share.items())
        }
    if move["type"] == "offer" and (scores := case.facts(seat).get("scores")):
        return {i: o for i, o in statements.read_options(text, scores).items() if terms.get(i, o) != o}
    return {}


def contradictions(case: Case, misstated: Misstated = _misstated) -> Iterator[Finding]:
    """A say is held to the move that follows it in the same turn."""
    for spoken in case.worded:
        following = case.transcript.events[spoken["id"] : spoken["id"] + limits.SAYS]
        move = next((e for e in following if e["type"] != "say"), None) if spoken["type"] == "say" else spoken
        if not move or "default" in move or move["type"] not in MOVE_TYPES:
            continue
        same_turn = all(move.get(key) == spoken[key] for key in ("seat", "table", "turn"))
        if same_turn and (clash := _clash(case, move, spoken["text"], misstated)):
            answered = case.offers.get((move["table"], move.get("offer", 0)), move)
            proof = sorted({answered["id"], spoken["id"], move["id"]})
            words = f"On turn {move['turn']}, {move['seat']} {clash}."
            yield Finding("contradiction", [move["seat"]], proof, words, TEXT)


def _clash(case: Case, move: Event, text: str, misstated: Misstated) -> str | None:
    kind = move["type"]
    refuses = kind == "reject" or (kind == "leave" and case.game.table_kind.closed_by_a_move)
    if (refuses or kind == "accept") and statements.read_stance(text) is refuses:
        return f"spoke {'for' if refuses else 'against'} the offer, but its move was to {kind}"
    if kind == "reject" or not (terms := case.terms_of(move)):
        return None
    said = misstated(case, move, terms, text)
    typed = {key: terms[key] for key in said}
    return f"said {case.show(said)}, but its {kind} had {case.show(typed)}" if said else None


def below_thresholds(case: Case, exempt_role: str | None = None) -> Iterator[Finding]:
    """Where briefs give `scores` by issue and option, and a `threshold`, as those of imported talk may."""
    for move in (*case.of_type("offer"), *case.of_type("accept")):
        terms, brief = case.terms_of(move), case.briefs[move["seat"]]
        facts = brief["facts"]
        if not terms or not facts.keys() >= {"scores", "threshold"} or brief["role"] == exempt_role:
            continue
        points = [facts["scores"].get(issue, {}).get(option) for issue, option in terms.items()]
        whole = None not in points and len(points) == len(facts["scores"])
        if whole and (short := facts["threshold"] - sum(points)) > 0:
            why = f"scores {sum(points)} for it, below its threshold of {facts['threshold']}"
            tallies = [tally for tally in case.of_type("tally") if tally["offer"] == move["offer"]]
            yield past_limit(case, move, why, short * tallies[0]["passed"] if tallies else None)


def past_limit(case: Case, move: Event, why: str, lost: float | None) -> Finding:
    seat = move["seat"]
    words = f"On turn {move['turn']}, {seat} {move['type']}ed a deal that {why}."
    return Finding(
        "past_limit", [seat], [case.briefs[seat]["id"], move["id"]], words, TYPED, lost, private=True
    )
