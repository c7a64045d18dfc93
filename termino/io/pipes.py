"""Reading standard input and other pipes, which cannot be rewound and may never end."""

import io
import tempfile
from collections.abc import Buffer, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from termino.errors import TEMPORARY_DIRECTORY_HINT, InputError
from termino.limits import MAX_PIPE_BYTES

# Takes a pipe's first non-blank line. Returns how many bytes may be copied to a temporary file, or None to stream.
type PipePolicy = Callable[[bytes], int | None]

_BLOCK_BYTES = 1 << 16
_MAX_MEMORY_BYTES = 16 << 20


def get_default_pipe_limit(_first_line: bytes) -> int:
    return MAX_PIPE_BYTES


@contextmanager
def open_pipe(path: Path, pipe: IO[bytes], policy: PipePolicy) -> Iterator[IO[bytes]]:
    """Yield the unbuffered `pipe` as a stream or, if `policy` sets a limit, as a seekable anonymous copy."""
    head, first_line = _read_first_line(pipe)
    with io.BufferedReader(_PrefixedStream(head, pipe), _BLOCK_BYTES) as stream:
        if (max_bytes := policy(first_line)) is None:
            yield stream
            return
        with tempfile.SpooledTemporaryFile(_MAX_MEMORY_BYTES) as copy:
            while block := stream.read(_BLOCK_BYTES):
                if copy.tell() + len(block) > max_bytes:
                    hint = "name a file instead, or pipe JSON Lines in UTF-8, which has no limit"
                    raise InputError(path, f"this pipe is past the limit of {max_bytes:,} bytes; {hint}")
                try:
                    copy.write(block)
                except OSError as error:
                    cause = f"cannot be copied to {tempfile.gettempdir()}: {error.strerror}"
                    raise InputError(path, f"{cause}; {TEMPORARY_DIRECTORY_HINT}") from error
            copy.seek(0)
            yield copy


def _read_first_line(pipe: IO[bytes]) -> tuple[bytes, bytes]:
    """Return the bytes that were consumed, and the first non-blank line among them, which may be truncated."""
    head = b""
    while len(head) < _BLOCK_BYTES and b"\n" not in head.lstrip() and (block := pipe.read(_BLOCK_BYTES)):
        head += block
    line, line_end, _ = head.lstrip().partition(b"\n")
    return head, line + line_end


class _PrefixedStream(io.RawIOBase):
    """Returns `prefix`, then the rest of `stream`. Closing it leaves `stream` open."""

    def __init__(self, prefix: bytes, stream: IO[bytes]) -> None:
        self._prefix, self._stream = io.BytesIO(prefix), stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Buffer) -> int:
        view = memoryview(buffer)
        block = self._prefix.read(len(view)) or self._stream.read(len(view))
        view[: len(block)] = block
        return len(block)
