"""Reading users' text files and replacing files atomically."""

import gzip
import io
import os
import re
import secrets
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, cast

from termino.errors import InputError
from termino.io.pipes import PipePolicy, get_default_pipe_limit, open_pipe
from termino.limits import LARGEST_FILE, Gunzipped, bounded_lines, bounded_text

STDIN = Path("-")
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
NOT_TEXT = "this is not text in one encoding; save it as UTF-8"
_UTF8_ACCENT = re.compile(rb"[\xc2-\xc5\xce][\x80-\xbf]|\xe2[\x80-\xbf]{2}")  # or a Greek letter, quote or sign
_BLOCK = 1 << 16
_SAMPLED_BLOCKS = 16


def ending(path: Path) -> str:
    """The ending that tells a file's format, in lower case: ".csv" for "NOTES.CSV.gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_only_uri(path: Path) -> str:
    """Return the URI that opens a SQLite file read-only."""
    return f"{path.resolve().as_uri()}?mode=ro"


def is_pipe(path: Path) -> bool:
    """Return whether `path` can be read only once: standard input, a named pipe or a device."""
    return path == STDIN or not (path.is_file() or path.is_dir())


@contextmanager
def open_bytes(path: Path, pipe_policy: PipePolicy = get_default_pipe_limit) -> Iterator[IO[bytes]]:
    """Open a file, a gzip file or a pipe. The stream is seekable unless `pipe_policy` streams a pipe."""
    try:
        with ExitStack() as stack:
            stream: IO[bytes]
            if path == STDIN:
                # Unbuffered, since a thread that waits on the buffer's lock would abort the interpreter at exit.
                stream = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
            else:
                stream = stack.enter_context(path.open("rb", buffering=-1 if path.is_file() else 0))
            if is_pipe(path):
                stream = stack.enter_context(open_pipe(path, stream, pipe_policy))
            if path.suffix.lower() == ".gz":
                stream = cast(IO[bytes], stack.enter_context(Gunzipped(stream)))
            yield stream
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:  # gzip's own message quotes the file
        raise InputError(path, "this is not a gzip file, or it is damaged or cut short") from error
    except OSError as error:
        raise InputError(path, error.strerror or str(error)) from error


@contextmanager
def open_text(
    path: Path, errors: str = "strict", pipe_policy: PipePolicy = get_default_pipe_limit
) -> Iterator[IO[str]]:
    """The file as text in whichever of `ENCODINGS` it has. Line ends stay as they are, since offsets count them."""
    with open_bytes(path, pipe_policy) as stream:
        encoding = "utf-8"
        if stream.seekable():
            encoding = _encoding(path, stream)
            stream.seek(0)
        try:
            yield io.TextIOWrapper(stream, encoding, errors, newline="")
        except UnicodeError as error:
            raise InputError(path, NOT_TEXT) from error


def _encoding(path: Path, stream: IO[bytes]) -> str:
    # Plain ASCII tells nothing, and a large file's first accent can come late.
    blocks = iter(lambda: stream.read(_BLOCK) + stream.readline(_BLOCK), b"")
    sample = b"".join(islice((block for block in blocks if not block.isascii() or 0 in block), _SAMPLED_BLOCKS))
    if not sample:
        return "utf-8"
    import chardet

    encoding = chardet.detect(sample, include_encodings=ENCODINGS, max_bytes=len(sample))["encoding"] or "utf-8"
    if encoding == "Windows-1252" and _UTF8_ACCENT.search(sample):  # reading on would garble every one of them
        stream.seek(0)
        lines = enumerate(bounded_lines(path, stream), 1)
        stray = next((number for number, line in lines if not is_text(line.decode(errors="surrogateescape"))), None)
        raise InputError(path, "a byte here is not UTF-8, though other text in the file is; retype it", stray)
    return encoding


def peek_text(stream: IO[str], character_count: int) -> str:
    """Return the start of a seekable stream, and rewind it."""
    head = stream.read(character_count)
    stream.seek(0)
    return head


def is_text(string: str) -> bool:
    """False if it holds a byte that could not be decoded, or half of a surrogate pair."""
    try:
        return string.isascii() or bool(string.encode())
    except UnicodeError:
        return False


def read_text(path: Path, limit: int = LARGEST_FILE) -> str:
    with open_text(path) as stream:
        return bounded_text(path, stream, limit)


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` if the block raises nothing. Commands use `Output` instead."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        draft.touch(mode)
    except OSError as error:
        raise InputError(path, f"cannot be written: {error.strerror}") from error
    try:
        if path.is_file():
            shutil.copymode(path, draft)
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
