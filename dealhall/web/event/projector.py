"""What the whole room may see of an event. Players can read it, so it tells them nothing of use."""

import hashlib

from dealhall.hosted.debrief import has_debrief
from dealhall.hosted.live_event import LiveEvent
from dealhall.hosted.markets import Market
from dealhall.hosted.participants import shown_name
from dealhall.hosted.progress import Scene
from dealhall.journal.plan import STAND_IN, Place
from dealhall.protocol.games import Public, public_half
from dealhall.web.event.host_view import View, market_view, may_debrief, overview


def projector_view(event: LiveEvent) -> View:
    progress, game = event.progress, public_half(event.study.game)
    # In a game with a debrief, markets share their secrets, and one's results would tell of another's.
    withheld = has_debrief(event.study) and not may_debrief(event)
    standings = [
        {"name": _name(event, who), "kind": _kind(who), "score": score}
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
        "withheld": withheld,
        "debrief": debrief_version(event),
        "markets": [
            market_view(event, market) | _picture(event, game, market) for market in progress.markets
        ],
        "standings": standings,
    }


def debrief_version(event: LiveEvent) -> str | None:
    """It changes whenever the slides would. None while they may not be shown."""
    if not (has_debrief(event.study) and may_debrief(event)):
        return None
    shown = [_name(event, number) for number in event.progress.market_of], len(event.progress.people_in)
    return hashlib.sha256(f"{event.secret} {shown!a}".encode()).hexdigest()[:16]


def _group(event: LiveEvent, side: tuple[str, str]) -> str:
    return event.progress.sides[side] + f" · {side[0]}" * (len(event.study.conditions) > 1)


def _kind(who: int | str) -> str:
    return "person" if isinstance(who, int) else "stand_in" if who == STAND_IN else "program"


def _name(event: LiveEvent, who: int | str) -> str:
    return shown_name(who, event.participants.people, event.people)


def _picture(event: LiveEvent, game: Public, market: Market) -> View:
    """Seats and tables are numbered anew for each episode, by a secret, so that no alias shows."""
    if not (scene := event.progress.scenes.get(market.number)):
        return {"key": f"{market.number}.0", "sides": [], "nodes": [], "tables": []}
    salt = f"{event.secret} {scene.episode}"
    sides = [game.alias] if game.alias else list(dict.fromkeys(place.role for place in scene.plan.places))
    places = sorted(scene.plan.places, key=lambda p: hashlib.sha256(f"{salt} {p.seat}".encode()).digest())
    ids = {place.seat: id for id, place in enumerate(places, start=1)}
    # Aliases and lanes last for a round, so who held which, and at what price, is told only after it.
    revealed = bool(scene.matched) and (
        scene.episode == scene.plan.episodes[-1] or event.progress.is_over(market)
    )

    def node(place: Place) -> View:
        who = place.person if place.person and place.agent != STAND_IN else place.agent
        side = 0 if game.alias else sides.index(place.role)
        return {"id": ids[place.seat], "side": side, "name": _name(event, who) if revealed else None}

    picture = {"key": f"{market.number}.{scene.episode}", "nodes": [node(place) for place in places]}
    picture["sides"] = [f"{side}s" if game.alias else scene.sides[side] for side in sides]
    with_terms = revealed and not has_debrief(event.study)
    if len(sides) == 2 and _sides_never_meet(scene):
        # They are teams, which strike no deals, and may not learn how long their foes talk.
        won = {sides.index(place.role) for place in places if scene.matched.get(place.seat)}
        contest = {"teams": sides, "over": bool(scene.matched), "winner": min(won, default=None)}
        return picture | {"tables": [], "contest": contest}
    tables = sorted((sorted(ids[seat] for seat in seats), number) for number, seats in scene.tables.items())
    return picture | {
        "tables": [
            {"id": id, "nodes": nodes, "moves": scene.moves[number]} | _fate(game, scene, number, with_terms)
            for id, (nodes, number) in enumerate(tables, start=1)
        ],
    }


def _sides_never_meet(scene: Scene) -> bool:
    roles = {place.seat: place.role for place in scene.plan.places}
    sides_at = [{roles[seat] for seat in seats if seat in roles} for seats in scene.tables.values()]
    return max(map(len, sides_at), default=0) == 1


def _fate(game: Public, scene: Scene, table: int, with_terms: bool) -> View:
    if not scene.matched:
        return {"deal": None, "matched": None, "terms": None}
    terms, cleared = scene.matches.get(table), game.table_kind.closed_by_a_move
    matched = bool(terms) if cleared else all(scene.matched[seat] for seat in scene.tables[table])
    deal = matched if game.table_kind.decided_by == "tally" else table in scene.deals
    return {
        "deal": deal,
        "matched": matched,
        "terms": game.show_terms(terms) if terms and with_terms else None,
    }
