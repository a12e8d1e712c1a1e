"""The options of `llm`. docs/models.md explains each."""

import os
import re
from pathlib import Path
from string import Template
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from dealhall.base.errors import UserError, suggest
from dealhall.base.files import read_text
from dealhall.games.committee.agents.trust import EQUAL_WEIGHTS

MODEL_VARIABLE = "DEALHALL_MODEL"
ENDPOINT_VARIABLE = "OPENAI_BASE_URL"
PLACEHOLDERS = ("rules", "format", "memory", "brief", "trust", "history", "turn")
TEMPLATE = "You are a negotiator.\n\n$rules\n\n$format\n---\n$memory\n\n$brief\n\n$trust\n\n$history\n\n$turn"

_OURS_TO_SET = ("model", "messages", "stream", "response_format", "n", "max_tokens", "max_completion_tokens")


class ModelSettings(BaseModel):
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
    reflexes: bool = False
    trust: str = "none"
    guidance: bool | str = False
    rubric_weights: list[float] = list(EQUAL_WEIGHTS)

    @property
    def key(self) -> str:
        return os.environ.get(self.key_variable, "").strip()

    @property
    def prompt(self) -> str:
        return self.template.get("text", TEMPLATE)

    @property
    def halves(self) -> list[str]:
        """The templates of the system message, if there is one, and of the user's."""
        return re.split(r"(?m)^---[ \t]*$", self.prompt, maxsplit=1)


def with_template(options: dict[str, Any], folder: Path) -> dict[str, Any]:
    """A template's file is read before the run, so that the journal holds its text."""
    if isinstance(name := options.get("template"), str) and "\0" not in name:
        return options | {"template": {"text": read_text(folder / name.replace("\\", "/"), 2**18)}}
    return options


def read_settings(options: dict[str, Any]) -> ModelSettings:
    """No message repeats a value that might be a key."""
    try:
        settings = ModelSettings.model_validate(options)
    except ValidationError as error:
        first = error.errors()[0]
        if first["type"] == "extra_forbidden":
            name = str(first["loc"][0])
            raise UserError(
                f"It has no option {name!r}. {suggest(name, ModelSettings.model_fields)}"
            ) from None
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
    names = Template(settings.prompt).get_identifiers()
    if unknown := [name for name in names if name not in PLACEHOLDERS]:
        raise UserError(f"The template has no placeholder ${unknown[0]}. {suggest(unknown[0], PLACEHOLDERS)}")
    shown = {"trust": settings.trust != "none", "memory": settings.memory}
    for name, needed in (dict.fromkeys(("turn", "brief", "history"), True) | shown).items():
        if needed and name not in names:
            raise UserError(f"The template needs ${name}, or the model would never be shown that.")
    return settings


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
