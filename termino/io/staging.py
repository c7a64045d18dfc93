"""OUT.partial: the private directory in which an output is written until it is complete."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import orjson

from termino.errors import InputError
from termino.files import replacing
from termino.io.permissions import PRIVATE_DIRECTORY_MODE, PRIVATE_FILE_MODE

STAGING_SUFFIX = ".partial"

_ENTRY_NAME = re.compile(r"lock|checkpoint|part-\d+\..+|\..+\.partial")


def is_staging_directory(path: Path) -> bool:
    """Return whether `path` is named like a staging directory and holds nothing but the files of one."""
    if not (path.name.endswith(STAGING_SUFFIX) and path.is_dir()):
        return False
    with suppress(OSError):  # another user's, or removed meanwhile
        return all(_ENTRY_NAME.fullmatch(entry.name) for entry in path.iterdir())
    return True


def check_not_staged(path: Path) -> None:
    """Raise `InputError` if an input path is, or is inside, a staging directory."""
    if any(map(is_staging_directory, (path, *path.parents))):
        raise InputError(path, "this is an incomplete output; run the command that was writing it again")


class StagingDirectory:
    """It outlives its run only if it has a checkpoint, or if the process is killed; the next run then removes it."""

    def __init__(self, output_path: Path) -> None:
        self.path = output_path.with_name(output_path.name + STAGING_SUFFIX)
        self._output_path = output_path
        self._checkpoint_path, self._lock_path = self.path / "checkpoint", self.path / "lock"

    @contextmanager
    def acquire(self) -> Iterator[None]:
        """Create and lock the directory. The operating system releases the lock of a killed process."""
        from filelock import FileLock, Timeout

        if self.path.exists() and not is_staging_directory(self.path):
            raise InputError(self.path, "termino needs this name for its temporary files; rename or move it")
        self.path.mkdir(mode=PRIVATE_DIRECTORY_MODE, exist_ok=True)
        try:
            lock = FileLock(self._lock_path, mode=PRIVATE_FILE_MODE).acquire(blocking=False)
        except Timeout as error:
            raise InputError(self._output_path, "another run is writing this output") from error
        try:
            with lock:
                try:
                    self._clear_unless_resumable()
                    yield
                finally:
                    self._clear_unless_resumable()
        finally:
            if not self.has_checkpoint:
                shutil.rmtree(self.path, ignore_errors=True)

    @property
    def has_checkpoint(self) -> bool:
        return self._checkpoint_path.exists()

    def get_temporary_path(self, file_index: int) -> Path:
        """Return where to write an output's file. Further files may have the same stem and another suffix."""
        return self.path / f"part-{file_index}.tmp"

    def probe_default_mode(self) -> int:
        """Return the permission bits that the umask or a default access control list gives a new directory here."""
        probe_path = self.path / "part-0.probe"
        probe_path.mkdir(exist_ok=True)
        return probe_path.stat().st_mode & 0o2777

    def read_checkpoint(self) -> dict[str, Any] | None:
        try:
            checkpoint: dict[str, Any] = orjson.loads(self._checkpoint_path.read_bytes())
        except FileNotFoundError, orjson.JSONDecodeError:
            return None
        return checkpoint

    def write_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        with replacing(self._checkpoint_path, PRIVATE_FILE_MODE) as temporary_path:
            temporary_path.write_bytes(orjson.dumps(checkpoint))

    def clear(self) -> None:
        self._checkpoint_path.unlink(missing_ok=True)  # first, so that it never describes deleted files
        for path in self.path.iterdir():
            if path.is_dir():
                shutil.rmtree(path)
            elif path != self._lock_path:
                path.unlink()

    def _clear_unless_resumable(self) -> None:
        if not self.has_checkpoint:
            self.clear()
