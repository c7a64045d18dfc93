"""The files of a release, read in place from folders, zips, nested zips and split gzip parts."""

import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import IO, NamedTuple, cast

from termino.errors import InputError
from termino.limits import Gunzipped, line_too_long, open_zip

_HEAD = 8192
_BLOCK = 1 << 20
_PART = re.compile(r"(?i)(?<=\.RRF)\.([a-z]{2})$")
_NESTED = re.compile(r"(?i)(meta\.nlm|(?<!mmsys)\.zip)$")
_DEEPEST = 3  # archives, one inside another
_LONGEST_LINE = 10_000_000
# zipfile raises RuntimeError for a password or an unknown compression method.
_FAULTS = (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError)


class Part(NamedTuple):
    path: Path  # runs through archives as through folders, and is only ever shown
    open: Callable[[], IO[bytes]]


@dataclass(frozen=True)
class Member:
    """One file of a release. `path` has neither ".gz" nor a part's letters."""

    path: Path
    parts: tuple[Part, ...]

    @property
    def name(self) -> str:
        return self.path.name

    @contextmanager
    def open(self, part: int = 0) -> Iterator[IO[bytes]]:
        path, opener = self.parts[part]
        with _naming_faults(path), opener() as stream:
            yield cast(IO[bytes], Gunzipped(stream)) if path.suffix.lower() == ".gz" else stream

    def head(self) -> str:
        """Enough to recognise a format by its ASCII, so that a file in UTF-16 gets the right message."""
        with self.open() as stream:
            return stream.read(_HEAD).decode("ascii", "ignore").replace("\0", "")

    def lines(self) -> Iterator[str]:
        """Release formats are all UTF-8. Parts are cut mid-row, so they are joined before lines are split."""
        count, rest = 0, b""
        for part in range(len(self.parts)):
            try:
                with self.open(part) as stream:
                    while block := stream.read(_BLOCK):
                        whole, newline, rest = (rest + block).rpartition(b"\n")
                        if newline:
                            lines = self._decode(whole, count)
                            count += len(lines)
                            yield from lines
                        elif len(rest) > _LONGEST_LINE:
                            raise line_too_long(self.path, _LONGEST_LINE, count + 1)
            except InputError as error:
                raise InputError(error.path, error.cause, error.line or count + 1) from error
        if rest:
            yield from self._decode(rest, count)

    def _decode(self, block: bytes, before: int) -> list[str]:
        try:
            return block.decode("utf-8" if before else "utf-8-sig").replace("\r", "").split("\n")
        except UnicodeDecodeError as error:
            line = before + block.count(b"\n", 0, error.start) + 1
            raise InputError(self.path, "this is not UTF-8; use the file as it was released", line) from error

    def rows(self, delimiter: str, width: int, closed: bool = False) -> Iterator[list[str]]:
        """Unquoted rows of `width` fields. In a `closed` row the last field ends in the delimiter too."""
        for number, line in enumerate(self.lines(), 1):
            if line.startswith("#"):
                continue
            cells = line.split(delimiter)
            if len(cells) == width + closed:
                yield cells
            elif line.strip():
                raise self.wrong_width(len(cells) - closed, width, number)

    def wrong_width(self, found: int, width: int, line: int) -> InputError:
        cause = f"{found} fields where {width} are expected; the file is cut short or has been edited"
        return InputError(self.path, cause, line)


@contextmanager
def _naming_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except _FAULTS as error:
        cause = getattr(error, "strerror", None) or f"cut short or damaged ({error}); download it again"
        raise InputError(path, cause) from error


def members(source: Path, stack: ExitStack) -> list[Member]:
    """Every file in a folder or archive, or the file itself. `stack` closes the archives."""
    if not source.is_dir():
        part = _on_disk(source)
        return _joined(_in_archive(part, stack) if is_archive(source) else [part])
    parts = [_on_disk(path) for path in sorted(source.rglob("*")) if path.is_file()]
    return _joined(_with_nested([part for part in parts if not _is_clutter(part.path.name)], stack, 0))


def siblings(file: Path) -> list[Member]:
    return _joined(_on_disk(path) for path in sorted(file.parent.iterdir()) if path.is_file())


def is_archive(file: Path) -> bool:
    with _naming_faults(file), file.open("rb") as stream:
        return file.suffix.lower() != ".xlsx" and stream.read(4) in (b"PK\x03\x04", b"PK\x05\x06")


def _on_disk(path: Path) -> Part:
    return Part(path, lambda: path.open("rb"))


def _is_clutter(name: str) -> bool:
    return name.rpartition("/")[2].startswith((".", "~$")) or name.endswith("/")


def _in_archive(part: Part, stack: ExitStack, depth: int = 0) -> Iterator[Part]:
    with _naming_faults(part.path):
        archive = stack.enter_context(open_zip(stack.enter_context(part.open())))
    parts = [
        Part(part.path / name.replace("\\", "/").lstrip("/"), partial(archive.open, name))
        for name in sorted(archive.namelist())
        if not _is_clutter(name)
    ]
    return _with_nested(parts, stack, depth + 1)


def _with_nested(parts: list[Part], stack: ExitStack, depth: int) -> Iterator[Part]:
    for part in parts:
        if not _NESTED.search(part.path.name):
            yield part
        elif depth < _DEEPEST:
            yield from _in_archive(part, stack, depth)
        else:
            raise InputError(part.path, f"archives are nested past the limit of {_DEEPEST}; unpack the outer one")


def _joined(parts: Iterable[Part]) -> list[Member]:
    whole: dict[Path, Member] = {}
    split: dict[Path, dict[str, Part]] = defaultdict(dict)
    for part in parts:
        path = part.path.with_suffix("") if part.path.suffix.lower() == ".gz" else part.path
        if letters := _PART.search(path.name):
            # One file's parts may be spread over the .nlm archives of a release.
            outside = Path(*(name for name in path.parts if not name.endswith(".nlm")))
            split[outside.with_suffix("")].setdefault(letters[1].lower(), part)
        else:
            whole.setdefault(path, Member(path, (part,)))
    for path, pieces in split.items():
        if path not in whole:
            for before, letters_now in pairwise(["a`", *sorted(pieces)]):  # "`" comes before "a"
                if letters_now != (due := _next_letters(before)):
                    raise InputError(path, f"its part {path.name}.{due}.gz is missing")
            whole[path] = Member(path, tuple(pieces[key] for key in sorted(pieces)))
    return list(whole.values())


def _next_letters(letters: str) -> str:
    return chr(ord(letters[0]) + 1) + "a" if letters[1] == "z" else letters[0] + chr(ord(letters[1]) + 1)
