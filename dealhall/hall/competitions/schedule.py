"""Freezes competitions at their deadlines, and has their finals played one at a time."""

import asyncio

from sqlalchemy import select

from dealhall.base.errors import UserError
from dealhall.hall.competitions.entries import freeze_those_due
from dealhall.hall.competitions.final import play_final
from dealhall.hall.competitions.setting_up import discard_abandoned
from dealhall.hall.home import RESERVE_BYTES, Hall
from dealhall.hall.jobs import JobFailed
from dealhall.hall.service import Service
from dealhall.hall.tables import Competition, CompetitionStatus

_LOOK_SECONDS = 0.5
_MOST_DEATHS = 3
_RESERVE_BYTES = RESERVE_BYTES // 2  # Less than the ladders leave, so that they cannot shut a final out.


def keep_competitions(service: Service) -> None:
    service.keep(freeze_competitions, every=_LOOK_SECONDS)
    service.keep(play_next_final, every=_LOOK_SECONDS)
    service.keep(tidy_competitions, every=3600)


async def tidy_competitions(service: Service) -> None:
    await asyncio.to_thread(discard_abandoned, service.hall)


async def freeze_competitions(service: Service) -> None:
    await asyncio.to_thread(freeze_those_due, service.hall)


async def play_next_final(service: Service) -> None:
    hall = service.hall
    if not (number := await asyncio.to_thread(begin_next_final, hall)):
        return
    job = asyncio.create_task(service.jobs.run(None, play_final, number))
    try:
        while not (await asyncio.wait([job], timeout=2 * _LOOK_SECONDS))[0]:
            if await asyncio.to_thread(_was_cancelled, hall, number):
                return
            await asyncio.to_thread(_check_room, hall)
        job.result()
    except UserError as failure:
        await asyncio.to_thread(record_failure, hall, number, failure)
    finally:
        job.cancel()
        await asyncio.gather(job, return_exceptions=True)


def begin_next_final(hall: Hall) -> int | None:
    """One that was interrupted comes first."""
    playing = Competition.status == CompetitionStatus.PLAYING
    waiting = playing | (Competition.status == CompetitionStatus.FROZEN)
    query = select(Competition).where(waiting).order_by(~playing, Competition.deadline).limit(1)
    with hall.reading() as db:
        if not db.scalar(query):
            return None
    with hall.writing() as db:
        if competition := db.scalar(query):
            competition.status = CompetitionStatus.PLAYING
        return competition.id if competition else None


def _was_cancelled(hall: Hall, number: int) -> bool:
    with hall.reading() as db:
        return db.scalar(select(Competition.status).filter_by(id=number)) is CompetitionStatus.CANCELLED


def _check_room(hall: Hall) -> None:
    """A final can go on later, and people who are at a live event cannot."""
    if not hall.has_room(_RESERVE_BYTES):
        raise UserError(
            f"The hall's disk has under {_RESERVE_BYTES // 10**6} MB left, which is kept for live events. "
            "Delete old events or the games of old finals, or ask the hall's owner to make room."
        )


def record_failure(hall: Hall, number: int, failure: UserError) -> None:
    """A process that died is started again a few times. The cause is not logged: it may name a case."""
    with hall.writing() as db:
        if (competition := db.get_one(Competition, number)).status is not CompetitionStatus.PLAYING:
            return
        competition.deaths += (died := isinstance(failure, JobFailed))
        if not died or competition.deaths >= _MOST_DEATHS:
            words = str(failure).replace(f"{hall.folder / competition.folder}/", "")
            competition.problem = f"Its process died {_MOST_DEATHS} times. {words}" if died else words
            competition.status = CompetitionStatus.FAILED
