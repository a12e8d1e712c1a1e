"""A bot's public page: its ratings, results, findings and games, one version at a time."""

from sqlalchemy import select
from starlette.responses import Response

from dealhall.analysis.grounding.games import grounding_of
from dealhall.hall.ladders import case_names
from dealhall.hall.ladders.access import title_of
from dealhall.hall.ladders.leaderboard import rated
from dealhall.hall.ladders.results import by_opponent, by_role, findings_of, version_games
from dealhall.hall.tables import ALL_CASES, Bot, Rating, User, Version, VersionStatus
from dealhall.protocol.games import public_half
from dealhall.protocol.registry import manifests
from dealhall.web.hall.ladder_pages import visible_ladder
from dealhall.web.hall.routing import Access, NotFound, Routes, Visit

routes = Routes()


@routes.get("/bots/{bot:int}", Access.ANYONE)
def bot_page(visit: Visit) -> Response:
    number, before = visit.number("version"), visit.number("before")
    with visit.hall.reading() as db:
        if not (bot := db.get(Bot, visit.id("bot"))):
            raise NotFound
        ladder = visible_ladder(db, visit, bot.ladder_id)
        ready = select(Version.id, Version.number).filter_by(bot_id=bot.id, status=VersionStatus.READY)
        versions = dict(db.execute(ready.order_by(Version.number.desc())).all())
        version = (
            next((id for id in versions if versions[id] == number), 0 if number else bot.version_id) or 0
        )
        if number and not version:
            raise NotFound
        cases = case_names(db, ladder.id)
        own = select(Rating).filter_by(ladder_id=ladder.id)
        overall = own.where(Rating.case_id == ALL_CASES, Rating.version_id.in_(versions))
        of_versions = {row.version_id: row for row in db.scalars(overall)}
        by_case = own.where(Rating.case_id.in_(cases), Rating.version_id == version)
        of_cases = {row.case_id: row for row in db.scalars(by_case)}
        is_mine = bool(visit.user and visit.user.id == bot.user_id)
        return visit.page(
            "bot_results",
            bot=bot,
            author=db.get(User, bot.user_id) if bot.user_id else None,
            is_mine=is_mine,
            ladder=ladder,
            title=title_of(db, ladder),
            number=versions.get(version),
            is_current=version == bot.version_id,
            overall=rated(of_versions.get(version)),
            versions=[(own, rated(of_versions.get(id))) for id, own in versions.items()],
            cases=[(id, name, rated(of_cases.get(id))) for id, name in cases.items()],
            opponents=by_opponent(db, version),
            roles=by_role(db, version),
            findings=findings_of(db, version, for_author=is_mine),
            meanings=grounding_of(ladder.game).meanings,
            matched_word=public_half(ladder.game).matched_word if ladder.game in manifests() else "matched",
            games=version_games(db, version, before),
        )
