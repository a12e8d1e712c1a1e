"""Every number of the freight market that a study may set. Money here is in dollars."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from dealhall.market.game import Rules

Dollars = Annotated[float, Field(ge=0, le=10**7)]
Price = Annotated[float, Field(ge=1, le=10**7)]

PRESETS = {
    "default": {},
    "published": {"carriers_rank_by": "price", "shipper_spread": "exact", "visiting_order": "roster"},
}


class FreightRules(Rules):
    preset: Literal["default", "published"] = "default"

    pacing: Literal["turns", "open"] = "turns"
    turns: Annotated[int, Field(ge=2, le=1000)] = 12
    lanes: Annotated[int, Field(ge=1, le=10_000)] = 6
    lane_price_min: Price = 800.0
    lane_price_max: Price = 3000.0
    spread: Annotated[float, Field(gt=0, le=1)] = 0.15
    estimate_noise: Annotated[float, Field(ge=0, le=10)] = 0.3
    carrier_range: Annotated[float, Field(ge=0, le=10)] = 0.5

    sale_price: Dollars = 5000.0
    sale_price_min: Dollars = 1500.0
    sale_price_max: Dollars = 15000.0
    goods_cost: Dollars = 2000.0
    goods_cost_min: Dollars = 500.0
    goods_cost_max: Dollars = 8000.0
    persistence: Annotated[float, Field(ge=0, le=1)] = 0.8
    volatility: Annotated[float, Field(ge=0, le=1)] = 0.12

    carriers_rank_by: Literal["payoff", "price"] = "payoff"
    shipper_spread: Literal["estimated", "exact"] = "estimated"
    visiting_order: Literal["alias", "roster"] = "alias"
    accept_past_limit: bool = False
    proposing: Literal["shipper", "carrier"] = "shipper"
    carrier_capacity: Annotated[int, Field(ge=1, le=1000)] = 1

    @model_validator(mode="before")
    @classmethod
    def _fill_from_preset(cls, given: Any) -> Any:
        if isinstance(given, dict) and isinstance(preset := given.get("preset"), str):
            return {**PRESETS.get(preset, {}), **given}
        return given

    @model_validator(mode="after")
    def _check_ranges(self) -> Self:
        for low, high in (
            ("lane_price_min", "lane_price_max"),
            ("sale_price_min", "sale_price"),
            ("sale_price", "sale_price_max"),
            ("goods_cost_min", "goods_cost"),
            ("goods_cost", "goods_cost_max"),
        ):
            if (a := getattr(self, low)) > (b := getattr(self, high)):
                raise ValueError(f"{low} ({a:g}) cannot be above {high} ({b:g}). Change one of the two.")
        return self
