"""What the whole room may see of an event. Players can read it, so it tells them nothing of use."""

import hashlib

from dealhall.hosted.debrief import has_debrief
from dealhall.hosted.live_event import LiveEvent
from dealhall.hosted.markets import Market
from dealhall.hosted.names import Namer, namer
from dealhall.hosted.progress import Scene
from dealhall.hosted.table_terms import TableTerms
from dealhall.journal.plan import STAND_IN, Place
from dealhall.journal.study import Study
from dealhall.market.game import rules_half
from dealhall.protocol import REFEREE
from dealhall.protocol.games import Public, public_half
from dealhall.web.event.host_view import View, all_have_played, market_view, may_debrief, overview


def projector_view(event: LiveEvent) -> View:
    progress, game = event.progress, public_half(event.study.game)
    name = namer(event.participants.people, event.people)
    # In a game with a debrief, markets share their secrets, and one's results would tell of another's.
    withheld = has_debrief(event.study) and not may_debrief(event)
    with_terms = not _shares_secrets(event.study) or all_have_played(event)
    standings = [
        {"name": name(who), "kind": _kind(who), "score": score}
        | {
            "episodes": episodes,
            "total": total,
            "mean": total / episodes,
            "group": side and _group(event, side),
        }
        for who, episodes, total, score, side in ([] if withheld else progress.standings)
        if not (isinstance(who, int) and (person := event.participants.people.get(who)) and person.exit)
    ]
    return overview(event) | {
        "lobby": event.waiting_count,
        "reading": len(event.reading_rules),
        "needs_id": event.people.needs_id,
        "withheld": withheld,
        "matched_word": game.matched_word,
        "terms_withheld": not with_terms,
        "debrief": debrief_version(event),
        "markets": [
            market_view(event, market) | _picture(event, game, market, name, with_terms)
            for market in progress.markets
        ],
        "standings": standings,
    }


def _shares_secrets(study: Study) -> bool:
    """Whether blocks with different seeds have any secret in common, as when scenario files repeat."""
    memorable = rules_half(study.game).memorable
    shared = (memorable(one.rules, 0) & memorable(one.rules, 1) for one in study.conditions)
    return has_debrief(study) or any(shared)


def debrief_version(event: LiveEvent) -> str | None:
    """It changes whenever the slides would. None while they may not be shown."""
    if not (has_debrief(event.study) and may_debrief(event)):
        return None
    name = namer(event.participants.people, event.people)
    shown = [name(number) for number in event.progress.market_of], len(event.progress.people_in)
    return hashlib.sha256(f"{event.secret} {shown!a}".encode()).hexdigest()[:16]


def _group(event: LiveEvent, side: tuple[str, str]) -> str:
    return event.progress.sides[side] + f" · {side[0]}" * (len(event.study.conditions) > 1)


def _kind(who: int | str) -> str:
    return "person" if isinstance(who, int) else "stand_in" if who == STAND_IN else "program"


def _picture(event: LiveEvent, game: Public, market: Market, name: Namer, with_terms: bool) -> View:
    """Seats and tables are numbered anew for each episode, by a secret, so that no alias shows."""
    if not (scene := event.progress.scenes.get(market.number)):
        return {"key": f"{market.number}.0", "sides": [], "nodes": [], "tables": []}
    salt = f"{event.secret} {scene.episode}"
    sides = [game.alias] if game.alias else list(dict.fromkeys(place.role for place in scene.plan.places))
    places = sorted(scene.plan.places, key=lambda p: hashlib.sha256(f"{salt} {p.seat}".encode()).digest())
    ids = {place.seat: id for id, place in enumerate(places, start=1)}
    # Aliases and lanes last for a block, so who held which, and on what terms, is told only after it.
    revealed = bool(scene.matched) and (
        scene.episode == scene.plan.episodes[-1] or event.progress.is_over(market)
    )

    def node(place: Place) -> View:
        who = place.person if place.person and place.agent != STAND_IN else place.agent
        side = 0 if game.alias else sides.index(place.role)
        return {"id": ids[place.seat], "side": side, "name": name(who) if revealed else None}

    picture = {"key": f"{market.number}.{scene.episode}", "nodes": [node(place) for place in places]}
    picture["sides"] = [f"{side}s" if game.alias else scene.sides[side] for side in sides]
    kept = _kept(game, scene)

    def may_tell(table: int) -> bool:
        """Before its block is over, only what every seat of the market has seen."""
        seen_by_all = set(scene.tables[table]) >= ids.keys() and scene.terms[table].known_to_its_seats
        return with_terms and bool(scene.matched) and (revealed or seen_by_all)

    def told(table: int) -> View:
        released = game.table_kind.deal_is_final and table not in kept
        return _terms(game, scene.terms[table]) if may_tell(table) and not released else {"terms": None}

    tables = sorted((sorted(ids[s] for s in seats if s in ids), n) for n, seats in scene.tables.items())
    if len(sides) == 2 and _sides_never_meet(scene):
        # They are teams, which strike no deals, and may not learn how long their foes talk.
        won = {sides.index(place.role) for place in places if scene.matched.get(place.seat)}
        contest = {"teams": sides, "over": bool(scene.matched), "winner": min(won, default=None)}
        plans = [{"nodes": nodes} | told(number) for nodes, number in tables if may_tell(number)]
        return picture | {"tables": [], "contest": contest | {"plans": plans}}
    return picture | {
        "tables": [
            {"id": id, "nodes": nodes, "moves": scene.moves[number]}
            | _fate(scene, number, kept)
            | told(number)
            for id, (nodes, number) in enumerate(tables, start=1)
        ],
    }


def _sides_never_meet(scene: Scene) -> bool:
    roles = {place.seat: place.role for place in scene.plan.places}
    sides_at = [{roles[seat] for seat in seats if seat in roles} for seats in scene.tables.values()]
    return max(map(len, sides_at), default=0) == 1


def _fate(scene: Scene, table: int, kept: set[int]) -> View:
    if not scene.matched:
        return {"deal": None, "matched": None}
    return {"deal": scene.terms[table].agreed is not None, "matched": table in kept}


def _kept(game: Public, scene: Scene) -> set[int]:
    """The tables that ended well. Where a game has no `match` events, its results tell."""
    if matches := {table for table, terms in scene.terms.items() if terms.match}:
        return matches
    return {
        table
        for table, seats in scene.tables.items()
        if scene.terms[table].agreed is not None or not game.table_kind.deal_is_final
        if all(scene.matched.get(seat) for seat in seats if seat != REFEREE)
    }


def _terms(game: Public, table: TableTerms) -> View:
    """`done` is for a game in which agreeing and doing are separate steps."""
    agreed = table.match or table.agreed
    done = {"done": game.show_terms(table.done)} if table.done else {}
    return {"terms": game.show_terms(agreed) if agreed else None, **done}
