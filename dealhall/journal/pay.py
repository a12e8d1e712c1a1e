"""The `[people.pay]` table of a study. The manual explains each key."""

from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator


def exact(number: float) -> Decimal:
    """As it was written, so that 0.1 is a tenth."""
    return Decimal(str(number))


def _whole_cents(amount: float) -> float:
    if exact(amount) * 100 % 1:
        raise ValueError("A sum of money has at most two decimals, as in 4.25.")
    return amount


Rate = Annotated[float, Field(ge=0, le=10**6)]
Money = Annotated[Rate, AfterValidator(_whole_cents)]


class Pay(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, allow_inf_nan=False)

    currency: Literal[
        "GBP", "USD", "EUR", "AUD", "CAD", "CHF", "CNY", "DKK", "INR", "NOK", "NZD", "SEK", "SGD"
    ]
    show_up: Money = 0.0
    rate: Rate | dict[str, Rate] = 0.0  # For each unit of payoff. A table has one for each side.
    floor: Money = 0.0
    cap: Money | None = None
    episodes: Literal["all", "one"] = "all"
    waiting_per_minute: Rate = 0.0
    most_waiting_minutes: Annotated[int, Field(ge=1, le=1440)] = 30

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.cap is not None and self.cap < self.floor:
            raise ValueError("cap must not be below floor.")
        if not self.rate and (self.cap or self.episodes == "one"):
            raise ValueError(
                "It has no rate, so nobody would be paid for results. Add one, as in rate = 0.02."
            )
        return self

    def rate_of(self, side: str) -> Decimal:
        return exact(self.rate[side] if isinstance(self.rate, dict) else self.rate)
