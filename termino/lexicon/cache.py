"""Compiled data: found beside its source or in the user's cache, and remade when missing, stale or damaged."""

import glob
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import xxhash

from termino.columns import Arrays
from termino.errors import InputError
from termino.lexicon.array_file import digest, read_arrays, write_arrays
from termino.resources import DATA, cache_folder

_PACKAGE = Path(__file__).parent.parent
_VERSIONS_KEPT = 8


def fingerprint(files: Iterable[Path]) -> str:
    state = xxhash.xxh3_64()
    for path in sorted(files):
        with path.open("rb") as stream:
            state.update(digest(stream, path.stat().st_size))
    return state.hexdigest()


@cache
def compiler_fingerprint() -> str:
    """Changes with the code and the word lists that compiled data depends on."""
    code = [_PACKAGE / "columns.py", _PACKAGE / "lexicon/store.py", *_PACKAGE.glob("text/*.py")]
    code += _PACKAGE.glob("lexicon/compil*.py")
    return fingerprint([*code, *(DATA / "words").iterdir()])


def compiled(sources: Sequence[Path], compile_arrays: Callable[[], Arrays], beside: bool = True) -> Arrays:
    """The arrays compiled from the source files, of which the first names the compiled file."""
    main = sources[0].resolve()
    name = f"{main.name}.compiled"
    nearby = main.with_name(name)
    if beside and (arrays := _current(nearby, sources)) is not None:
        return arrays
    if beside and os.access(main.parent, os.W_OK):
        try:
            return _make(nearby, sources, compile_arrays)
        except InputError as error:  # a full disk, or another user's files in a shared folder
            if error.path != nearby:
                raise
    key = xxhash.xxh3_64_hexdigest(os.fsencode(main)) if beside else fingerprint(sources) + compiler_fingerprint()
    cached = cache_folder() / f"{key}-{name}"
    if (arrays := _current(cached, sources)) is None:
        arrays = _make(cached, sources, compile_arrays)
        if not beside:  # named by its contents, so each change leaves a file behind
            forget_superseded(f"{'?' * len(key)}-{glob.escape(name)}", _VERSIONS_KEPT)
    return arrays


@contextmanager
def building(path: Path) -> Iterator[None]:
    """Holds the lock under which a file is made, and clears away the drafts of killed attempts."""
    from filelock import FileLock

    try:
        with FileLock(path.with_name(f".{path.name}.lock")):
            _remove(path.parent.glob(f".{glob.escape(path.name)}.*.partial"))
            yield
    except OSError as error:
        raise InputError(path, f"cannot be written: {error.strerror or error}") from error


def forget_superseded(pattern: str, keep: int) -> None:
    """Of the cached files that fit, remove all but the newest, each with the files named after it."""
    with suppress(FileNotFoundError):  # another process is doing the same
        for old in sorted(cache_folder().glob(pattern), key=lambda path: path.stat().st_mtime_ns)[:-keep]:
            _remove(old.parent.glob(f"*{glob.escape(old.name)}*"))


def _remove(paths: Iterable[Path]) -> None:
    for path in list(paths):
        with suppress(OSError):  # Windows does not remove a file that is in use
            path.unlink()


def _stamps(sources: Sequence[Path]) -> list[list[int]]:
    return [[status.st_size, status.st_mtime_ns, status.st_ctime_ns] for status in map(Path.stat, sources)]


def _current(path: Path, sources: Sequence[Path]) -> Arrays | None:
    if (stored := read_arrays(path)) is None:
        return None
    arrays, facts = stored
    if facts["compiler"] != compiler_fingerprint():
        return None
    # Copying a file changes its times but not its contents, and reading it is far quicker than compiling it.
    return arrays if facts["stamps"] == _stamps(sources) or facts["contents"] == fingerprint(sources) else None


def _make(path: Path, sources: Sequence[Path], compile_arrays: Callable[[], Arrays]) -> Arrays:
    with building(path):
        while (arrays := _current(path, sources)) is None:  # again, if the source changes meanwhile
            facts = {"compiler": compiler_fingerprint(), "stamps": _stamps(sources), "contents": fingerprint(sources)}
            write_arrays(path, compile_arrays(), facts)
        return arrays
