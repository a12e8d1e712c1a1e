"""A real `dealhall serve`, and real visitors to it."""

import os
import re
import subprocess
from contextlib import ExitStack

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from dealhall.base.errors import UserError
from dealhall.journal.entries import Kind
from dealhall.journal.store import Journal
from dealhall.protocol.address import Address
from tests.support.commands import program, start, until


def remote(name, role):
    return {"name": name, "remote": True, "roles": [role]}


def episodes_done(folder):
    try:
        with Journal(folder) as journal:
            return journal.count(Kind.OUTCOME)
    except UserError:
        return 0


def certificate(folder):
    """Flags for a certificate that is good for 127.0.0.1."""
    cert, key = folder / "cert.pem", folder / "key.pem"
    kind = [
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:prime256v1",
        "-nodes",
        "-days",
        "1",
        "-subj",
        "/CN=hub",
    ]
    files = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key]
    subprocess.run([program("openssl"), "req", "-x509", *kind, *files], check=True, capture_output=True)
    return ["--tls-cert", cert, "--tls-key", key]


class Served(ExitStack):
    def __init__(self, study, *flags, **options):
        super().__init__()
        self.folder, self.log = study.parent / "served", study.parent / "served.log"
        self._start = lambda file: start("serve", study, "--out", self.folder, *flags, stdout=file, **options)
        self.boot()

    def boot(self):
        with self.log.open("w") as file:
            self.process = self.own(self._start(file))
        until(lambda: "it joins with" in self.output or self.process.poll() is not None)
        assert self.process.poll() is None, self.output

    def own(self, process):
        self.enter_context(process)
        self.callback(process.kill)
        return process

    @property
    def output(self):
        return self.log.read_text()

    def _invitation(self, slug):
        return (self.folder / f"private/{slug}.env").read_text()

    def token(self, slug):
        return re.search(r"TOKEN=(\S+)", self._invitation(slug))[1]

    def url(self, slug, scheme):
        return re.search(rf"{scheme}s?://[^\s']+", self._invitation(slug))[0]

    def send_agent(self, use, slug, scheme, **variables):
        environment = os.environ | {"DEALHALL_TOKEN": self.token(slug)} | variables
        return self.own(start("agent", use, "--connect", self.url(slug, scheme), env=environment))

    def finish(self):
        assert self.process.wait(120) == 0, self.output
        assert "Traceback" not in self.output


class Visitor:
    """A bare MQTT client that remembers all that it hears."""

    def __init__(self, url, password, client_id=""):
        self.address, self.heard, self.verdicts, self.drops = Address.parse(url), [], [], []
        self.client = client = Client(CallbackAPIVersion.VERSION2, client_id, reconnect_on_failure=False)
        client.username_pw_set(self.address.user, password)
        client.on_connect = lambda *details: self.verdicts.append(not details[3].is_failure)
        client.on_disconnect = lambda *details: self.drops.append(details[3])
        client.on_message = lambda *details: self.heard.append((details[2].topic, details[2].payload))
        client.connect(self.address.host, self.address.port)
        client.loop_start()
        until(lambda: self.verdicts)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.disconnect()
        self.client.loop_stop()
