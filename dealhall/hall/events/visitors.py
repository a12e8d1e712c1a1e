"""The study of one unrated game between a visitor and a house bot."""

import secrets
from pathlib import Path
from typing import Any

from sqlalchemy import select

from dealhall.base.errors import UserError
from dealhall.base.sources import ArgumentSource
from dealhall.hall.events.folders import games_for_people
from dealhall.hall.events.form import check_deals
from dealhall.hall.home import Hall
from dealhall.hall.tables import Bot, BotKind, Case, Ladder
from dealhall.market.game import rules_half
from dealhall.study.loading import LoadedStudy, resolve_study
from dealhall.study.stand_ins import usual_stand_in

# A newcomer reads the rules while the clock runs. No stand-in plays for one who has gone.
_HUB = {"move_seconds": 600, "break_seconds": 0}
_PEOPLE = {"most": 1, "practice": False, "reading_seconds": 0, "fallback": "wait"}


def visitors_study(hall: Hall, number: int, case_id: str, role: str) -> LoadedStudy | None:
    """None unless it is a house bot of a public ladder. A role that is not given is drawn."""
    with hall.reading() as db:
        bot = db.get(Bot, number)
        ladder = bot and db.get(Ladder, bot.ladder_id)
        if not (bot and bot.kind is BotKind.HOUSE and not bot.retired and ladder and ladder.public):
            return None
        cases = list(db.scalars(select(Case).filter_by(ladder_id=ladder.id, retired=False).order_by(Case.id)))
    if not (for_people := games_for_people().get(ladder.game)):
        raise UserError(f"The {ladder.game} game has no page for people to play on.")
    cases.sort(key=lambda one: one.name != for_people.get("rules", {}).get("scenarios"))  # It has a story.
    if not (case := next((one for one in cases if case_id in ("", str(one.id))), None)):
        raise UserError("This bot's ladder has no such case.")
    able = [one for one in case.seats if one in (bot.roles or case.seats)]
    open_roles = [one for one in case.seats if any(case.seats[its] > (its == one) for its in able)]
    role = ArgumentSource(Path()).choose((), role or secrets.choice(open_roles or [""]), open_roles, "role")
    opposite = [one for one in able if one != role] or [role]
    agents: list[dict[str, Any]] = [{"name": "(visitor)", "human": True, "roles": [role]}]
    for one, count in case.seats.items():
        use = bot.use if one in opposite else usual_stand_in(rules_half(ladder.game), one)
        name = bot.name if one in opposite else "(house)"
        agents += [
            {"name": name, "use": use, "roles": [one], "copies": n} for n in [count - (one == role)] if n
        ]
    tables = {
        "game": ladder.game,
        "title": f"Against {bot.name}",
        "rules": case.rules,
        "hub": _HUB,
        "people": _PEOPLE,
        "agents": agents,
        "conditions": [{"name": case.name, "blocks": 1, "episodes": 1, "seats": case.seats}],
    }
    loaded = resolve_study(ArgumentSource(Path("game"), tables), hall.folder)
    check_deals(loaded.study)
    return loaded
