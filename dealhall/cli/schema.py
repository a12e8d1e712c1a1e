"""dealhall schema"""


def schema() -> None:
    """Print the protocol's JSON Schema."""
    from dealhall.protocol.schema import schema_text

    print(schema_text(), end="")
