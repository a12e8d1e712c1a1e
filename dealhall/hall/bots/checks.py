"""Has each uploaded version checked. One stays CHECKING until its verdict is in, so a kill loses none."""

import asyncio

from sqlalchemy import select

from dealhall.base import log
from dealhall.base.errors import UserError
from dealhall.hall.bots.trial_games import GAME_SECONDS, MOST_ROLES, Verdict, check_version
from dealhall.hall.bots.uploads import SWEEP_SECONDS, sweep_uploads
from dealhall.hall.home import Hall
from dealhall.hall.service import Service
from dealhall.hall.tables import Bot, Version, VersionStatus

_AT_ONCE = 2
_LOOK_SECONDS = 0.5
_JOB_SECONDS = 120 + MOST_ROLES * GAME_SECONDS
_UNCHECKED = "The hall could not finish its check. Upload it again, and tell the hall's owner if this recurs."


def keep_checking(service: Service) -> None:
    """An author has one version checked at a time, so that nobody's uploads hold up another's."""
    authors: set[int | None] = set()

    async def check_next(service: Service) -> None:
        waiting = await asyncio.to_thread(_waiting, service.hall)
        if not (free := [one for one in waiting if one[1] not in authors]):
            return
        version, author = free[0]
        authors.add(author)
        try:
            # Another check may have ended it since the list was read.
            if (version, author) in await asyncio.to_thread(_waiting, service.hall):
                await asyncio.to_thread(record, service.hall, version, await _verdict(service, version))
        finally:
            authors.discard(author)

    for _ in range(_AT_ONCE):
        service.keep(check_next, every=_LOOK_SECONDS)
    service.keep(sweep_uploads, every=SWEEP_SECONDS)


def _waiting(hall: Hall) -> list[tuple[int, int | None]]:
    query = select(Version.id, Bot.user_id).join(Bot).where(Version.status == VersionStatus.CHECKING)
    with hall.reading() as db:
        return [(version, author) for version, author in db.execute(query.order_by(Version.id))]


async def _verdict(service: Service, version: int) -> Verdict:
    """A check that dies is tried once more, since a deadline may hang on it."""
    for _ in range(2):
        try:
            return Verdict(*await service.jobs.run(_JOB_SECONDS, check_version, version))
        except UserError as failure:
            log.warning("the check of an upload failed", version=version, cause=str(failure))
    return Verdict(False, _UNCHECKED)


def record(hall: Hall, version_id: int, verdict: Verdict) -> None:
    with hall.writing() as db:
        if (version := db.get_one(Version, version_id)).status is not VersionStatus.CHECKING:
            return
        version.status = VersionStatus.READY if verdict.plays else VersionStatus.FAILED
        version.problem, version.output = verdict.problem, verdict.output
        good = select(Version.id).filter_by(bot_id=version.bot_id, status=VersionStatus.READY)
        if verdict.plays and not db.scalar(good.where(Version.number > version.number)):
            db.get_one(Bot, version.bot_id).version_id = version.id
