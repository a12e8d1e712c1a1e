"""The `[people]` table of a study, with its check and its survey. The manual explains each key."""

import re
from typing import Annotated, Any, Literal, Self
from urllib.parse import parse_qs, urlsplit

from pydantic import BaseModel, ConfigDict, Field, model_validator

from dealhall.base.errors import UserError
from dealhall.journal.pay import Pay
from dealhall.journal.settings import Label, Seconds

ANSWER_CHARS = 5000
_PROLIFIC = re.compile(r"(.+\.)?prolific\.(com|co|ac)\.?")

Prose = Annotated[str, Field(max_length=50_000)]
Word = Annotated[str, Field(min_length=1, max_length=200)]
StartRule = Literal["host", "full"]
Fallback = Literal["stand_in", "defaults", "wait"]


class _Table(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, allow_inf_nan=False)


def _is_number(answer: Any) -> bool:
    return type(answer) in (int, float) and abs(answer) <= 2**53


class SurveyQuestion(_Table):
    name: Label
    question: Annotated[str, Field(min_length=1, max_length=2000)]
    kind: Literal["text", "number", "choice", "scale"] = "text"
    required: bool = False
    choices: Annotated[list[Word], Field(max_length=100)] = []
    low: int = 1
    high: int = 7
    labels: Annotated[list[Word], Field(max_length=2)] = []

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.kind == "choice") != bool(self.choices):
            raise ValueError('kind = "choice" and a list of choices go together.')
        if self.kind != "scale" and (self.labels or (self.low, self.high) != (1, 7)):
            raise ValueError('low, high and labels are for kind = "scale".')
        if not 0 < self.high - self.low <= 10 or len(self.labels) == 1:
            raise ValueError(
                "A scale has 2 to 11 steps from low to high, and a label for both ends or neither."
            )
        return self

    def read(self, answer: Any) -> str | float | None:
        if answer is None or (type(answer) is str and not answer.strip()):
            if self.required:
                raise UserError(f"Please answer: {self.question}")
            return None
        fits, wanted = {
            "text": (
                type(answer) is str and len(answer) <= ANSWER_CHARS,
                f"at most {ANSWER_CHARS:,} characters",
            ),
            "number": (_is_number(answer), "a number"),
            "choice": (answer in self.choices, "one of the choices"),
            "scale": (type(answer) is int and self.low <= answer <= self.high, f"{self.low} to {self.high}"),
        }[self.kind]
        if not fits:
            raise UserError(f"The answer must be {wanted}: {self.question}")
        accepted: str | float = answer
        return accepted


class CheckQuestion(_Table):
    """With no choices, it asks for a number."""

    question: Annotated[str, Field(min_length=1, max_length=2000)]
    choices: Annotated[list[Word], Field(max_length=100)] = []
    answer: str | int | float
    explanation: Annotated[str, Field(max_length=2000)] = ""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.choices and not _is_number(self.answer):
            raise ValueError("With no choices, answer must be a number, without quotes.")
        if self.choices and self.answer not in self.choices:
            raise ValueError(f"answer must be one of the choices, word for word, not {self.answer!r:.80}.")
        if len(self.choices) == 1 or len(set(self.choices)) < len(self.choices):
            raise ValueError("choices must be two or more, all different.")
        return self

    def read(self, answer: Any) -> str | float:
        if answer is None or answer == "":
            raise UserError(f"Please answer: {self.question}")
        if not (answer in self.choices if self.choices else _is_number(answer)):
            wanted = "one of the choices" if self.choices else "a number"
            raise UserError(f"The answer must be {wanted}: {self.question}")
        accepted: str | float = answer
        return accepted


class People(_Table):
    consent: Prose = ""
    instructions: Prose = ""
    practice: bool = True
    beliefs: bool = False
    start: StartRule = "host"
    alone: bool = False
    rotate: bool = True
    most: Annotated[int, Field(ge=1, le=10_000)] = 1000
    lobby_seconds: Seconds | None = None
    reading_seconds: Annotated[float, Field(ge=0, le=86_400)] = 0.0
    show_names: bool = True
    grace_seconds: Seconds = 30.0
    fallback: Fallback = "stand_in"
    stand_in: dict[str, str] = {}  # A built-in agent for each role. A file may give one for all.
    id_parameters: list[Word] = ["PROLIFIC_PID", "workerId", "participant"]
    completion_code: Word | None = None
    timeout_code: Word | None = None
    screened_out_code: Word | None = None
    completion_url: Annotated[str, Field(max_length=2000)] | None = None
    check: Annotated[list[CheckQuestion], Field(max_length=50)] = []
    check_tries: Annotated[int, Field(ge=1, le=100)] = 2
    survey: Annotated[list[SurveyQuestion], Field(max_length=200)] = []
    pay: Pay | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.completion_url and not self.completion_url.startswith(("https://", "http://")):
            raise ValueError("completion_url must start with https://.")
        if self.timeout_code and self.timeout_code == self.completion_code:
            raise ValueError("timeout_code must differ from completion_code.")
        if self.screened_out_code and self.screened_out_code in (self.completion_code, self.timeout_code):
            raise ValueError("screened_out_code must differ from completion_code and timeout_code.")
        if not self.check and (self.screened_out_code or self.check_tries != 2):
            raise ValueError("screened_out_code and check_tries need questions under [[people.check]].")
        return self

    @property
    def on_prolific(self) -> bool:
        try:
            return bool(_PROLIFIC.fullmatch(urlsplit(self.completion_url or "").hostname or ""))
        except ValueError:
            return False

    @property
    def is_paid(self) -> bool:
        return bool(self.pay) or self.on_prolific

    @property
    def needs_id(self) -> bool:
        return self.is_paid and bool(self.id_parameters)

    @property
    def code_in_url(self) -> str | None:
        """The completion code of a link that was copied from Prolific as it is."""
        if not self.on_prolific or "{code}" in (url := self.completion_url or ""):
            return None
        return next(iter(parse_qs(urlsplit(url).query).get("cc", ())), None)

    @property
    def fixed_codes(self) -> dict[str, str]:
        """The codes that everybody at a stage shares."""
        done = self.completion_code or self.code_in_url
        codes = {"done": done, "timed_out": self.timeout_code, "screened_out": self.screened_out_code}
        return {stage: code for stage, code in codes.items() if code}
