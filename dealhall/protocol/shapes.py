"""The plain shapes that all wire types share. An agent's process gets them without loading pydantic."""

from typing import Any, TypeVar

T = TypeVar("T")

Terms = dict[str, Any]  # The envelope knows no game's terms. Each game's public half types them.

# Once validated, moves and events cross the hub's hot loop as they are, gaining keys on the way.
Move = dict[str, Any]
Event = dict[str, Any]
Message = dict[str, Any]

MOVE_TYPES = frozenset({"offer", "accept", "reject", "say", "commit", "leave"})
UNANSWERED = ("missed", "absent")  # The causes of a default for which the hub got no reply.


def bare(terms: Any) -> Any:
    """Terms in a form that can be compared: within a seat's share, a quantity of 0 is the same as none."""
    if type(terms) is not dict:
        return terms
    return {
        key: {i: n for i, n in part.items() if n != 0} if type(part) is dict else part
        for key, part in terms.items()
    }


def strict(typed_dict: type[T]) -> type[T]:
    """Have pydantic convert nothing, and refuse unknown keys: a misspelt `note` must not be passed on."""
    config = {"strict": True, "extra": "forbid", "allow_inf_nan": False}
    typed_dict.__pydantic_config__ = config  # type: ignore[attr-defined]
    return typed_dict
