"""The rule for replacing files, which every command that writes one follows.

An output replaces only an earlier, unmodified output of the same kind. Anything else needs `force`, and an input is
never replaced.
"""

import os
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from termino.errors import InputError
from termino.files import STDIN
from termino.io.receipts import GENERATED_FILE_NAMES, Receipt, compute_checksum, read_receipts

_FORCE_HINT = "choose another output path, or pass --force to replace it"


@dataclass(frozen=True)
class OutputKind:
    """One kind of file that termino writes.

    Attributes:
        name: The name in error messages and receipts.
        has_signature: Recognises the kind by content, for a file with no receipt. None if the format is anonymous.
        member_suffixes: For an output that is a directory, the suffixes of its files.
    """

    name: str
    has_signature: Callable[[Path], bool] | None = None
    member_suffixes: Collection[str] = ()

    @property
    def is_directory(self) -> bool:
        return bool(self.member_suffixes)


def check_not_input(output_paths: Iterable[Path], input_paths: Iterable[Path]) -> None:
    """Raise `InputError` if writing an output would replace an input, under any name or link."""
    existing_outputs = {_get_file_id(member): path for path in output_paths for member in _list_files(path)}
    for input_path in input_paths if existing_outputs else ():
        if (file_id := _get_file_id(input_path)) and (output_path := existing_outputs.get(file_id)):
            raise InputError(
                output_path, "this run reads it, and an input is never replaced; choose another output path"
            )


def check_replaceable(path: Path, kind: OutputKind, force: bool) -> None:
    """Raise `InputError` unless an output of this kind may be written to `path`."""
    if not path.exists():
        return
    if path.is_dir():
        _check_directory(path, kind)
    elif not path.is_file():
        raise InputError(path, "this is a device or a pipe, and this output must be written to a file")
    if not force and (reason := find_reason_to_preserve(path, kind)):
        raise InputError(path, f"{reason}; {_FORCE_HINT}")


def find_reason_to_preserve(path: Path, kind: OutputKind) -> str | None:
    """Return why the existing `path` needs `force`, or None if it is empty or an unmodified output."""
    if not (any(path.iterdir()) if path.is_dir() else path.stat().st_size):
        return None
    receipts = read_receipts(path)
    if any(receipt.kind == kind.name for receipt in receipts):
        is_unmodified = Receipt(kind.name, compute_checksum(path)) in receipts and not _has_pending_sqlite_writes(path)
        return None if is_unmodified else "it has been modified since termino wrote it"
    with suppress(InputError):  # a damaged or unreadable file has no signature
        if kind.has_signature and kind.has_signature(path):
            return None
    return f"it exists and is not an unmodified {kind.name} written by termino"


def _has_pending_sqlite_writes(path: Path) -> bool:
    log_path = Path(f"{path.resolve()}-wal")
    return log_path.is_file() and log_path.stat().st_size > 0


def _check_directory(path: Path, kind: OutputKind) -> None:
    """Not even `force` deletes an arbitrary directory tree."""
    if not kind.is_directory:
        raise InputError(path, "this is a directory, and this output is a file; choose another output path")
    if path.is_mount() or path.samefile(Path.cwd()):
        raise InputError(path, "a mount point or the working directory cannot be replaced; name a directory inside it")
    for entry in path.iterdir():
        if not entry.is_file() or not (entry.name in GENERATED_FILE_NAMES or entry.suffix in kind.member_suffixes):
            raise InputError(path, f"it holds {entry.name}, which is not part of a {kind.name}; name a new directory")


def _list_files(path: Path) -> list[Path]:
    return list(path.iterdir()) if path.is_dir() else [path] * path.exists()


def _get_file_id(path: Path) -> tuple[int, int] | None:
    try:
        status = os.fstat(0) if path == STDIN else path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
