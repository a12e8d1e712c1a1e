"""The launcher's own process. It imports an agent's modules, and then forks a process to play it.

Its input is a socket. Each request there is [arguments, variables], with a pipe for the agent's output.
It answers [pid, null] at once, and [pid, status] when that agent has ended.
"""

import gc
import json
import os
import select
import signal
import socket
import sys
import traceback
from contextlib import suppress
from typing import NoReturn

from dealhall.agents.__main__ import main
from dealhall.agents.links import link_class
from dealhall.agents.loading import load_agent
from dealhall.protocol import URL_VARIABLE
from dealhall.protocol.address import Address

_LARGEST_READ = 2**16


def serve(hub: socket.socket) -> None:
    woken, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    imported: set[tuple[str, str]] = set()
    while True:
        if woken in select.select([hub.fileno(), woken], [], [])[0]:
            os.read(woken, _LARGEST_READ)
            with suppress(ChildProcessError):
                while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                    hub.send(json.dumps([ended[0], os.waitstatus_to_exitcode(ended[1])]).encode())
            continue
        request, pipes, *_ = socket.recv_fds(hub, _LARGEST_READ, 1)
        if not request:
            return
        arguments, variables = json.loads(request)
        # After a fork, each page that this process touches is copied. So it does nothing twice.
        if (needs := (arguments[0], variables[URL_VARIABLE].partition(":")[0])) not in imported:
            imported.add(needs)
            with suppress(Exception):  # The agent will meet it again, and tell its own log.
                load_agent(arguments[0])
                link_class(Address.parse(variables[URL_VARIABLE]))
            gc.freeze()  # A search for cycles would copy the pages that the processes share.
        if not (pid := os.fork()):
            _be_agent(arguments, variables, pipes[0], unwanted=[woken, wake])
        os.setpgid(pid, pid)
        os.close(pipes[0])
        hub.send(json.dumps([pid, None]).encode())


def _be_agent(arguments: list[str], variables: dict[str, str], output: int, unwanted: list[int]) -> NoReturn:
    status = 1
    try:
        os.setpgid(0, 0)  # Both processes do this, so that the group exists whichever runs first.
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.set_wakeup_fd(-1)
        os.dup2(nothing := os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(output, 1)
        os.dup2(output, 2)
        for descriptor in (nothing, output, *unwanted):
            os.close(descriptor)
        os.environ.update(variables)
        gc.enable()
        main(*arguments)
        status = 0
    except SystemExit as exit:
        status = exit.code if isinstance(exit.code, int) else 1
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)  # Its output is unbuffered, and taking every module apart would be wasted work.


if __name__ == "__main__":
    gc.disable()  # It only imports.
    with suppress(ConnectionError):
        serve(socket.socket(fileno=sys.stdin.fileno()))
