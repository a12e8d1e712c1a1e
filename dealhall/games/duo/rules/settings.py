"""What a study may set in the duo battle."""

from typing import Annotated, Literal

from pydantic import Field

from dealhall.market.game import Rules


class DuoRules(Rules):
    talk: Literal["none", "plans", "text", "both"] = "both"
    shared: bool = False
    exchanges: Annotated[int, Field(ge=1, le=50)] = 2
    swap: bool = True
    most_turns: Annotated[int, Field(ge=1, le=500)] = 100
