"""Which module trains which engine. Each is imported only when it is wanted."""

from collections.abc import Callable
from pkgutil import resolve_name

from dealhall.base.errors import UserError, suggest
from dealhall.training.job import Job, Trained

TRAINERS = {
    "ml": "trees",
    "ml2": "trees",
    "rl": "ppo",
    "rl2": "ppo",
    "rl2-fixed": "ppo",
    "champion": "hindsight",
}


def trainable(word: str) -> str:
    if (engine := word.strip().casefold()) not in TRAINERS:
        raise UserError(f"{word!r} is not a learned engine. {suggest(word, TRAINERS)}")
    return engine


def trainer(engine: str) -> Callable[[Job], Trained]:
    try:
        train: Callable[[Job], Trained] = resolve_name(f"{__package__}.{TRAINERS[engine]}:train")
    except ModuleNotFoundError as error:
        raise UserError(
            f"Training needs {(error.name or '').partition('.')[0]}, which is not installed. "
            "In a clone of dealhall, run: pip install '.[train]'"
        ) from None
    return train
