"""Reads an XML file into elements that know their lines. It expands no entities of the file's own."""

from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

from dealhall.base.documents import as_number
from dealhall.base.errors import UserError
from dealhall.base.files import read_text

MOST_BYTES = 8 * 2**20
_DEEPEST = 64


@dataclass(slots=True, eq=False)
class Element:
    path: Path
    line: int
    tag: str
    attributes: dict[str, str]
    children: list["Element"] = field(default_factory=list)

    def error(self, message: str) -> UserError:
        return UserError(f"{self.path}, line {self.line}: {message}")

    def all(self, *tags: str) -> list["Element"]:
        return [child for child in self.children if child.tag in tags]

    def text(self, name: str) -> str:
        if not (value := self.attributes.get(name, "").strip()):
            raise self.error(f"<{self.tag}> has no {name}.")
        return value

    def number(self, name: str, default: float | None = None) -> float:
        if default is not None and name not in self.attributes:
            return default
        if (number := as_number(value := self.text(name))) is None:
            raise self.error(f"{name} must be a number, with a point for decimals, not {value!r:.80}.")
        return number


def read_xml(path: Path) -> Element:
    """Its root. Text between tags is dropped."""
    text = read_text(path, MOST_BYTES)
    skipped = text.count("\n", 0, len(text) - len(text.lstrip()))
    parser, stack = expat.ParserCreate(), [Element(path, 0, "", {})]

    def refuse(message: str) -> None:
        raise UserError(f"{path}, line {parser.CurrentLineNumber + skipped}: {message}")

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(stack) > _DEEPEST:
            refuse(f"Elements may be nested {_DEEPEST} deep at most.")
        stack[-1].children.append(
            element := Element(path, parser.CurrentLineNumber + skipped, tag, attributes)
        )
        stack.append(element)

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: stack.pop()
    parser.StartDoctypeDeclHandler = lambda _name, _system, _public, has_declarations: (
        refuse("A DOCTYPE with declarations is not read. Remove it.") if has_declarations else None
    )
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        raise UserError(
            f"{path}, line {error.lineno + skipped}: This is not valid XML: {expat.ErrorString(error.code)}."
        ) from None
    return stack[0].children[0]
