"""File permissions that make an output no more readable than the notes it was made from."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from termino.files import STDIN

PRIVATE_FILE_MODE = 0o600
PRIVATE_DIRECTORY_MODE = 0o700

_READ_BITS = 0o444
_SEARCH_BITS = 0o111


@dataclass(frozen=True)
class Readers:
    """The users, besides the owner, who may read a file: everyone, one group, or (by default) nobody."""

    is_everyone: bool = False
    group_id: int | None = None

    def intersect(self, other: Readers) -> Readers:
        if self.is_everyone or other.is_everyone:
            return other if self.is_everyone else self
        return self if self == other else OWNER_ONLY


EVERYONE = Readers(is_everyone=True)
OWNER_ONLY = Readers()


def find_common_readers(input_paths: Iterable[Path], output_path: Path) -> Readers:
    """Return the users who can read every input. The readers of a pipe are unknown, so it counts as private.

    A directory above an input restricts its readers too, unless it is also above the resolved `output_path`.
    """
    readers = EVERYONE
    for restriction in _iter_restrictions(input_paths, output_path):
        if (readers := readers.intersect(restriction)) == OWNER_ONLY:
            break
    return readers


def _iter_restrictions(input_paths: Iterable[Path], output_path: Path) -> Iterator[Readers]:
    visited_directories = set(output_path.parents)
    for path in input_paths:
        if path == STDIN:
            yield OWNER_ONLY
            continue
        with suppress(OSError):  # an unreadable input is reported when it is read, and adds no text to the output
            yield _get_readers(path)
            directory = path.resolve().parent if path.is_symlink() else path.parent
            if directory not in visited_directories:
                real_directory = directory.resolve()
                ancestors = {real_directory, *real_directory.parents} - visited_directories
                yield from map(_get_readers, ancestors)
                visited_directories |= {directory, *ancestors}


def _get_readers(path: Path) -> Readers:
    status = path.stat()
    if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
        return OWNER_ONLY
    granted_bits = status.st_mode & (_SEARCH_BITS if stat.S_ISDIR(status.st_mode) else _READ_BITS)
    if not granted_bits & stat.S_IRWXG:
        return OWNER_ONLY
    if granted_bits & stat.S_IRWXO:
        return EVERYONE
    # With an access control list, the group bits are its mask and say nothing about the file's group.
    return OWNER_ONLY if _has_access_control_list(path) else Readers(group_id=status.st_gid)


def _has_access_control_list(path: Path) -> bool:
    with suppress(AttributeError, OSError):  # the platform or the file system has no extended attributes
        return "system.posix_acl_access" in os.listxattr(path)
    return False


def set_permissions(path: Path, mode: int, readers: Readers) -> None:
    """Give `path` the permission bits of `mode`, without those that would admit users other than `readers`."""
    if not readers.is_everyone:
        mode &= ~stat.S_IRWXO
        if readers.group_id is None or not _try_change_group(path, readers.group_id):
            mode &= ~stat.S_IRWXG
    with suppress(PermissionError):  # FAT and some network shares have fixed permissions
        path.chmod(mode)


def _try_change_group(path: Path, group_id: int) -> bool:
    try:
        os.chown(path, -1, group_id)
    except OSError:
        return False
    return True


def open_private(path: str, flags: int) -> int:
    """An `opener` for `open` that creates a file which only its owner can read."""
    return os.open(path, flags, PRIVATE_FILE_MODE)
