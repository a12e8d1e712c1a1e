"""The JSON Schema of the wire, generated from the types."""

import json
from typing import Any

from pydantic import TypeAdapter

from dealhall.protocol import PROTOCOL
from dealhall.protocol.from_agent import AgentFrame
from dealhall.protocol.from_hub import HubFrame
from dealhall.protocol.games import public_half
from dealhall.protocol.registry import own_games


def schema_text() -> str:
    types: dict[str, Any] = {"AgentFrame": AgentFrame, "HubFrame": HubFrame}
    types |= {f"{name}.terms": public_half(name).terms for name in own_games()}
    roots, shared = TypeAdapter.json_schemas(
        [(name, "validation", TypeAdapter(t)) for name, t in types.items()]
    )
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"dealhall protocol {PROTOCOL}",
        "anyOf": [{"$ref": "#/$defs/AgentFrame"}, {"$ref": "#/$defs/HubFrame"}],
        "$defs": {name: root for (name, _), root in roots.items()} | shared["$defs"],
    }
    return json.dumps(schema, indent=1) + "\n"
