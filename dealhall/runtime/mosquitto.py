"""A private Mosquitto, with a password and an access list that keep agents apart."""

import asyncio
import base64
import hashlib
import os
import pwd
import re
import secrets
import shutil
from collections.abc import Callable
from pathlib import Path

from dealhall.base import log
from dealhall.base.errors import UserError
from dealhall.broker.transports import BACKLOG_BYTES, CUT_OFF_BYTES
from dealhall.broker.transports.listener import Caller, bind_socket
from dealhall.broker.transports.relay import Relay
from dealhall.runtime.keys import Keys, write_private
from dealhall.runtime.processes import Processes

_ITERATIONS = 101  # Mosquitto's own number. These passwords are random, and need no stretching.
_QUICK_DEATHS = 3
_LOGGED_IN = rb"\x20[\x00-\x7f][\x00\x01]\x00"  # A CONNACK: its length, its flags, and the code for success.
MEMORY_BYTES = 2**30


def find_mosquitto() -> str:
    places = (os.environ.get("PATH", ""), "/usr/sbin", "/usr/local/sbin", "/opt/homebrew/sbin")
    if found := shutil.which(os.environ.get("DEALHALL_MOSQUITTO", "mosquitto"), path=os.pathsep.join(places)):
        return found
    raise UserError(
        "MQTT needs Mosquitto 2, which is not installed. Get it with `apt install mosquitto`, "
        "`brew install mosquitto` or from mosquitto.org, or name a running broker with --broker mqtt://HOST:PORT."
    )


def hub_user(name: str) -> str:
    return f"hub.{name}"  # An agent's name has exactly one dot.


def write_access(folder: Path, prefix: str, keys: Keys) -> None:
    """Write `acl` and `passwords` in Mosquitto's formats."""
    rules = [f"pattern write {prefix}/up/%u", f"pattern read {prefix}/down/%u"]
    for name in keys.tokens:
        rules += [
            f"user {hub_user(name)}",
            f"topic read {prefix}/up/{name}",
            f"topic write {prefix}/down/{name}",
        ]
    logins = keys.tokens | {hub_user(name): keys.mqtt_password for name in keys.tokens}
    write_private(folder / "acl", "\n".join(rules) + "\n")
    write_private(folder / "passwords", "".join(f"{user}:{_hashed(word)}\n" for user, word in logins.items()))


def _hashed(password: str) -> str:
    salt = secrets.token_bytes(12)
    digest = hashlib.pbkdf2_hmac("sha512", password.encode(), salt, _ITERATIONS)
    return f"$7${_ITERATIONS}${base64.b64encode(salt).decode()}${base64.b64encode(digest).decode()}"


def free_port(host: str, port: int = 0) -> int:
    """Raise OSError if the port is taken."""
    with bind_socket(host, port) as probe:
        return int(probe.getsockname()[1])


def configure(folder: Path, path: Path) -> None:
    """It listens only on the Unix socket at `path`. Others than the hub and built-in agents are relayed."""
    lines = [
        *([f"user {pwd.getpwuid(0).pw_name}"] if os.geteuid() == 0 else []),  # Or it cannot read these files.
        *("allow_anonymous false", "password_file passwords", "acl_file acl", "retain_available false"),
        *(f"max_packet_size {CUT_OFF_BYTES}", f"max_queued_bytes {BACKLOG_BYTES}"),
        *(f"memory_limit {MEMORY_BYTES}", "log_dest stderr", "log_type error"),
        *(f"listener 0 {path}", "use_username_as_clientid true"),
    ]
    write_private(folder / "mosquitto.conf", "\n".join(lines) + "\n")


class MosquittoRelay(Relay):
    """Mosquitto's own limit on connections turns newcomers away, so idle ones could keep every agent out."""

    def __init__(self, path: Path, caller: Caller) -> None:
        super().__init__(caller)
        self._path = path
        self._answer = b""  # The start of the CONNACK.

    def packet_size(self, start: bytearray) -> int | None:
        """After a byte for its type comes its length, seven bits to a byte, lowest first."""
        length = 0
        for place, byte in enumerate(start[1:5]):
            length |= (byte & 0x7F) << 7 * place
            if length > CUT_OFF_BYTES or (place == 3 and byte & 0x80):
                raise ValueError
            if not byte & 0x80:
                return 2 + place + length
        return None

    def passed(self, size: int) -> None:
        self.caller.release(size)

    async def connect(self, inner: Callable[[], asyncio.Protocol]) -> None:
        await asyncio.get_running_loop().create_unix_connection(inner, str(self._path))

    def answered(self, data: bytes) -> None:
        if len(self._answer) < 4:
            self._answer += data[:4]
            if re.match(_LOGGED_IN, self._answer):
                self.caller.admit(lambda: True)  # Mosquitto ends it when the same user logs in again.
        super().answered(data)


async def keep_running(processes: Processes, folder: Path, log_file: Path) -> None:
    """Start Mosquitto again whenever it dies, unless it cannot stay up."""
    deaths, clock = 0, asyncio.get_running_loop().time
    while True:
        child, began = (
            await processes.start([find_mosquitto(), "-c", "mosquitto.conf"], folder, {}, log_file),
            clock(),
        )
        ending = await child.ending()
        log.warning("Mosquitto ended", how=ending)
        deaths = deaths + 1 if clock() - began < 1 and child.exited.result() > 0 else 0
        if deaths == _QUICK_DEATHS:
            raise UserError(f"Mosquitto will not stay up. {ending}")
        await asyncio.sleep(0.1)
