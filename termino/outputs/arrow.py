"""Results as Arrow and pandas tables."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from typing import Any, Protocol

from termino.document import Document
from termino.errors import TerminoError
from termino.extras import require
from termino.outputs.chunks import Chunk, ChunkTracker
from termino.outputs.rows import COLUMNS, column_types, flat_table
from termino.text.tokens import batches
from termino.version import VERSION


class Versioned(Protocol):
    @property
    def versions(self) -> Mapping[str, str | None]: ...


def arrow_schema(kind: str, carried: Sequence[str], metadata: Mapping[str, str] | None = None) -> Any:
    arrow = require("pyarrow", "tables")
    types = {str: arrow.string(), int: arrow.int64(), float: arrow.float64(), bool: arrow.bool_()}
    return arrow.schema([(name, types[type_]) for name, type_ in column_types(kind, carried).items()], metadata)


def record_batch(kind: str, chunk: Chunk) -> Any:
    arrow = require("pyarrow", "tables")
    return arrow.RecordBatch.from_pydict(flat_table(kind, chunk), arrow_schema(kind, chunk.metadata_columns))


def to_arrow(
    documents: Iterable[Document] | Document, rows: str = "entities", pipeline: Versioned | None = None
) -> Any:
    """A table of the "entities" or the "relations". Its schema's metadata holds the versions of `pipeline`."""
    if rows not in COLUMNS:
        raise TerminoError(f"rows must be one of {', '.join(COLUMNS)}, not {rows!r}")
    arrow = require("pyarrow", "tables")
    carried: Sequence[str] = ()
    tables = []
    documents = [documents] if isinstance(documents, Document) else documents
    with closing(ChunkTracker()) as tracker:
        for chunk in map(tracker.create_chunk, batches((document, len(document.text)) for document in documents)):
            carried = chunk.metadata_columns
            tables.append(arrow.Table.from_batches([record_batch(rows, chunk)]))
    versions = pipeline.versions if pipeline else {"termino": VERSION}
    empty = arrow_schema(rows, carried, {name: value or "" for name, value in versions.items()}).empty_table()
    return arrow.concat_tables([empty, *tables], promote_options="default")


def to_pandas(
    documents: Iterable[Document] | Document, rows: str = "entities", pipeline: Versioned | None = None
) -> Any:
    """A DataFrame of the "entities" or the "relations". Its `attrs` hold the versions of `pipeline`."""
    require("pandas", "tables")
    table = to_arrow(documents, rows, pipeline)
    frame = table.to_pandas()
    frame.attrs.update({name.decode(): value.decode() for name, value in table.schema.metadata.items()})
    return frame
