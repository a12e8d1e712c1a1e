"""The study behind `dealhall benchmark`: one agent among the engines of the built-in freight study."""

import math
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from dealhall.agents.loading import split_file
from dealhall.base.toml_source import TomlSource
from dealhall.protocol.registry import built_in_studies, find_agent
from dealhall.study.loading import LoadedStudy, resolve_study

_FEWEST_BLOCKS = 40
_DAYS = 12


def benchmark_study(
    words: Sequence[str], name: str | None, roles: list[str] | None, grants: dict[str, Any], **overrides: Any
) -> LoadedStudy:
    """The newcomer is the study's first agent. `words` is a `use`, or else a command.

    It takes the keywords of `resolve_study`.
    """
    study = TomlSource(built_in_studies()["freight"]).data
    del study["seed"]  # Everybody knows that one.
    field = [agent["name"] for agent in study["agents"]]
    newcomer: dict[str, Any]
    if len(words) > 1 or (shutil.which(words[0]) and not find_agent(words[0])):
        files = [word for word in words[1:] if Path(word).is_file()]
        newcomer, label = {"command": list(words)}, Path((files or words)[0]).stem
    else:
        newcomer, label = {"use": words[0]}, find_agent(words[0]) or (split_file(words[0]) or words)[-1]
    label = name or (f"{label}-again" if label.casefold() in field else label)
    roles = roles or list(study["conditions"][0]["seats"])
    study["conditions"] = [c for c in study["conditions"] if c["name"] != "duel"]
    study["agents"].insert(0, {"name": label, "roles": roles, **newcomer, **grants})
    for condition in study["conditions"]:
        seats = {role: count + (role in roles) for role, count in condition["seats"].items()}
        cycle = math.prod(math.comb(len(field) + (role in roles), count) for role, count in seats.items())
        condition |= {"seats": seats, "episodes": _DAYS, "blocks": cycle * math.ceil(_FEWEST_BLOCKS / cycle)}
    study["title"] = f"{label} against the reference field"
    loaded = resolve_study(TomlSource.of("benchmark", study), Path.cwd(), **overrides)
    return replace(loaded, study=loaded.study.model_copy(update={"focus": label}))
