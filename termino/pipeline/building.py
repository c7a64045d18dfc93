"""Building a lexicon from Python."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from build_lexicon import build
from build_lexicon.options import Options
from termino.schema import Schema

FilePath = str | PathLike[str]


def build_lexicon(
    sources: Sequence[FilePath] | FilePath,
    output: FilePath,
    schema: FilePath = "clef",
    *,
    force: bool = False,
    **options: Any,
) -> build.Report:
    """Do what `termino lexicon build` does. The options are the fields of `build_lexicon.options.Options`."""
    for name, value in options.items():
        if isinstance(getattr(Options, name, None), tuple):  # one value is a list of one, not of its letters
            options[name] = (value,) if isinstance(value, str | int) else tuple(value)
    paths = [sources] if isinstance(sources, str | PathLike) else sources
    return build.build_lexicon(
        paths, output, Schema.load(str(schema)), Options(**options), force=force, schema_path=Path(schema)
    )
