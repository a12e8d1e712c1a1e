"""The `[hub]` and `[statistics]` tables of a study, which the journal keeps as they are written."""

import unicodedata
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field


def check_label(label: str) -> str:
    label = unicodedata.normalize("NFC", label.strip())
    if not 0 < len(label) <= 80 or any(unicodedata.category(letter) == "Cc" for letter in label):
        raise ValueError("A name must be 1 to 80 characters on one line.")
    if label[0] in "=+-@":
        raise ValueError(f"A name may not start with {label[0]!r}, which a spreadsheet runs as a formula.")
    return label


Label = Annotated[str, AfterValidator(check_label)]
Seconds = Annotated[float, Field(gt=0, le=7 * 86_400)]


class HubSettings(BaseModel):
    """The `[hub]` table of a study."""

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, allow_inf_nan=False)

    move_seconds: Seconds = 10.0
    floor_seconds: Seconds = 120.0
    break_seconds: Annotated[float, Field(ge=0, le=86_400)] = 0.0
    tries: Annotated[int, Field(ge=1, le=100)] = 3
    join_seconds: Seconds = 20.0
    restarts: Annotated[int, Field(ge=0, le=10_000)] = 3
    catch_up_seconds: Seconds = 120.0
    blocks_at_once: Annotated[int, Field(ge=1, le=1024)] = 512
    journal_mb: Annotated[int, Field(ge=1, le=2**30)] = 256
    token_budget: Annotated[int, Field(ge=1, le=2**53)] | None = None


class StatisticsSettings(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, allow_inf_nan=False)

    unit: Literal["block", "episode"] = "block"
    alpha: Annotated[float, Field(gt=0, lt=0.5)] = 0.05
    # Nothing is resampled, but every stored journal has this key.
    resamples: Annotated[int, Field(ge=100, le=1_000_000)] = 5000
