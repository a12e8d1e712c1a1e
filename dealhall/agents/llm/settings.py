"""The options of `llm`. The manual explains each."""

import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from string import Template
from typing import Annotated, Any, ClassVar, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from dealhall.base.errors import UserError, suggest
from dealhall.base.files import read_text
from dealhall.protocol.registry import manifests

MODEL_VARIABLE = "DEALHALL_MODEL"
ENDPOINT_VARIABLE = "OPENAI_BASE_URL"
PLACEHOLDERS = ("rules", "format", "memory", "brief", "history", "turn")
TEMPLATE = "You are a negotiator.\n\n$rules\n\n$format\n---\n$memory\n\n$brief\n\n$history\n\n$turn"

_OURS_TO_SET = ("model", "messages", "stream", "response_format", "n", "max_tokens", "max_completion_tokens")


class ModelSettings(BaseModel):
    """Those of any game. A game's own player adds its options in a subclass."""

    switches: ClassVar[tuple[str, ...]] = ()  # The added options that no other game may set.
    placeholders: ClassVar[tuple[str, ...]] = ()  # The added parts of a prompt. They follow the brief.

    model_config = ConfigDict(
        strict=True, extra="forbid", frozen=True, allow_inf_nan=False, validate_default=True
    )

    model: str = Field(default_factory=lambda: os.environ.get(MODEL_VARIABLE, "").strip())
    endpoint: str = Field(default_factory=lambda: os.environ.get(ENDPOINT_VARIABLE, "").strip())
    key_variable: str = "OPENAI_API_KEY"
    concurrency: Annotated[int, Field(ge=1, le=1024)] = 4
    patience: Annotated[float, Field(ge=0, le=86_400)] = 300
    seconds: Annotated[float, Field(gt=0, le=86_400)] = 90
    attempts: Annotated[int, Field(ge=1, le=100)] = 3
    halt_after: Annotated[int, Field(ge=1)] = 10
    max_tokens: Annotated[int, Field(ge=1)] = 2000
    structured: Literal["auto", "schema", "json", "none"] = "auto"
    request: dict[str, Any] = {}

    template: dict[Literal["text"], str] = {}
    memory: Annotated[int, Field(ge=0)] | None = None
    beliefs: bool | None = None

    @property
    def key(self) -> str:
        return os.environ.get(self.key_variable, "").strip()

    @property
    def prompt(self) -> str:
        return self.template.get(
            "text", TEMPLATE.replace("$brief", "\n\n$".join(["$brief", *self.placeholders]))
        )

    @property
    def needed_placeholders(self) -> list[str]:
        return ["turn", "brief", "history", *["memory"] * bool(self.memory)]

    @property
    def halves(self) -> list[str]:
        """The templates of the system message, if there is one, and of the user's."""
        return re.split(r"(?m)^---[ \t]*$", self.prompt, maxsplit=1)


def with_template(options: dict[str, Any], folder: Path) -> dict[str, Any]:
    """A template's file is read before the run, so that the journal holds its text."""
    if isinstance(name := options.get("template"), str) and "\0" not in name:
        return options | {"template": {"text": read_text(folder / name.replace("\\", "/"), 2**18)}}
    return options


@cache
def settings_types() -> dict[str, type[ModelSettings]]:
    """Of the games that have a player of their own. A broken package stops only its own game."""
    found: dict[str, type[ModelSettings]] = {}
    for game, manifest in manifests().items():
        with suppress(Exception):
            found |= {game: manifest.load(manifest.llm).settings_type} if manifest.llm else {}
    return found


def option_names() -> list[str]:
    kinds: list[type[ModelSettings]] = [ModelSettings, *settings_types().values()]
    return list(dict.fromkeys(name for kind in kinds for name in kind.model_fields))


def read_settings(options: dict[str, Any], kind: type[ModelSettings] = ModelSettings) -> ModelSettings:
    """Other games' options are passed over. No message repeats a value that might be a key."""
    known = option_names()
    for name in (name for name in options if name not in known):
        raise UserError(f"It has no option {name!r}. {suggest(name, known)}")
    try:
        settings = kind.model_validate({name: options[name] for name in options if name in kind.model_fields})
    except ValidationError as error:
        first = error.errors()[0]
        raise UserError(f"Its option {first['loc'][0]} will not do: {first['msg']}.") from None
    if not settings.model:
        raise UserError(f'Name the model in its options, as model = "NAME", or in {MODEL_VARIABLE}.')
    _check_endpoint(settings.endpoint)
    name = settings.key_variable
    if "key_variable" in options and not settings.key:
        raise UserError(
            "key_variable must name an environment variable that holds the key, and none has that name."
        )
    if not (settings.key.isascii() and settings.key.isprintable()):
        raise UserError(f"The key in {name} has characters that no key has. Copy it again.")
    if len(settings.key) >= 8 and settings.key in repr(options):
        raise UserError(f"Options are journalled, and these hold the key. Leave it in {name} alone.")
    if taken := [key for key in settings.request if key in _OURS_TO_SET]:
        raise UserError(f"request cannot set {taken[0]}, which the agent sets itself.")
    _check_template(settings)
    return settings


def _check_template(settings: ModelSettings) -> None:
    known = [*PLACEHOLDERS, *(name for kind in settings_types().values() for name in kind.placeholders)]
    used = Template(settings.prompt).get_identifiers()
    for name in (name for name in used if name not in known):
        raise UserError(f"The template has no placeholder ${name}. {suggest(name, known)}")
    for name in (name for name in settings.needed_placeholders if name not in used):
        raise UserError(f"The template needs ${name}, or the model would never be shown that.")


def _check_endpoint(endpoint: str) -> None:
    if endpoint and "://" not in endpoint:
        raise UserError("The endpoint must start with http:// or https://.")
    try:
        parts = urlsplit(endpoint)
        sound = (
            parts.scheme in ("http", "https")
            and parts.hostname
            and parts.port != 0
            and endpoint.isprintable()
        )
    except ValueError:
        sound = False
    if not sound:
        raise UserError(
            'Give the address of an OpenAI-compatible server in its options, as endpoint = "http://127.0.0.1:'
            f'11434/v1", or in {ENDPOINT_VARIABLE}.'
        )
    if parts.username or parts.password or parts.query:
        raise UserError(
            "The endpoint is journalled, so it may hold no password or query. Put a key in OPENAI_API_KEY."
        )
