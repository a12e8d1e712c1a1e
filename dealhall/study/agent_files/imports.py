"""Reads from a file of code, without running it, which other code it uses."""

import ast
import os
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from dealhall.base.errors import UserError

NODE_SUFFIXES = (".js", ".mjs", ".cjs", ".ts")
CODE_SUFFIXES = {
    ".py",
    *NODE_SUFFIXES,
    ".sh",
    ".rb",
    ".r",
    ".jl",
    ".lua",
    ".pl",
    ".pm",
    ".php",
    ".jar",
    ".class",
}
_MOST_BYTES = 2**22  # A larger file is a bundle or data, and is not searched.
_WORD = re.compile(r"[\w.@+/-]+")
_VARIABLE = re.compile(r"(?:(?i:\b(?:environ|getenv|env))\W{1,4}(?:get\W{1,3})?|\$\{?)([A-Za-z_]\w*)")
_QUOTED = re.compile(r"""["'`]([^"'`\n\0]{1,200})["'`]""")


class Uses(NamedTuple):
    modules: list[str]  # Python's, by their dotted names, with leading dots where they are relative.
    words: list[str]  # Any of them may name a file, or be a pattern for some.
    variables: Sequence[str] = ()  # Of the environment.


def read_uses(file: Path) -> Uses:
    try:
        if file.stat().st_size > _MOST_BYTES or b"\0" in (source := file.read_bytes()):
            return Uses([], [])
    except OSError as error:
        raise UserError(f"Cannot read {file}: {error.strerror}.") from None
    variables = _VARIABLE.findall(text := source.decode(errors="replace"))
    if file.suffix.casefold() == ".py" or re.match(rb"#!.*python", source):
        return python_uses(source)._replace(variables=variables)
    return Uses(
        [], [*_QUOTED.findall(text), *(word for word in _WORD.findall(text) if "." in word)], variables
    )


def python_uses(source: bytes | str) -> Uses:
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # Python will say so when it is run.
        return Uses([], [])
    uses = Uses([], [])
    for node in nodes:
        if isinstance(node, ast.Import):
            uses.modules.extend(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = "." * node.level + (f"{node.module}." if node.module else "")
            uses.modules.extend(package + alias.name for alias in node.names)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("import_module", "__import__")):
            names = (one.value for one in node.args[:1] if isinstance(one, ast.Constant))
            uses.modules.extend(name for name in names if isinstance(name, str))
        elif isinstance(node, ast.JoinedStr):
            pattern = "".join(str(p.value) if isinstance(p, ast.Constant) else "*" for p in node.values)
            uses.words.extend([pattern] * _is_pathlike(pattern))
        elif isinstance(node, ast.Constant) and isinstance(word := node.value, str) and _is_pathlike(word):
            uses.words.append(word)
    return uses


def _is_pathlike(word: str) -> bool:
    return 0 < len(word) <= 200 and word.isprintable()


def is_standard(module: str) -> bool:
    return module.partition(".")[0] in (*sys.stdlib_module_names, "dealhall")


def module_files(folder: Path, module: str) -> Iterator[Path]:
    """What importing it from this folder would read. A package comes whole, as its folder."""
    name = module.lstrip(".")
    for _ in range(len(module) - len(name) - 1):
        folder = folder.parent
    for part in name.split("."):
        if not part.isidentifier():
            return
        yield from (file for file in (folder / f"{part}.py", folder / f"{part}.so") if os.path.isfile(file))
        yield from folder.glob(f"{part}.*.so")
        if os.path.isfile((folder := folder / part) / "__init__.py"):
            yield folder
            return
        if not os.path.isdir(folder):
            return


def code_named(word: str, by: Path, folders: list[Path]) -> Iterator[Path]:
    """Files of code that a word in a file may name. Outside Python, their suffix is often left off."""
    word = re.sub(r"(?i)(\.py):\w+$", r"\1", word)
    endings = [""]
    if by.suffix in NODE_SUFFIXES:
        endings += (
            [*NODE_SUFFIXES, *(f"/index{suffix}" for suffix in NODE_SUFFIXES)] if word.startswith(".") else []
        )
    elif by.suffix in (".rb", ".lua"):
        endings.append(by.suffix)
    for path in (Path(os.path.normpath(f"{folder / word}{end}")) for folder in folders for end in endings):
        if path.suffix.casefold() in CODE_SUFFIXES and os.path.isfile(path):
            yield path
