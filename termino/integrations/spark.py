"""The pipeline on Spark: from a DataFrame of notes to one of entities and relations."""

import json
import os
import tempfile
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xxhash

from termino.document import Document
from termino.errors import TerminoError
from termino.extras import require
from termino.lexicon.cache import fingerprint
from termino.outputs.arrow import record_batch
from termino.outputs.chunks import Chunk
from termino.outputs.rows import COLUMNS
from termino.pipeline.pipeline import Pipeline
from termino.text.tokens import batches, check_note
from termino.version import VERSION

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

_FILE_SETTINGS = ("lexicon", "model", "additions", "rules")
_SPARK_TYPES = {str: "string", int: "bigint", float: "double", bool: "boolean"}
_ERROR = "error"


def annotate(notes: DataFrame, text_column: str = "text", **settings: Any) -> DataFrame:
    """The notes' other columns, with `entities` and `relations` as arrays of structs, and `error` for a bad note.

    `settings` are those of `Pipeline`. Its files are given as paths on the driver, and are sent to the executors.
    """
    types = require("pyspark.sql.types", "spark")
    require("pyarrow", "spark")
    if not dict(notes.dtypes).get(text_column, "").startswith("string"):
        raise TerminoError(f"there is no string column {text_column!r}; the columns are {', '.join(notes.columns)}")
    kept = [field for field in notes.schema.fields if field.name != text_column]
    if taken := {field.name.lower() for field in kept} & {*COLUMNS, _ERROR}:
        raise TerminoError(f"the results need the column name {min(taken)!r}; rename or drop the notes' column")
    files = {name: source for name in _FILE_SETTINGS if (source := settings.pop(name, None)) is not None}
    if not all(isinstance(source, str | os.PathLike) for source in files.values()):
        raise TerminoError(f"on Spark, give {', '.join(_FILE_SETTINGS)} as paths")
    if settings.get("given_entities"):
        raise TerminoError("on Spark the notes are plain text, so there are no given entities")
    pipeline = Pipeline(**files, **settings)  # a bad setting fails here, not in every task
    pipeline("")
    shipped = {name: _ship(Path(source), notes.sparkSession.sparkContext) for name, source in files.items()}
    recipe = json.dumps([VERSION, shipped, settings], sort_keys=True)
    schema = types.StructType(kept)
    for kind, columns in COLUMNS.items():
        members = ", ".join(f"`{name}`: {_SPARK_TYPES[type_]}" for name, type_ in columns.items())
        schema.add(kind, types.DataType.fromDDL(f"array<struct<{members}>>"), metadata=pipeline.versions)
    schema.add(_ERROR, types.StringType())
    with warnings.catch_warnings():
        # PySpark checks the pandas version even though mapInArrow does not use pandas.
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas", FutureWarning)
        return notes.mapInArrow(partial(_annotate_partition, recipe, text_column), schema)


def _ship(path: Path, context: Any) -> str:
    """Sends a file, and returns where executors find it. Spark knows files by name, so the name is a checksum."""
    root = Path(require("pyspark", "spark").SparkFiles.getRootDirectory())  # Spark removes it when it stops
    # A lexicon's compiled data goes along, which saves each executor compiling it.
    parts = [part for end in ("", "-wal", ".compiled") if (part := path.with_name(path.name + end)).is_file()]
    name = f"termino-{fingerprint(parts)}{xxhash.xxh32_hexdigest(os.fsencode(path.name))}.zip"
    if not any(sent.endswith(name) for sent in context.listArchives):
        folder = Path(tempfile.mkdtemp(dir=root))
        with zipfile.ZipFile(folder / name, "w", strict_timestamps=False) as archive:
            for part in parts:
                archive.write(part, part.name)
        context.addArchive(str(folder / name))
    return f"{name}/{path.name}"


@cache
def _pipeline(recipe: str) -> Pipeline:
    """Spark reuses its Python workers, so each opens the lexicon and the model once."""
    version, shipped, settings = json.loads(recipe)
    if version != VERSION:
        raise TerminoError(f"the driver has termino {version} and an executor has {VERSION}; install the same on all")
    locate = require("pyspark", "spark").SparkFiles.get
    return Pipeline(**{name: locate(place) for name, place in shipped.items()}, **settings)


def _annotate_partition(recipe: str, text_column: str, tables: Iterator[Any]) -> Iterator[Any]:
    for table in tables:
        done = 0
        notes = (_checked(text.as_py()) for text in table[text_column])
        for group in batches(((text, error), len(text)) for text, error in notes):
            texts, errors = zip(*group, strict=True)
            others = table.slice(done, len(group)).drop_columns(text_column)
            yield _with_results(others, list(_pipeline(recipe).pipe(texts)), errors)
            done += len(group)


def _checked(text: str | None) -> tuple[str, str | None]:
    """The text to annotate, and what is wrong with the note."""
    try:
        return ("", "the note is null") if text is None else (check_note(text), None)
    except TerminoError as error:
        return "", str(error)


def _with_results(others: Any, documents: Sequence[Document], errors: Sequence[str | None]) -> Any:
    arrow = require("pyarrow", "spark")
    columns = {
        kind: arrow.ListArray.from_arrays(
            arrow.array([0, *accumulate(len(getattr(document, kind)) for document in documents)], arrow.int32()),
            record_batch(kind, Chunk(documents)).select(list(COLUMNS[kind])).to_struct_array(),
        )
        for kind in COLUMNS
    }
    arrays = [*others.columns, *columns.values(), arrow.array(errors, arrow.string())]
    return arrow.RecordBatch.from_arrays(arrays, [*others.schema.names, *columns, _ERROR])
