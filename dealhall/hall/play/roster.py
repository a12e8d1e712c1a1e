"""Who is on the ladders that are playing, as the database last had it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Text, cast, select
from sqlalchemy.orm import Session

from dealhall.hall.tables import Bot, BotKind, Case, Ladder, User, Version


@dataclass(frozen=True)
class Player:
    bot: int
    version: int
    ladder: int
    game: str
    name: str
    kind: BotKind
    owner: int | None  # None for a house bot.
    roles: tuple[str, ...] = ()  # Empty means all.
    use: str | None = None
    upload: str | None = None
    token_hash: str | None = None

    def plays(self, role: str) -> bool:
        return not self.roles or role in self.roles


class Roster:
    def __init__(self, rows: Sequence[Any] = (), cases: Iterable[Case] = ()) -> None:
        self.rows = rows
        self.players = [_player(*row) for row in rows]
        self.by_token = {one.token_hash: one for one in self.players if one.token_hash}
        self.cases = {case.id: case for case in cases}
        self.seats: dict[int, dict[int, dict[str, int]]] = {}  # By ladder, and then by case.
        for case in self.cases.values():
            self.seats.setdefault(case.ladder_id, {})[case.id] = case.seats


def _player(*row: Any) -> Player:
    fields: list[Any] = [*row[:7], tuple(json.loads(row[7])), *row[8:]]
    return Player(*fields)


_PLAYERS = (
    select(Bot.id, Version.id, Ladder.id, Ladder.game, Bot.name, Bot.kind, Bot.user_id, cast(Bot.roles, Text))
    .add_columns(Bot.use, Version.upload, Bot.token_hash)
    .select_from(Bot)
    .join(Version, Version.id == Bot.version_id)
    .join(Ladder)
    .outerjoin(User)
    .where(Ladder.playing, ~Bot.retired, User.disabled.is_not(True))
    .order_by(Bot.id)
)
_CASES = select(Case.id).join(Ladder).where(Ladder.playing, ~Case.retired)


def read_roster(db: Session, before: Roster) -> Roster:
    """The same one, if nothing has changed. A case never changes and may be large, so it is read once."""
    rows, ids = db.connection().execute(_PLAYERS).all(), set(db.connection().scalars(_CASES))
    if rows == before.rows and ids == before.cases.keys():
        return before
    return Roster(rows, [before.cases.get(id) or db.get_one(Case, id) for id in sorted(ids)])
