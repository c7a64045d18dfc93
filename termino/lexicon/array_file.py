"""Named arrays in one checksummed file that is memory-mapped, so that processes share it."""

import mmap
import os
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
import orjson
import xxhash

from termino.columns import Arrays
from termino.files import replacing

_ALIGNMENT = 64
_FOOTER = 16  # the table of contents' length, then the checksum of all before it
_CHUNK = 1 << 18
# Linux caches a file in pieces as large as its writes and read-ahead, and maps a whole piece at each touch.
# Small pieces keep a process that looks up a few words from counting most of the file as its memory.
_PIECE = 1 << 16


def digest(stream: IO[bytes], size: int) -> bytes:
    # Plain reads, as hashing a mapping would count the whole file against the process's memory.
    state = xxhash.xxh3_64()
    while size > 0 and (chunk := stream.read(min(size, _CHUNK))):
        state.update(chunk)
        size -= len(chunk)
    return state.digest()


def write_arrays(path: Path, arrays: Arrays, facts: Mapping[str, Any]) -> None:
    """Replace the file at `path` atomically."""
    with replacing(path) as temporary_path:
        dump_arrays(temporary_path, arrays, facts)


def dump_arrays(path: Path, arrays: Arrays, metadata: Mapping[str, Any]) -> None:
    with path.open("w+b") as stream:
        places = {}
        for name, array in arrays.items():
            stream.write(bytes(-stream.tell() % _ALIGNMENT))
            places[name] = (array.dtype.str, len(array), stream.tell())
            data = np.ascontiguousarray(array).view(np.uint8).data
            for start in range(0, len(data), _PIECE):
                stream.write(data[start : start + _PIECE])
        contents = orjson.dumps({"facts": metadata, "arrays": places})
        stream.write(contents + len(contents).to_bytes(8, "little"))
        size = stream.tell()
        stream.seek(0)
        checksum = digest(stream, size)
        stream.seek(size)
        stream.write(checksum)


def read_arrays(path: Path) -> tuple[Arrays, dict[str, Any]] | None:
    """The arrays and the facts stored with them, or None if the file is missing or damaged."""
    try:
        with path.open("rb") as stream:
            if hasattr(os, "posix_fadvise"):
                os.posix_fadvise(stream.fileno(), 0, 0, os.POSIX_FADV_RANDOM)
            size = stream.seek(0, 2)
            stream.seek(0)
            if size < _FOOTER or digest(stream, size - 8) != stream.read():
                return None
            mapped = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError:
        return None
    length = int.from_bytes(mapped[-_FOOTER:-8], "little")
    contents = orjson.loads(mapped[-_FOOTER - length : -_FOOTER])
    arrays = {name: np.frombuffer(mapped, *place) for name, place in contents["arrays"].items()}
    return arrays, contents["facts"]
