"""Builds a sandbox's file system: nothing, and on that only what the layout shows."""

import os
from pathlib import Path

import linuxnamespaces as linux
from linuxnamespaces import MountFlags

from dealhall.runtime.confinement.layout import SCRATCH, Layout

_PLAIN = MountFlags.NOSUID | MountFlags.NODEV
_MOST_LINKS = 40


def enter_root(layout: Layout) -> None:
    """The caller is the first process of new mount and process namespaces."""
    linux.mount("none", "/", None, MountFlags.REC | MountFlags.PRIVATE)
    root = _Root(Path(layout.empty))
    root.cover(Path("/"))
    scratch = f"mode=1777,size={layout.memory // 4},nr_inodes=100000"
    linux.mount("tmpfs", root.place(Path(SCRATCH)), "tmpfs", _PLAIN, scratch)
    linux.populate_dev(root.place(Path("/dev")), fuse=False, pts="absent", tun=False)
    linux.bind_mount(root.at(Path(SCRATCH)), root.at(Path("/dev/shm")))
    root.covers.append(Path("/dev"))
    linux.mount("proc", root.place(Path("/proc")), "proc", _PLAIN | MountFlags.NOEXEC)

    # Outer paths go first, so that an environment inside a hidden folder is shown on top of its cover.
    wanted = [(path, True) for name in layout.shown if os.path.exists(path := root.follow(Path(name)))]
    wanted += [(Path(os.path.realpath(name)), False) for name in layout.hidden if os.path.exists(name)]
    visible: dict[Path, bool] = {}
    for path, show in sorted(dict(wanted).items(), key=lambda pair: len(pair[0].parts)):
        if show != next((visible[one] for one in (path, *path.parents) if one in visible), False):
            visible[path] = show
            root.show(path, path) if show else root.hide(path)
    root.make_links()
    root.place(Path(layout.folder))
    for name, copy in layout.copies.items():
        root.show(Path(copy), root.follow(Path(name).parent) / Path(name).name)
    root.make_links()

    for path in root.covers:
        linux.mount_setattr(root.at(path), False, linux.MountAttrFlags.RDONLY)
    os.chdir(layout.empty)
    linux.pivot_root(".", ".")
    linux.umount(".", linux.UmountFlags.DETACH)
    os.chdir(layout.folder)


class _Root:
    def __init__(self, top: Path) -> None:
        self.covers: list[Path] = []  # Empty file systems, which are made read-only once they are filled.
        self._top = top
        self._links: dict[Path, str] = {}

    def at(self, path: Path) -> Path:
        return self._top / path.relative_to("/")

    def cover(self, path: Path) -> None:
        linux.mount("tmpfs", self.at(path), "tmpfs", _PLAIN, "mode=755")
        self.covers.append(path)

    def place(self, path: Path, *, file: bool = False) -> Path:
        """Make a folder or a file to mount on."""
        # A study under /tmp must not pass for scratch space, where what is written would be lost unnoticed.
        outermost, at = Path(*path.parts[:3]), self.at(path)
        is_folder_in_scratch = outermost.parent == Path(SCRATCH) and (outermost != path or not file)
        if is_folder_in_scratch and not self.at(outermost).exists():
            self.at(outermost).mkdir()
            self.cover(outermost)
        (at.parent if file else at).mkdir(parents=True, exist_ok=True)
        if file and not os.path.lexists(at):
            at.touch()
        return at

    def show(self, source: Path, path: Path) -> None:
        linux.bind_mount(source, self.place(path, file=not source.is_dir()), recursive=True, readonly=True)

    def hide(self, path: Path) -> None:
        if path.is_dir():
            self.cover(path)
        else:
            self.show(Path(os.devnull), path)

    def follow(self, path: Path) -> Path:
        """Return where a path leads, and note the links on the way."""
        real, left, links = Path("/"), list(path.parts[1:]), 0
        while left and links < _MOST_LINKS:
            real = real.parent if (part := left.pop(0)) == ".." else real / part
            if os.path.islink(real):
                self._links[real], links = (target := os.readlink(real)), links + 1
                real, left = real.parent, [*Path(target).parts, *left]
        return real

    def make_links(self) -> None:
        for link, target in self._links.items():
            if not os.path.lexists(self.at(link)):
                (self.place(link.parent) / link.name).symlink_to(target)
