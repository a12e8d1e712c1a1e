"""The hub and a live event stay separable: each object keeps its own state, and imports are in the open."""

import ast
from pathlib import Path

import pytest

import dealhall

PACKAGE = Path(dealhall.__file__).parent


def nodes(*patterns):
    for path in (path for pattern in patterns for path in PACKAGE.glob(pattern)):
        for node in ast.walk(ast.parse(path.read_text())):
            yield f"{path.relative_to(PACKAGE)}:{getattr(node, 'lineno', 0)}", node


@pytest.mark.parametrize(
    "files", ["broker/**/*.py", "hosted/live_event.py", "hosted/seating.py", "runtime/supervisor.py"]
)
def test_an_object_assigns_only_its_own_attributes(files):
    assigned = [
        (at, n) for at, n in nodes(files) if isinstance(n, ast.Attribute) and type(n.ctx) is ast.Store
    ]
    # A ZeroMQ socket's options are set as its attributes, and so are an MQTT packet's properties.
    assert [
        at for at, node in assigned if ast.unparse(node.value) not in ("self", "router", "properties")
    ] == []


def test_no_import_is_hidden_from_the_interpreter():
    names = [
        (at, node.id) for at, node in nodes("broker/**/*.py", "hosted/**/*.py") if type(node) is ast.Name
    ]
    assert names and [at for at, name in names if name == "TYPE_CHECKING"] == []
