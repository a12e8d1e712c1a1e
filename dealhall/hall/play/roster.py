"""Who is on the ladders that are playing, as the database last had it."""

from dataclasses import dataclass, field

from sqlalchemy import select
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


@dataclass
class Roster:
    players: dict[int, Player] = field(default_factory=dict)  # By bot.
    cases: dict[int, Case] = field(default_factory=dict)


def read_roster(db: Session, before: Roster) -> Roster:
    """A case never changes and may be large, so it is read once."""
    columns = Bot.id, Version.id, Ladder.id, Ladder.game, Bot.name, Bot.kind, Bot.user_id, Bot.roles
    rows = db.execute(
        select(*columns, Bot.use, Version.upload, Bot.token_hash)
        .select_from(Bot)
        .join(Version, Version.id == Bot.version_id)
        .join(Ladder)
        .outerjoin(User)
        .where(Ladder.playing, ~Bot.retired, User.disabled.is_not(True))
    )
    players = {row[0]: Player(*row[:7], tuple(row.roles), *row[8:]) for row in rows}
    ids = db.scalars(select(Case.id).join(Ladder).where(Ladder.playing)).all()
    return Roster(players, {id: before.cases.get(id) or db.get_one(Case, id) for id in ids})
