"""Receipts: the kind and checksum of each output that termino wrote, stored in the cache directory.

Formats such as CoNLL cannot record their writer, and no format shows whether a user has edited the file since.
A receipt is named by a hash of the output's path and holds no text from the output.
"""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import xxhash

from termino.errors import InputError
from termino.io.permissions import PRIVATE_DIRECTORY_MODE
from termino.resources import cache_folder

GENERATED_FILE_NAMES = (".DS_Store", ".stats_cache")  # left in a directory by macOS and by brat


class Receipt(NamedTuple):
    kind: str
    checksum: str


def compute_checksum(path: Path) -> str:
    """Return the checksum of a file, or of the names and contents of everything in a directory."""
    if not path.is_dir():
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, xxhash.xxh3_128).hexdigest()
    state = xxhash.xxh3_128()
    for name in sorted(entry.name for entry in path.iterdir() if entry.name not in GENERATED_FILE_NAMES):
        entry = path / name
        state.update(os.fsencode(f"{name}\0{compute_checksum(entry) if entry.is_file() else ''}\0"))
    return state.hexdigest()


def read_receipts(output_path: Path) -> list[Receipt]:
    """Return the receipts for an output path, oldest first."""
    try:
        lines = _get_receipt_path(output_path).read_text("utf-8", "replace").splitlines()
    except OSError, InputError:
        return []
    return [Receipt(*line.split("\t")) for line in lines if line.count("\t") == 1]


def write_receipts(output_path: Path, receipts: Sequence[Receipt]) -> None:
    """Replace the receipts for an output path. An unwritable cache does not fail the run."""
    with suppress(OSError, InputError):
        path = _get_receipt_path(output_path)
        path.parent.mkdir(mode=PRIVATE_DIRECTORY_MODE, exist_ok=True)
        path.write_text("".join(f"{kind}\t{checksum}\n" for kind, checksum in receipts), "utf-8")


def _get_receipt_path(output_path: Path) -> Path:
    return cache_folder() / "receipts" / xxhash.xxh3_128_hexdigest(os.fsencode(output_path.resolve()))
