"""Works out a ladder's ratings anew, and stores them for its pages."""

from typing import cast

from sqlalchemy import delete, func, insert, select

from dealhall.analysis.parts import part_of
from dealhall.hall.home import Hall
from dealhall.hall.play.cells import Rated, Sums
from dealhall.hall.play.ratings import Estimate, Scoring, rate
from dealhall.hall.tables import ALL_CASES, Bot, Case, Ladder, Rating, Tally, User, Version
from dealhall.market.game import rules_half

_OWNER = func.coalesce(Bot.user_id, -Bot.id)


def scoring_of(game: str) -> Scoring:
    return Scoring(bool(part_of(game, "scale")), rules_half(game).round_robin)


def rate_ladder(hall: Hall, ladder: int) -> dict[int, Estimate]:
    """Return those over all cases, by version. A version that plays no more keeps the last that it had."""
    current = (
        select(Bot.version_id)
        .outerjoin(User)
        .where(Bot.ladder_id == ladder, Bot.version_id.is_not(None), ~Bot.retired, User.disabled.is_not(True))
    )
    columns = (_OWNER if name == "opponent_owner" else getattr(Tally, name) for name in Sums._fields)
    sums = (
        select(*columns)
        .select_from(Tally)
        .join(Version, Version.id == Tally.opponent_id)
        .join(Bot, Bot.id == Version.bot_id)
        .where(Tally.version_id.in_(current.correlate(None)))
    )
    with hall.reading() as db:
        game = db.get_one(Ladder, ladder).game
        bots = [Rated(*row) for row in db.execute(current.add_columns(_OWNER, Bot.roles))]
        cases = dict(db.execute(select(Case.id, Case.seats).filter_by(ladder_id=ladder, retired=False)).all())
        tallies = cast(list[Sums], db.connection().execute(sums).all())
    found = rate(bots, cases, tallies, scoring_of(game))
    rows = [
        {"ladder_id": ladder, "case_id": case, "version_id": version}
        | {"rating": one.rating, "low": one.low, "high": one.high, "games": one.games}
        for case, estimates in found.items()
        for version, one in estimates.items()
    ]
    if rows:
        with hall.writing() as db:
            db.execute(
                delete(Rating).where(Rating.ladder_id == ladder, Rating.version_id.in_(found[ALL_CASES]))
            )
            db.connection().execute(insert(Rating), rows)
    return found[ALL_CASES]
