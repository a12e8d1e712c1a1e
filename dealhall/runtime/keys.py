"""A hub's secrets. They stay out of the journal, in a folder that only its owner can read."""

import os
import re
import secrets
from pathlib import Path
from typing import Self

import zmq
from pydantic import BaseModel, Field, ValidationError

from dealhall.base.errors import UserError
from dealhall.base.files import atomic_text
from dealhall.journal.plan import AgentId
from dealhall.protocol import TOKEN_VARIABLE

PRIVATE = "private"
KEYS = "keys.json"
_SHORTEST_TOKEN = 16


def new_secret() -> str:
    return secrets.token_hex(16)


def new_code() -> str:
    """Forty bits, in signs that are hard to misread."""
    return "".join(secrets.choice("23456789ABCDEFGHJKLMNPQRSTUVWXYZ") for _ in range(8))


def write_private(path: Path, text: str) -> None:
    """Whole or not at all, and never readable by others on the way."""
    path.parent.parent.mkdir(mode=0o700, exist_ok=True)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with atomic_text(path, private=True) as file:
        file.write(text)


class Keys(BaseModel):
    """Kept for remote agents and people, so that their tokens and addresses outlive a restart."""

    tokens: dict[str, str] = {}  # By `AgentId.slug`.
    ports: dict[str, int] = {}
    curve: list[str] = Field(default_factory=lambda: [key.decode() for key in zmq.curve_keypair()])
    mqtt_prefix: str = Field(default_factory=lambda: f"dealhall/{secrets.token_hex(4)}")
    mqtt_password: str = Field(default_factory=new_secret)
    # Of a live event.
    event: str = Field(default_factory=new_secret)
    room: str = Field(default_factory=new_code)
    host: str = Field(default_factory=new_secret)
    watch: str = Field(default_factory=new_secret)

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / PRIVATE / KEYS
        try:
            return cls.model_validate_json(path.read_bytes()) if path.exists() else cls()
        except ValidationError:
            raise UserError(
                f"{path} is damaged. Put back a copy, or write {{}} in it for new tokens."
            ) from None

    def save(self, folder: Path) -> None:
        write_private(folder / PRIVATE / KEYS, self.model_dump_json(indent=1))

    def issue(self, who: AgentId, *, chosen: bool = False) -> str:
        """With `chosen`, the host may name the token in the environment, as containers need."""
        variable = f"{TOKEN_VARIABLE}_{re.sub('[^A-Z0-9]', '_', f'{who.agent}_{who.role}'.upper())}"
        token = (chosen and os.environ.get(variable)) or self.tokens.get(who.slug) or new_secret()
        others = [held for slug, held in self.tokens.items() if slug != who.slug]
        if not re.fullmatch(rf"[!-~]{{{_SHORTEST_TOKEN},200}}", token) or token in others:
            raise UserError(
                f"{variable} must be {_SHORTEST_TOKEN} to 200 characters, with no space, and its own."
            )
        self.tokens[who.slug] = token
        return token
