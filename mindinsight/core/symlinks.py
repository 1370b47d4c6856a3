"""The link policy: no symbolic link that another user made leads out of a base folder.

Whoever may write below a base folder could otherwise link to a private file, and have us read it
with our own rights. Links of the owner and of root are followed, and the folder that such a link
leads to counts as part of the base.

The policy is enforced when a file is opened, since a link may appear at any time after a search.
Readers pass plain paths around, so the process keeps a list of its base folders. A path below none
of them was named by the user, and is opened as any program would open it.
"""

from __future__ import annotations

import errno
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from stat import S_ISLNK
from typing import Any, NamedTuple, TypeVar

from mindinsight.core.text import path_text

T = TypeVar("T")

_ROOT_USER = 0
_MAX_LINKS = 40  # As on Linux.


class ForeignLinkError(PermissionError):
    """Another user's link leads out of the base folder."""


class _Base(NamedTuple):
    path: str
    owner: int


_bases: dict[str, _Base] = {}


def confine(base: str | os.PathLike[str]) -> None:
    """Apply the policy to all paths below a folder, which is given by its real path."""
    if hasattr(os, "geteuid"):  # Windows has no user ids.
        _bases[os.fspath(base)] = _Base(os.fspath(base), os.geteuid())


def confined(folder: str | os.PathLike[str]) -> Path:
    """A path to the folder under which the policy applies. If need be, it becomes a base."""
    if _base_of(folder) is None:
        confine(folder := os.path.realpath(folder))
    return Path(folder)


def with_policy(function: Callable[..., T]) -> Callable[..., T]:
    """Wrap a function that is sent to another process, so that it has our base folders there."""
    return partial(_call_confined, dict(_bases), function)


def _call_confined(bases: Mapping[str, _Base], function: Callable[..., T], *arguments: Any) -> T:
    _bases.update(bases)
    return function(*arguments)


def open_descriptor(path: str | os.PathLike[str], flags: int) -> int:
    """`os.open` for reading. Raises ForeignLinkError if the policy refuses a link in the path."""
    descriptor = os.open(path, flags)
    if (base := _base_of(path)) is None or _opened_path(descriptor) == os.fspath(path):
        return descriptor
    os.close(descriptor)
    with _resolved(path, base) as resolver:
        return os.open(resolver.name, flags | os.O_NOFOLLOW, dir_fd=resolver.folder)


def stat(path: str | os.PathLike[str]) -> os.stat_result:
    """`os.stat`. To stay as cheap, it applies the policy only to a path that ends in a link."""
    status = os.lstat(path)
    if not S_ISLNK(status.st_mode):
        return status
    if (base := _base_of(path)) is None:
        return os.stat(path)
    with _resolved(path, base) as resolver:
        return os.lstat(resolver.name, dir_fd=resolver.folder)


def check(path: Path, base: Path) -> None:
    """Raise ForeignLinkError if the policy for this base refuses the path. No base is added."""
    if hasattr(os, "geteuid"):
        with _resolved(path, _Base(str(base), os.geteuid())):
            pass


def listdir(folder: str | os.PathLike[str]) -> list[str]:
    """`os.listdir` under the policy."""
    if _base_of(folder) is None:
        return os.listdir(folder)
    descriptor = open_descriptor(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        return os.listdir(descriptor)
    finally:
        os.close(descriptor)


def _base_of(path: str | os.PathLike[str]) -> _Base | None:
    """The innermost base that the path begins with."""
    folder = os.fspath(path)
    while folder not in _bases:
        if (parent := os.path.dirname(folder)) == folder:
            return None
        folder = parent
    return _bases[folder]


def _opened_path(descriptor: int) -> str | None:
    """The real path of an open file, on Linux. If we asked for just that, it held no link."""
    with suppress(OSError):
        return os.readlink(f"/proc/self/fd/{descriptor}")
    return None


@contextmanager
def _resolved(path: str | os.PathLike[str], base: _Base) -> Iterator[_Resolver]:
    with closing(_Resolver(base)) as resolver:
        resolver.follow(os.fspath(path))
        resolver.check_inside()
        yield resolver


class _Resolver:
    """Follows a path one component at a time, and judges each link on the way.

    Its position is the entry `name` of the open `folder`. The kernel follows no link for it, so
    a link that is swapped in meanwhile causes an error.
    """

    def __init__(self, base: _Base) -> None:
        self._trusted_users = (base.owner, _ROOT_USER)
        self._allowed_folders = [Path(base.path)]
        self._foreign_links: list[Path] = []
        self._link_count = 0
        self._real_path = Path(os.sep)
        self.folder, self.name = _open_folder(os.sep), os.curdir

    def close(self) -> None:
        os.close(self.folder)

    def follow(self, path: str, is_link_target: bool = False) -> None:
        for name in Path(path).parts:
            if name.startswith(os.sep):
                self._jump_to(Path(os.sep))
            elif name == os.pardir:
                self._jump_to(self._real_path.parent)
            else:
                self._step_to(name)
                status = os.lstat(name, dir_fd=self.folder)
                if S_ISLNK(status.st_mode):
                    self._follow_link(status, extends_base=not is_link_target)

    def check_inside(self) -> None:
        """Once another user's link was followed, the position must be within the base."""
        is_inside = any(map(self._real_path.is_relative_to, self._allowed_folders))
        if self._foreign_links and not is_inside:
            link = path_text(self._foreign_links[-1])
            cause = f"another user's link leads out of the base folder ({link})"
            raise ForeignLinkError(errno.EACCES, cause)

    def _follow_link(self, status: os.stat_result, extends_base: bool) -> None:
        target = self._read_link(status)
        earlier_foreign_links = len(self._foreign_links)
        if status.st_uid not in self._trusted_users:
            self._foreign_links.append(self._real_path)
        self._real_path, self.name = self._real_path.parent, os.curdir
        self.follow(target, is_link_target=True)
        if len(self._foreign_links) > earlier_foreign_links:
            self.check_inside()
        elif extends_base:
            self._allowed_folders.append(self._real_path)

    def _read_link(self, status: os.stat_result) -> str:
        """The target of the very link whose owner `status` names."""
        self._link_count += 1
        if self._link_count > _MAX_LINKS:
            raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))
        target = os.readlink(self.name, dir_fd=self.folder)
        afterwards = os.lstat(self.name, dir_fd=self.folder)
        if (afterwards.st_ino, afterwards.st_ctime_ns) != (status.st_ino, status.st_ctime_ns):
            raise OSError(errno.EAGAIN, "a link was replaced while it was read")
        return target

    def _jump_to(self, real_path: Path) -> None:
        """Start again at the top, since `..` of a folder that was moved meanwhile is elsewhere."""
        self._real_path, self.name = Path(os.sep), os.sep
        for name in real_path.parts[1:]:
            self._step_to(name)

    def _step_to(self, name: str) -> None:
        outer_folder, self.folder = self.folder, _open_folder(self.name, self.folder)
        os.close(outer_folder)
        self._real_path, self.name = self._real_path / name, name


def _open_folder(name: str, parent: int | None = None) -> int:
    # With O_PATH it is enough that we may pass through the folder.
    flags = getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW
    return os.open(name, flags, dir_fd=parent)
