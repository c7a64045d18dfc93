"""Naming the lexicon and the model behind a result."""

from os import PathLike
from pathlib import Path

import xxhash

from termino.lexicon.cache import fingerprint
from termino.pipeline.lexicon import Lexicon
from termino.version import VERSION

_BUILT_IN = "built-in"
_DIGITS = 8


def lexicon_sources(lexicon: Lexicon) -> list[tuple[str, str]]:
    return list(lexicon.database.rows("SELECT name, coalesce(version, '') FROM sources ORDER BY id"))


def versions_of(lexicon: Lexicon, model: str | PathLike[str] | None, mode: str) -> dict[str, str | None]:
    # Hashing all of a lexicon would take seconds for a large one.
    facts = (
        lexicon_sources(lexicon),
        lexicon.database.value("SELECT max(rowid) FROM strings"),
        lexicon.path.stat().st_size,
    )
    stamp = xxhash.xxh3_64_hexdigest(repr(facts).encode())[:_DIGITS]
    return {
        "termino": VERSION,
        "lexicon": f"{_BUILT_IN if lexicon.is_builtin else lexicon.path.name}@{stamp}",
        "model": _model_version(model) if mode == "hybrid" else None,
        "mode": mode,
    }


def _model_version(model: str | PathLike[str] | None) -> str:
    if model is None:
        return f"{_BUILT_IN}@{VERSION}"
    path = Path(model)
    return f"{path.name}@{fingerprint(filter(Path.is_file, [path, *path.rglob('*')]))[:_DIGITS]}"
