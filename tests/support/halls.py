"""A real hall for tests: its process, its database, and a signed-in client for each kind of user."""

import re
import shutil
import signal
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil
from sqlalchemy import func, select

from dealhall.hall.accounts import name_key, sign_in
from dealhall.hall.bots import add_bot, add_version, new_token
from dealhall.hall.home import Hall, Settings
from dealhall.hall.tables import (
    BotKind,
    Game,
    GameStatus,
    Ladder,
    Seat,
    User,
    UserKind,
    Version,
    VersionStatus,
)
from dealhall.web.hall.routing import cookie_name
from tests.support.commands import start, until


class RunningHall:
    """`hall` opens its database from the test's own process. `url` stays the same over restarts."""

    def __init__(self, folder, *words, database=None, **options):
        self.folder, self._options, self.port = folder, options, 0
        self._words = [*words, *(["--database", database] if database else [])]
        self.start()
        self.hall = Hall(Settings(data=folder, database=database))

    def start(self):
        self.process = start(
            "hall", "--data", self.folder, "--port", self.port, *self._words, **self._options
        )
        self.printed = ""
        while "Ctrl-C" not in self.printed:
            line = self.process.stdout.readline()
            assert line, self.printed
            self.printed += line
        self.url = re.search(r"open at (\S+)", self.printed)[1]
        self.owner_link = re.search(r"signs in at (\S+)", self.printed)[1]
        self.port = self.port or int(self.url.rpartition(":")[2])
        self.socket_url = f"ws{self.url.removeprefix('http')}/ws"

    def wait_for_ladders(self):
        """As their process starts, it voids every game in play, and so any that a test is playing itself."""

        def listening():
            with suppress(psutil.Error):
                commands = [child.cmdline() for child in psutil.Process(self.process.pid).children()]
                return any("dealhall.hall.play" in words and Path(words[-1]).exists() for words in commands)

        until(listening, 60)

    def stop(self, number=signal.SIGTERM):
        """Return all that it and its ladders' process printed."""
        self.process.send_signal(number)
        self.printed += self.process.communicate(timeout=30)[0]
        log = self.folder / "ladders.log"
        return self.printed + (log.read_text() if log.exists() else "")

    def user(self, name, kind=UserKind.ENTRANT):
        with self.hall.writing() as db:
            wanted = {"kind": kind} if kind == UserKind.OWNER else {"name": name}
            if not (user := db.scalar(select(User).filter_by(**wanted))):
                db.add(user := User(name=name, name_key=name_key(name), kind=UserKind(kind)))
        return user

    def cookie(self, name, kind=UserKind.ENTRANT):
        user = self.user(name, kind)
        with self.hall.writing() as db:
            return {cookie_name(self.url): sign_in(db, user)}

    def client(self, name=None, kind=UserKind.ENTRANT):
        """With no name, a visitor's. It does not follow redirects."""
        cookies = self.cookie(name, kind) if name else {}
        return httpx.Client(base_url=self.url, cookies=cookies, timeout=60, trust_env=False, verify=False)

    def page(self, browsers, path, name=None, kind=UserKind.ENTRANT, **options):
        page = browsers.open(f"{self.url}/static/shared/icon.svg", **options)
        if name:
            ((key, value),) = self.cookie(name, kind).items()
            page.context.add_cookies([{"name": key, "value": value, "url": self.url}])
        page.goto(self.url + path)
        return page

    def connected_bot(self, name, game="bargain", author=None, roles=()):
        """The bot, and its token."""
        user = self.user(author or f"{name}'s author")
        with self.hall.writing() as db:
            bot = add_bot(db, self._ladder(db, game), user, name, BotKind.CONNECTED, roles)
            return bot, new_token(bot)

    def uploaded_bot(self, name, file, game="bargain", author=None):
        """Unchecked, so that it may be broken."""
        user, upload = self.user(author or f"{name}'s author"), f"uploads/{game}-{name}"
        (home := self.folder / upload / name).mkdir(parents=True)
        shutil.copyfile(file, home / f"agent{file.suffix}")
        with self.hall.writing() as db:
            bot = add_bot(db, self._ladder(db, game), user, name, BotKind.UPLOADED)
            version = add_version(db, bot, upload)
            version.status, bot.version_id = VersionStatus.READY, version.id
            return bot

    def finished_games(self, bot=None):
        query = select(func.count()).select_from(Game).filter_by(status=GameStatus.FINISHED)
        with self.hall.reading() as db:
            return db.scalar(query.join(Seat).join(Version).where(Version.bot_id == bot.id) if bot else query)

    @staticmethod
    def _ladder(db, game):
        return db.scalars(select(Ladder).filter_by(game=game, public=True)).one()


@contextmanager
def running_hall(folder, *words, **options):
    """Give it `--game NAME`, or `--games-at-once 0`, unless the test needs every ladder to play."""
    running = RunningHall(folder, *words, **options)
    try:
        yield running
    finally:
        printed = running.stop() if running.process.poll() is None else ""
        running.hall.close()
    assert "Traceback" not in printed, printed
