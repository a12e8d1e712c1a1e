"""The tables of a study file, as a person writes them. The manual explains each key."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from dealhall.journal.settings import Label
from dealhall.protocol import limits
from dealhall.protocol.codec import check_plain

MOST_BLOCKS = 10_000_000
MOST_LINEUPS = 10_000
MOST_LEVELS, MOST_CELLS = 16, 128  # Of one factor, and of all crossed.
MOST_CROSSED_CONDITIONS = 5000
WHERE_KEYS_BELONG = {
    **dict.fromkeys(("game", "seed", "title", "measures"), "at the top of the file, above the first [table]"),
    **dict.fromkeys(("blocks", "episodes", "seats"), "under [[conditions]]"),
    **dict.fromkeys(
        (
            "check_tries",
            "lobby_seconds",
            "completion_url",
            "completion_code",
            "timeout_code",
            "screened_out_code",
        ),
        "right under [people], above its other tables",
    ),
    "pay": "in a table named [people.pay]",
}


def _check_path(path: str) -> str:
    if not path.strip() or "\0" in path:
        raise ValueError("A path cannot be blank, or hold a NUL character.")
    return path.replace("\\", "/")


def _check_variable(name: str) -> str:
    """It does not repeat what was given, which may be a key."""
    if not (name.isascii() and name.isidentifier()):
        raise ValueError('Give only the names of variables, as in env = ["OPENAI_API_KEY"].')
    return name


Seed = Annotated[int, Field(ge=0, le=limits.INTEGER)]
Options = Annotated[dict[str, Any], AfterValidator(check_plain)]


class _Table(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class StudyTable(_Table):
    game: str
    title: str = ""
    seed: Seed | None = None
    rules: dict[str, Any] = {}
    people: dict[str, Any] | None = None
    hub: dict[str, Any] = {}
    statistics: dict[str, Any] = {}
    agents: Annotated[list[dict[str, Any]], Field(min_length=1)]
    conditions: list[dict[str, Any]] = []
    factors: dict[str, Any] = {}
    measures: Any = None  # A list of names, or a table of effects.
    questions: list[dict[str, Any]] = []


class AgentTable(_Table):
    name: Label | None = None
    use: str | None = None
    command: Annotated[list[str], Field(min_length=1)] | None = None
    entries: Annotated[str, AfterValidator(_check_path)] | None = None
    remote: bool = False
    transport: str | None = None
    human: bool = False
    stand_in: bool = False
    roles: Annotated[list[str], Field(min_length=1)] | None = None
    options: Options = {}
    replicates: Annotated[list[Options], Field(max_length=1000)] = []
    copies: Annotated[int, Field(ge=1, le=1000)] = 1
    owner: Label | None = None
    files: list[Annotated[str, AfterValidator(_check_path)]] = []
    env: list[Annotated[str, AfterValidator(_check_variable)]] = []
    network: bool = False
    memory_gib: Annotated[float, Field(ge=0.1, le=100_000)] | None = None
    processes: Annotated[int, Field(ge=1, le=100_000)] | None = None


class ConditionTable(_Table):
    name: Label = "main"
    seats: dict[str, int] = {}
    blocks: Annotated[int, Field(ge=1, le=MOST_BLOCKS)] = 30
    episodes: Annotated[int, Field(ge=1, le=1_000_000)] = 12
    lineups: str = "rotate"
    seed: Seed | None = None
    rules: dict[str, Any] = {}
    agents: Any = None  # A list of names, or such a list for each role.
    options: dict[str, Options] = {}
    after: str | None = None
    self_play: bool = False


class QuestionTable(_Table):
    agent: str
    rival: str
    title: Annotated[str, Field(max_length=300)] = ""
