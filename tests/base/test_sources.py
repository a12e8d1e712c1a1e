from pathlib import Path
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, ConfigDict, Field

from dealhall.base.documents import Layout, Number
from dealhall.base.errors import UserError
from dealhall.base.sources import ArgumentSource, DictSource, Source
from dealhall.base.toml_source import TomlSource


class Seat(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    side: Literal["buyer", "seller"]
    turns: Annotated[int, Field(ge=1)] = 1


class Party(Layout):
    name: str
    scores: dict[str, Number] = Field(default={})
    weight: int | float = 1


class Case(Layout):
    parties: Annotated[list[Party], Field(min_length=1)]


def mistake(source, model, given, key_path=()):
    with pytest.raises(UserError) as caught:
        source.validate(model, given, key_path)
    return str(caught.value)


def test_one_mistake_is_placed_in_the_terms_of_each_source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := Path("a.toml")).write_text('[[seats]]\nside = "Buyer"\n[[seats]]\nside = "seller"\nturns = 0')
    toml = TomlSource(path)
    assert toml.validate(Seat, toml.data["seats"][0], ("seats", 0)).side == "buyer"
    for source, place in (
        (toml, "a.toml, line 5, seats[2].turns: "),
        (Source(Path("a.json")), "a.json, seats[2].turns: "),
        (DictSource(Path("study")), "study['seats'][1]['turns']: "),
        (ArgumentSource(Path("check")), ""),
    ):
        said = mistake(source, Seat, toml.data["seats"][1], ("seats", 1))
        assert said == f"{place}It must be at least 1, not 0."


@pytest.mark.parametrize(
    ("model", "given", "said"),
    [
        (Seat, {"sied": "buyer"}, "f, sied: Unknown key 'sied'. Did you mean 'side'?"),
        (Seat, {"side": "buyer", "seed": 1}, "f, seed: Unknown key 'seed'. It belongs at the top."),
        (Case, [], "f: It must be a map, not a list."),
        (Case, {"parties": None}, "f, parties: It must be a list in [brackets], not empty."),
        (Case, {"parties": []}, "f, parties: It must have at least 1 in it, not 0."),
        (Party, {"names": "a"}, "f: It has no 'name', which is required. Is 'names' misspelt?"),
        (Party, {"name": "a", "weight": "x"}, "f, weight: It must be a whole number, not 'x'."),
        (
            Case,
            {"parties": [{"name": "a", "scores": {"b": "lots"}}]},
            "f, parties[1].scores.b: It must be a number, not 'lots'.",
        ),
    ],
)
def test_a_mistake_is_said_in_plain_words(model, given, said):
    assert mistake(Source(Path("f"), belongs={"seed": "at the top"}), model, given) == said


def test_a_layout_takes_numbers_as_text_and_text_as_numbers():
    party = Party.model_validate({"name": 7, "scores": {" a ": "2.0", "b": ".5"}, "weight": "", "more": 1})
    assert party.model_dump_json() == '{"name":"7","scores":{"a":2,"b":0.5},"weight":1}'
