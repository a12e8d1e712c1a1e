"""Says what a journal would have a fork run or call. A run's folder may be a stranger's."""

import os
import shlex
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlsplit

from dealhall.agents.loading import split_file
from dealhall.journal.study import Entrant, Grants
from dealhall.protocol.address import is_loopback

_FOR_A_MODEL = ("endpoint", "key_variable")


def needs_consent(entrant: Entrant, options: Mapping[str, Any], typed: Mapping[str, Any]) -> Iterator[str]:
    """`typed` are those of its options that the user gave."""
    if entrant.use == "llm":
        yield from _calls({key: options[key] for key in _FOR_A_MODEL if key in options}, typed)
    if not entrant.confined:
        return
    if entrant.command:
        yield f"runs the command: {shlex.join(entrant.command)}"
    elif split_file(entrant.use or ""):
        yield f"runs the code in: {entrant.use}"
    elif entrant.grants != Grants():
        yield f"runs the installed agent: {entrant.use}"
    if files := dict.fromkeys([*entrant.grants.files, *entrant.sources]):
        yield f"may read: {shlex.join(files)}"
    if entrant.grants.env:
        yield f"is given your variables: {shlex.join(entrant.grants.env)}"
    if entrant.grants.network:
        yield "may use the network"


def _calls(options: dict[str, Any], typed: Mapping[str, Any]) -> Iterator[str]:
    """A key goes only where the user would have sent it."""
    from dealhall.agents.llm.settings import ENDPOINT_VARIABLE, ModelSettings

    usual_key, own = (
        ModelSettings.model_fields["key_variable"].default,
        os.environ.get(ENDPOINT_VARIABLE, "").strip(),
    )
    endpoint, key = str(options.get("endpoint", own)), options.get("key_variable", usual_key)
    try:
        near = is_loopback(urlsplit(endpoint).hostname or "")
    except ValueError:
        near = False
    if not (near or endpoint == own or "endpoint" in typed) or not (
        key == usual_key or "key_variable" in typed
    ):
        yield f"calls {endpoint} with the key in your {key}"
