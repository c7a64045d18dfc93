"""From sources to a compiled lexicon."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from os import PathLike
from pathlib import Path

from build_lexicon.builtin import read_builtin
from build_lexicon.options import Options, Tally
from build_lexicon.sources import Sources, is_implicit_source
from build_lexicon.writer import fill_database
from termino.errors import InputError, TerminoError
from termino.io.output import Output
from termino.lexicon.cache import compiled
from termino.lexicon.database import LEXICON_FILE, Database
from termino.lexicon.store import TermStore
from termino.schema import Schema


@dataclass(frozen=True)
class Report:
    """What a build kept and what it left out."""

    concepts_by_type: dict[str, int]
    strings: int
    tally: Tally

    def __str__(self) -> str:
        concepts = sum(self.concepts_by_type.values())
        kept = [f"Kept {concepts:,} concepts and {self.strings:,} strings", *_counts(self.concepts_by_type.items())]
        return "\n".join([*kept, *_left_out(self.tally)])


def build_lexicon(
    sources: Sequence[str | PathLike[str]],
    output: str | PathLike[str],
    schema: Schema | None = None,
    options: Options | None = None,
    *,
    force: bool = False,
    schema_path: Path | None = None,
) -> Report:
    """Build and compile a lexicon. The one at `output` is replaced only when both have succeeded.

    `force` allows replacing any file there but a source or `schema_path`, the file that `schema` was loaded from.
    """
    output, schema, options, tally = Path(output), schema or Schema.load(), options or Options(), Tally()
    source_paths = list(map(Path, sources))
    input_paths = [*source_paths, *filter(None, [schema_path])]
    if is_implicit_source(output, source_paths):
        input_paths.append(output)
    checked_output = Output(output, LEXICON_FILE, other_input_paths=input_paths, force=force)
    try:
        with ExitStack() as archives:
            records = Sources(source_paths, schema, options, tally, archives)
            with checked_output.write() as path:
                fill_database(chain(records, read_builtin() if options.builtin else ()), path, schema)
                report = _report(Database(path), tally)
                arrays = TermStore(path).compile()
                if shutil.disk_usage(path).free < sum(column.nbytes for column in arrays.values()):
                    raise InputError(output, "cannot be written: the disk is full")
        compiled([output], lambda: arrays)
    except OSError as error:
        raise InputError(error.filename or output, error.strerror or str(error)) from error
    return report


def _report(database: Database, tally: Tally) -> Report:
    if not (strings := database.value("SELECT count(*) FROM strings")):
        cure = "Check the filters and the schema, or try --no-prune." if tally.strings.total() else ""
        lines = ["no terms were kept, so no lexicon was written", *_left_out(tally), *tally.warnings, cure]
        raise TerminoError("\n".join(lines).strip())
    return Report(dict(database.rows("SELECT type, count(*) FROM concepts GROUP BY type")), strings, tally)


def _left_out(tally: Tally) -> Iterator[str]:
    sections = {"Concepts dropped": tally.concepts, "Strings dropped": tally.strings, "Strings changed": tally.changed}
    for title, counts in sections.items():
        if counts.total():
            yield title
            yield from _counts(counts.items())


def _counts(counts: Iterable[tuple[str, int]]) -> list[str]:
    return [f"{count:>12,}  {label}" for label, count in sorted(counts, key=lambda item: -item[1]) if count]
