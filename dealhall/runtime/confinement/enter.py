"""`python -m dealhall.runtime.confinement.enter LAYOUT`: runs a command in a sandbox, and ends as it does.

    this process     stays outside, and relays the agent's connections to the hub
      a child        makes the namespaces, and waits
        process 1    builds the file system, and watches the memory and the processors in use
          the agent  has no privileges, and a session of its own

All but the agent are in the process group that the hub kills, and the end of process 1 ends all within.
"""

import ctypes
import json
import os
import platform
import resource
import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import linuxnamespaces as linux
from linuxnamespaces import CloneFlags

from dealhall.runtime.confinement.cpu_share import share_fairly
from dealhall.runtime.confinement.layout import CANNOT_CONFINE, SCRATCH, Layout
from dealhall.runtime.confinement.memory_use import counted_twice, memory_in_use
from dealhall.runtime.confinement.mounts import enter_root
from dealhall.runtime.confinement.relay import LOOPBACK, relay

_NAMESPACES = (
    CloneFlags.NEWUSER | CloneFlags.NEWNS | CloneFlags.NEWPID | CloneFlags.NEWIPC | CloneFlags.NEWUTS
)
_NOBODY = 65534
_CAP_DAC_READ_SEARCH = 1 << 2
_PR_SET_KEEPCAPS, _PR_SET_NO_NEW_PRIVS = 8, 38
_KEYCTL = {"x86_64": 250, "aarch64": 219, "riscv64": 219, "ppc64le": 271, "s390x": 280}
_KEYCTL_JOIN_SESSION_KEYRING = 1
_OPEN_FILES = 1024
_LOOK_SECONDS = 0.2


def main(layout: Layout) -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Process 1 is deaf to signals that it does not handle.
    ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    child = _fork(lambda: _make_namespaces(layout, theirs))
    theirs.close()
    ready, listeners, *_ = socket.recv_fds(ours, 16, len(layout.ports or ()) + 1)
    if not ready:
        os.waitpid(child, 0)
        sys.exit(CANNOT_CONFINE)
    for descriptor in listeners:
        threading.Thread(target=relay, args=(socket.socket(fileno=descriptor),), daemon=True).start()
    status = int(ours.recv(16) or -signal.SIGKILL)
    os.waitpid(child, 0)
    if status < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(OSError, ValueError):
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status if 0 <= status != CANNOT_CONFINE else 1)


def _fork(work: Callable[[], object]) -> int:
    if pid := os.fork():
        return pid
    try:
        work()
        os._exit(0)
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
    finally:
        os._exit(127)


def _make_namespaces(layout: Layout, channel: socket.socket) -> None:
    flags = _NAMESPACES | (CloneFlags.NONE if layout.ports is None else CloneFlags.NEWNET)
    ranges = {kind: Path(f"/proc/self/{kind}_map").read_text().splitlines() for kind in ("uid", "gid")}
    known = {
        kind: [linux.IDMapping(int(first), int(first), int(size)) for first, _, size in map(str.split, rows)]
        for kind, rows in ranges.items()
    }
    # The kernel does not limit root's processes, so root's agents run as nobody.
    if as_root := os.geteuid() == 0 and sum(one.count for one in known["uid"]) > _NOBODY:
        pid = os.getpid()
        map_users = linux.run_in_fork(lambda: linux.newidmaps(pid, known["uid"], known["gid"], helper=False))
        try:
            linux.unshare(flags)
        except OSError:
            os.kill(map_users.pid, signal.SIGKILL)
            raise
        map_users()
    else:
        linux.unshare_user_idmap_nohelper(os.getuid() or _NOBODY, os.getgid() or _NOBODY, flags)
    first = _fork(lambda: _be_first(layout, channel, as_root))
    channel.close()
    os.waitpid(first, 0)


def _be_first(layout: Layout, channel: socket.socket, as_root: bool) -> None:
    os.umask(0o022)
    # In a namespace of its own making, an agent could mount file systems of any size.
    Path("/proc/sys/user/max_user_namespaces").write_text("0")
    enter_root(layout)
    listeners = []
    if layout.ports is not None:
        linux.enable_loopback_if()
        listeners = [socket.create_server((LOOPBACK, port)) for port in layout.ports]
    socket.send_fds(channel, [b"ready"], [listener.fileno() for listener in listeners])
    for listener in listeners:
        listener.close()
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
    agent = _fork(lambda: _be_agent(layout, as_root))
    linux.prctl_set_dumpable(False)
    channel.send(b"%d" % _watch(agent, layout.memory))


def _watch(agent: int, memory: int) -> int:
    while True:
        signal.sigtimedwait([signal.SIGCHLD], _LOOK_SECONDS)
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == agent:
                return os.waitstatus_to_exitcode(ended[1])
        share_fairly()
        if (used := memory_in_use()) > memory and used - counted_twice() > memory:
            print(f"MemoryError: its processes together used over {memory / 2**30:g} GiB.", flush=True)
            return -signal.SIGKILL


def _be_agent(layout: Layout, as_root: bool) -> None:
    os.setsid()  # Or a signal to its process group would reach those outside.
    Path("/proc/self/oom_score_adj").write_text("1000")
    if number := _KEYCTL.get(platform.machine()):  # The session's keys are the host's, and outlive a process.
        ctypes.CDLL(None).syscall(number, _KEYCTL_JOIN_SESSION_KEYRING, None)
    if as_root:  # It may still read whatever it is shown, as root could.
        linux.prctl(_PR_SET_KEEPCAPS, 1)
        os.setgroups([])
        os.setresgid(_NOBODY, _NOBODY, _NOBODY)
        os.setresuid(_NOBODY, _NOBODY, _NOBODY)
        linux.CapabilitySets(*[_CAP_DAC_READ_SEARCH] * 3).set()
        linux.prctl_raise_ambient_capabilities(_CAP_DAC_READ_SEARCH)
    linux.prctl(_PR_SET_NO_NEW_PRIVS, 1)
    for kind, most in (
        (resource.RLIMIT_DATA, layout.memory),
        (resource.RLIMIT_NPROC, layout.processes + 2 * (not as_root)),  # Ours count, if they are its user's.
        (resource.RLIMIT_NOFILE, _OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        ceiling = resource.getrlimit(kind)[1]
        limit = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
        resource.setrlimit(kind, (limit, limit))
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):  # By Python.
        signal.signal(ignored, signal.SIG_DFL)
    try:
        os.execvpe(layout.command[0], layout.command, os.environ | {"HOME": SCRATCH, "TMPDIR": SCRATCH})
    except OSError as error:
        raise OSError(f"{layout.command[0]} could not be started: {error.strerror}.") from None


if __name__ == "__main__":
    main(Layout(*json.loads(Path(sys.argv[1]).read_bytes())))
