"""The bounds on what is read. Each is far above what users bring, and refuses a runaway file early."""

import gzip
import zipfile
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import IO

from termino.errors import InputError

LONGEST_LINE = 100_000_000  # characters: room for the longest note with every character escaped
LARGEST_FILE = 1_000_000_000  # characters, where a file is read whole
MAX_PIPE_BYTES = 1_000_000_000  # of a pipe that is copied to a temporary file because it cannot be streamed
DEEPEST = 100  # levels of JSON, XML or TOML, and of entities in a corpus
TOO_DEEP = f"it is nested past the limit of {DEEPEST} levels"

_MOST_EXPANSION = 500  # text shrinks 3 to 30 times
_UNCHECKED_BYTES = 100_000_000
_BLOCK = 1 << 16


def bounded_lines[T: (str, bytes)](path: Path, stream: IO[T], limit: int = LONGEST_LINE) -> Iterator[T]:
    for number in count(1):
        if not (line := stream.readline(limit + 1)):
            return
        if len(line) > limit:
            raise line_too_long(path, limit, number)
        yield line


def line_too_long(path: Path, limit: int, number: int) -> InputError:
    return InputError(path, f"this line is past the limit of {limit:,} characters", number)


def bounded_text(path: Path, stream: IO[str], limit: int = LARGEST_FILE) -> str:
    blocks, size = [], 0
    for block in iter(partial(stream.read, _BLOCK), ""):
        if (size := size + len(block)) > limit:
            raise InputError(path, f"it is past the limit of {limit:,} characters; split it")
        blocks.append(block)
    return "".join(blocks)


def is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(DEEPEST + 1):
        nested = [each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list)]
        if not nested:
            return False
        level = [item for items in nested for item in items]
    return True


def _check_expansion(packed: int, unpacked: int) -> None:
    if unpacked > max(_UNCHECKED_BYTES, _MOST_EXPANSION * packed):
        raise OSError(0, f"it expands past the limit of {_MOST_EXPANSION} times its size; if it is sound, unpack it")


def open_zip(stream: IO[bytes]) -> zipfile.ZipFile:
    """zipfile never reads a member past its declared size, so the declared sizes can be trusted."""
    size = stream.seek(0, 2)
    archive = zipfile.ZipFile(stream)
    _check_expansion(size, sum(member.file_size for member in archive.infolist()))
    return archive


class Gunzipped(gzip.GzipFile):
    """A gzip stream does not declare its size, so it is checked as it is read."""

    def __init__(self, packed: IO[bytes]) -> None:
        super().__init__(fileobj=packed, mode="rb")
        self._packed = packed

    def read(self, size: int | None = -1) -> bytes:
        _check_expansion(self._packed.tell(), self.tell())
        return super().read(size)

    def read1(self, size: int = -1) -> bytes:
        _check_expansion(self._packed.tell(), self.tell())
        return super().read1(size)
