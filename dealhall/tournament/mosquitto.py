"""A private Mosquitto, with a password and an access list that keep agents apart."""

import asyncio
import base64
import hashlib
import os
import pwd
import secrets
import shutil
import socket
from collections.abc import Mapping
from pathlib import Path

from dealhall import log
from dealhall.broker.transports import BACKLOG_BYTES, CUT_OFF_BYTES
from dealhall.mistake import Mistake
from dealhall.tournament.keys import Keys, write_private
from dealhall.tournament.processes import Processes
from dealhall.tournament.venue import LOOPBACK, Venue

_ITERATIONS = 101  # Mosquitto's own number. These passwords are random, and need no stretching.
_QUICK_DEATHS = 3


def find_mosquitto() -> str:
    places = (os.environ.get("PATH", ""), "/usr/sbin", "/usr/local/sbin", "/opt/homebrew/sbin")
    if found := shutil.which(os.environ.get("DEALHALL_MOSQUITTO", "mosquitto"), path=os.pathsep.join(places)):
        return found
    raise Mistake(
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
    with socket.create_server(
        (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
    ) as probe:
        return int(probe.getsockname()[1])


def configure(folder: Path, venue: Venue, ports: Mapping[str, int]) -> None:
    """Agents use `ports["agents"]`. The hub has a plain listener of its own, on loopback."""
    tls = []
    for option, source in (("certfile", venue.certificate), ("keyfile", venue.key)):
        if source:
            write_private(folder / option, source.read_text())
            tls.append(f"{option} {option}")
    no_takeover = "use_username_as_clientid true"
    lines = [
        *([f"user {pwd.getpwuid(0).pw_name}"] if os.geteuid() == 0 else []),  # Or it cannot read these files.
        *("allow_anonymous false", "password_file passwords", "acl_file acl", "retain_available false"),
        *("set_tcp_nodelay true", f"max_packet_size {CUT_OFF_BYTES}", f"max_queued_bytes {BACKLOG_BYTES}"),
        *("log_dest stderr", "log_type error"),
        *(f"listener {ports['hub']} {LOOPBACK}", no_takeover),
        *(f"listener {ports['agents']} {venue.host}", no_takeover, *tls),
    ]
    write_private(folder / "mosquitto.conf", "\n".join(lines) + "\n")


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
            raise Mistake(f"Mosquitto will not stay up. {ending}")
        await asyncio.sleep(0.1)
