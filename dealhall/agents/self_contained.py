"""Tells from an agent's code that its blocks cannot affect each other, and so may be played at once.

An agent that keeps anything on its class or in a module, or draws from the global `random`, would play
differently if its blocks took turns. So whatever is not known to be harmless counts against it. This
protects an author from a surprise, and is no defence against one who means to get round it.
"""

import bisect
import builtins
import dis
import heapq
import inspect
import itertools
import math
from functools import cached_property
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any

from dealhall.agents.agent import Agent, Forfeit

_MODULES = (bisect, heapq, itertools, math)  # They keep nothing between calls.
_BUILT_INS = (
    *(bool, dict, float, frozenset, int, list, range, set, slice, str, tuple),
    *(abs, all, any, divmod, enumerate, filter, isinstance, iter, len, map, max, min, next, pow, print),
    *(reversed, round, sorted, sum, super, zip),
)
_ERRORS = (one for one in vars(builtins).values() if isinstance(one, type) and issubclass(one, Exception))
_HARMLESS = {id(one) for one in (*_MODULES, *_BUILT_INS, *_ERRORS, Forfeit)}
_SCALARS = (type(None), bool, int, float, str, bytes, range)
_OF_ANY_CLASS = ("__dict__", "__weakref__", "__annotations__", "__annotate_func__")
_REACHES_OUT = ("STORE_GLOBAL", "DELETE_GLOBAL", "IMPORT_NAME", "LOAD_BUILD_CLASS")
_UNKNOWN = object()


def may_queue(kind: type[Agent]) -> bool:
    """Whether it leaves its capacity to the SDK, is not async, and keeps all that it knows on `self`."""
    own = [base for base in kind.__mro__ if base not in (Agent, object)]
    if kind.capacity != 1 or any(type(base) is not type or "capacity" in vars(base) for base in own):
        return False
    seen: set[FunctionType] = set()
    members = (member for base in own for member in vars(base).items())
    return all(name in _OF_ANY_CLASS or _is_stateless(value, seen) for name, value in members)


def _is_stateless(value: Any, seen: set[FunctionType]) -> bool:
    kind = type(value)
    if kind in _SCALARS or id(value) in _HARMLESS:
        return True
    if kind in (tuple, frozenset):
        return all(_is_stateless(item, seen) for item in value)
    if kind is BuiltinFunctionType:
        module = value.__self__
        return isinstance(module, ModuleType) and module.__name__.lstrip("_") in ("bisect", "heapq", "math")
    if kind is property:
        return _is_stateless((value.fget, value.fset, value.fdel), seen)
    if kind in (staticmethod, cached_property):
        return _is_stateless(value.__func__ if kind is staticmethod else value.func, seen)
    return kind is FunctionType and (value in seen or _function_is_stateless(value, seen))


def _function_is_stateless(function: FunctionType, seen: set[FunctionType]) -> bool:
    seen.add(function)
    code = function.__code__
    # `super()` makes a closure of `__class__`.
    if vars(function) or set(code.co_freevars) - {"__class__"} or inspect.iscoroutinefunction(function):
        return False
    defaults = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
    names = {**vars(builtins), **function.__globals__}
    return _is_stateless(defaults, seen) and _code_is_stateless(code, names, seen)


def _code_is_stateless(code: CodeType, names: dict[str, Any], seen: set[FunctionType]) -> bool:
    if any(name.startswith("__") and name.endswith("__") and name != "__init__" for name in code.co_names):
        return False
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for before, step in itertools.pairwise(steps):
        if step.opname in _REACHES_OUT:
            return False
        if step.opname == "LOAD_GLOBAL" and not _is_stateless(names.get(step.argval, _UNKNOWN), seen):
            return False
        if step.opname == "STORE_ATTR" and before.opname == "LOAD_GLOBAL":  # As in `function.count = 1`.
            return False
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return all(_code_is_stateless(one, names, seen) for one in inner)
