"""A real nginx on loopback, with the server block that the manual shows."""

import re
import socket
import subprocess
from contextlib import ExitStack

from tests.support.commands import ROOT, program, until
from tests.support.hosting import certificate


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as bound:
        return bound.getsockname()[1]


class Nginx(ExitStack):
    """Takes HTTPS at `url`, with the certificate `trust`, and passes it on to the port `upstream`."""

    def __init__(self, folder, upstream=None, settings=""):
        super().__init__()
        command = [program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "nginx.log"]
        _, self.trust, _, key = certificate(folder)
        self.port, upstream = free_port(), upstream or free_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self.flags = "--port", upstream, "--public-url", self.url
        (block,) = re.findall(r"(?s)```nginx\n(.*?)```", (ROOT / "docs/guides/online.md").read_text())
        for shown, real in {
            "listen 443": f"listen 127.0.0.1:{self.port}",
            "127.0.0.1:8000": f"127.0.0.1:{upstream}",
            "/etc/ssl/event/fullchain.pem": self.trust,
            "/etc/ssl/event/privkey.pem": key,
        }.items():
            assert shown in block
            block = block.replace(shown, str(real))
        scratch = "".join(
            f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; events {}\n"
            f"http {{ access_log off; {scratch} {settings}\n{block}}}"
        )
        process = self.enter_context(subprocess.Popen(command))
        self.callback(process.kill)
        until(lambda: (folder / "nginx.pid").exists() or process.poll() is not None)
        assert process.poll() is None, (folder / "nginx.log").read_text()
