"""Hashes and checks passwords, one at a time, so that a flood takes one core and 32 MiB at most."""

import asyncio
import unicodedata
from collections import Counter
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from dealhall.base.errors import UserError
from dealhall.hall.accounts.guesses import TooMany

SHORTEST_PASSWORD = 8
LONGEST_PASSWORD = 200
WAITING_AT_AN_ADDRESS = 500
_WAITING = 2000

_hasher = PasswordHasher(time_cost=2, memory_cost=32 * 2**10, parallelism=1)


def check_new_password(password: str, again: str) -> None:
    if not SHORTEST_PASSWORD <= len(unicodedata.normalize("NFC", password)) <= LONGEST_PASSWORD:
        raise UserError(f"A password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters.")
    if _encoded(password) != _encoded(again):
        raise UserError("The two passwords differ.")


class Passwords:
    """Call `hash` and `check` inside `turn`."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "passwords")
        self._waiting: Counter[str] = Counter()
        self._turns: dict[str, asyncio.Lock] = {}

    @asynccontextmanager
    async def turn(self, address: str) -> AsyncIterator[None]:
        """Addresses take turns, so a flood from one delays any other by one hash."""
        if self._waiting[address] >= WAITING_AT_AN_ADDRESS or self._waiting.total() >= _WAITING:
            raise TooMany("Too many people are signing in.", 10)
        self._waiting[address] += 1
        try:
            async with self._turns.setdefault(address, asyncio.Lock()):
                yield
        finally:
            self._waiting[address] -= 1
            if not self._waiting[address]:
                del self._waiting[address], self._turns[address]

    async def hash(self, password: str) -> str:
        return await asyncio.wrap_future(self._thread.submit(_hasher.hash, _encoded(password)))

    async def check(self, password: str, stored: str | None) -> str | None:
        """If it is right, the hash to keep: a new one if the stored one has other costs than today's."""
        return await asyncio.wrap_future(self._thread.submit(_check, _encoded(password), stored))


def _check(password: bytes, stored: str | None) -> str | None:
    if not stored:
        _hasher.hash(password)  # So that a name that nobody has takes as long.
        return None
    try:
        _hasher.verify(stored, password)
    except (VerificationError, InvalidHashError):
        return None
    return _hasher.hash(password) if _hasher.check_needs_rehash(stored) else stored


def _encoded(password: str) -> bytes:
    """Keyboards differ in how they compose a letter."""
    return unicodedata.normalize("NFKC", password).encode()
