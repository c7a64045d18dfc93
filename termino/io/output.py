"""Writing an output all or nothing: check the target, write to a staging directory, then rename into place."""

import glob
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from termino.errors import InputError
from termino.files import STDIN
from termino.io.overwrite import OutputKind, check_not_input, check_replaceable
from termino.io.permissions import (
    OWNER_ONLY,
    PRIVATE_DIRECTORY_MODE,
    PRIVATE_FILE_MODE,
    Readers,
    find_common_readers,
    set_permissions,
)
from termino.io.receipts import Receipt, compute_checksum, read_receipts, write_receipts
from termino.io.staging import StagingDirectory

_SQLITE_HEADER = b"SQLite format 3\0"
_SQLITE_SIDE_FILES = ("-wal", "-shm", "-journal")


class Output:
    """A checked target. Create it before any slow work: it raises `InputError` if the output cannot be written.

    Args:
        path: The file or directory to write. A symbolic link stands for its target.
        kind: What is written there.
        companions: Further files that are written with it, and their kinds.
        note_paths: The input files that hold note text. The output is no more readable than they are.
        is_private: Whether only the owner may read the output, as when the source of its text is unknown.
        other_input_paths: The other files that the run reads.
        force: Whether to replace a file that is not an unmodified output of this kind, and to discard a stopped run.
        resume: Whether the caller continues a stopped run.
    """

    def __init__(
        self,
        path: Path,
        kind: OutputKind,
        *,
        companions: Mapping[Path, OutputKind] | None = None,
        note_paths: Sequence[Path] = (),
        is_private: bool = False,
        other_input_paths: Iterable[Path] = (),
        force: bool = False,
        resume: bool = False,
    ) -> None:
        if path == STDIN:
            raise InputError(path, f"a {kind.name} cannot be written to standard output; name a file")
        self.path, self._kind, self._force, self._resume = path, kind, force, resume
        self._kinds = {path: kind, **(companions or {})}
        with self._convert_os_errors():
            self._main_path = path.resolve()
            check_not_input(self._kinds, chain(note_paths, other_input_paths))
            self._check_targets()
            self._readers = OWNER_ONLY if is_private else find_common_readers(note_paths, self._main_path)
            if kind.is_directory:
                self._main_path.parent.mkdir(parents=True, exist_ok=True)
            if not self._main_path.parent.is_dir():
                raise InputError(path, "cannot be written: its directory does not exist")
        with self.stage():  # fails if the directory is read-only, or another run holds it
            pass

    @contextmanager
    def write(self) -> Iterator[Path]:
        """Yield an empty temporary file or directory, which replaces the output if the block raises nothing."""
        with self.stage() as staging:
            staging.clear()
            temporary_path = staging.get_temporary_path(0)
            if self._kind.is_directory:
                temporary_path.mkdir(PRIVATE_DIRECTORY_MODE)
            else:
                temporary_path.touch(PRIVATE_FILE_MODE)
            yield temporary_path
            self.publish(staging, [temporary_path])

    @contextmanager
    def stage(self) -> Iterator[StagingDirectory]:
        """Yield the locked staging directory, for a caller that writes checkpoints and calls `publish` itself."""
        staging = StagingDirectory(self._main_path)
        with self._convert_os_errors(), staging.acquire():
            if staging.has_checkpoint and not (self._resume or self._force):
                choices = "pass --resume to `termino annotate` to continue it, or --force to discard it"
                raise InputError(self.path, f"a stopped run is saved in {staging.path.name}; {choices}")
            yield staging

    def publish(self, staging: StagingDirectory, temporary_paths: Sequence[Path]) -> None:
        """Rename the complete files into place, the main file last. A missing one was renamed before a kill."""
        self._check_targets()  # again, since a user may have created or edited one during a long run
        renames = [pair for pair in zip(temporary_paths, self._kinds, strict=True) if pair[0].exists()]
        default_mode = staging.probe_default_mode()
        for temporary_path, path in renames:
            self._prepare_rename(temporary_path, path, default_mode)
        for temporary_path, path in reversed(renames):
            _rename_into_place(temporary_path, path.resolve())
            write_receipts(path, read_receipts(path)[-1:])
        staging.clear()
        for path in self._main_path.parent.glob(f".{glob.escape(self._main_path.name)}.{'[0-9a-f]' * 8}.partial"):
            path.unlink()  # the hidden file of a killed termino 0.2.0, which may hold note text

    def _check_targets(self) -> None:
        for path, kind in self._kinds.items():
            check_replaceable(path, kind, self._force)

    def _prepare_rename(self, temporary_path: Path, path: Path, default_mode: int) -> None:
        """Do everything that needs disk space, so that a full disk fails before the first rename."""
        if temporary_path.is_file():
            with temporary_path.open("r+b") as stream:
                os.fsync(stream.fileno())
        # Both versions have a receipt until the rename is done, so a kill leaves either one replaceable.
        receipt = Receipt(self._kinds[path].name, compute_checksum(temporary_path))
        write_receipts(path, [*read_receipts(path), receipt])
        readers = self._readers.intersect(find_common_readers([path], path.resolve()))
        _set_output_permissions(temporary_path, path, default_mode, readers)

    @contextmanager
    def _convert_os_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(self.path, f"cannot be written: {error.strerror or error}") from error


def _set_output_permissions(temporary_path: Path, path: Path, default_mode: int, readers: Readers) -> None:
    """A replaced file keeps its mode, and a new one gets the default mode, as far as `readers` allows."""
    file_mode = default_mode & 0o666
    if temporary_path.is_dir():
        for member in temporary_path.iterdir():
            set_permissions(member, file_mode, readers)
        set_permissions(temporary_path, path.stat().st_mode & 0o2777 if path.is_dir() else default_mode, readers)
    else:
        set_permissions(temporary_path, path.stat().st_mode & 0o777 if path.is_file() else file_mode, readers)


def _rename_into_place(temporary_path: Path, path: Path) -> None:
    if temporary_path.is_file():
        with temporary_path.open("rb") as stream:
            is_sqlite = stream.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER
        for suffix in _SQLITE_SIDE_FILES if is_sqlite else ():  # SQLite would apply the old log to the new file
            path.with_name(path.name + suffix).unlink(missing_ok=True)
        temporary_path.replace(path)
        return
    # A rename cannot replace a directory that holds files, so the old one moves into the staging directory first.
    previous_path = temporary_path.with_suffix(".previous")
    try:
        if path.exists():
            path.rename(previous_path)
        temporary_path.rename(path)
    finally:
        if previous_path.exists() and not path.exists():
            previous_path.rename(path)
