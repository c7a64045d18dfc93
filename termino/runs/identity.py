"""What must be the same for a run to be resumed."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import xxhash

from termino.inputs import Notes
from termino.lexicon.array_file import digest
from termino.runs.annotator import Annotator


def identity(notes: Notes, annotator: Annotator) -> dict[str, str]:
    """By the name that a refusal gives each part. Files count by content, so they may be copied or touched."""
    pipeline, settings = annotator.pipeline, {**annotator.recipe.settings, "mode": annotator.pipeline.mode}
    return {
        "the input": _input_digest(notes) if notes.is_repeatable else "a pipe",
        "the choice of columns": repr((notes.columns, notes.format)),
        "the output format": annotator.recipe.format,
        **{f"--{name.replace('_', '-')}": _setting(value) for name, value in settings.items()},
        "the lexicon": _digest(pipeline.lexicon.database.files),
        "the version of termino": str(pipeline.versions["termino"]),
    }


def _input_digest(notes: Notes) -> str:
    state = xxhash.xxh3_64()
    for file in notes.files():
        paths = [file.path]
        if file.format == "sqlite":
            paths.append(file.path.with_name(f"{file.path.name}-wal"))
        if notes.annotated:
            paths.append(file.path.with_suffix(".ann"))
        state.update(os.fsencode(f"{file.name}\0{_digest(paths)}"))
    return state.hexdigest()


def _setting(value: object) -> str:
    return _digest([value, *sorted(value.rglob("*"))]) if isinstance(value, Path) else repr(value)


def _digest(paths: Iterable[Path]) -> str:
    state = xxhash.xxh3_64()
    for path in paths:
        with suppress(OSError):  # reading the notes reports it
            if size := path.stat().st_size:
                with path.open("rb") as stream:
                    state.update(digest(stream, size))
    return state.hexdigest()
