"""The `[statistics]` table of a study."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field


class StatisticsSettings(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, allow_inf_nan=False)

    unit: Literal["block", "episode"] = "block"
    alpha: Annotated[float, Field(gt=0, lt=0.5)] = 0.05
    # Nothing is resampled, but every stored journal has this key.
    resamples: Annotated[int, Field(ge=100, le=1_000_000)] = 5000
