"""The hall's database. A change here needs a migration: see `hall.migrations`."""

from dealhall.hall.tables.accounts import Link, SignIn, User, UserKind
from dealhall.hall.tables.base import Row
from dealhall.hall.tables.bots import Bot, BotKind, Version, VersionStatus
from dealhall.hall.tables.competitions import Competition, CompetitionStatus, Entry
from dealhall.hall.tables.events import Event, EventStatus
from dealhall.hall.tables.games import EXAMINED, FindingCount, Game, GameStatus, Seat, Trouble
from dealhall.hall.tables.home import Home
from dealhall.hall.tables.ladders import Case, Ladder
from dealhall.hall.tables.ratings import ALL_CASES, Rating, Tally

__all__ = [
    "ALL_CASES",
    "EXAMINED",
    "Bot",
    "BotKind",
    "Case",
    "Competition",
    "CompetitionStatus",
    "Entry",
    "Event",
    "EventStatus",
    "FindingCount",
    "Game",
    "GameStatus",
    "Home",
    "Ladder",
    "Link",
    "Rating",
    "Row",
    "Seat",
    "SignIn",
    "Tally",
    "Trouble",
    "User",
    "UserKind",
    "Version",
    "VersionStatus",
]
