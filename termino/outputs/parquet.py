"""Parquet with one row to an entity, and the relations in a second file."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from termino.batch import Batch
from termino.extras import require
from termino.io.overwrite import OutputKind
from termino.io.permissions import open_private
from termino.outputs.arrow import arrow_schema, record_batch
from termino.outputs.chunks import Chunk
from termino.outputs.rows import COLUMNS, is_flat_table
from termino.outputs.table import TableWriter
from termino.outputs.writer import Options, Provenance

_ROWS_IN_A_GROUP = 100_000


def _has_signature(kind: str, path: Path) -> bool:
    arrow, parquet = require("pyarrow", "tables"), require("pyarrow.parquet", "tables")
    try:
        with path.open("rb") as stream:
            schema = parquet.read_schema(stream)
    except arrow.ArrowException, OSError:
        return False
    return b"lexicon_sources" in (schema.metadata or {}) and is_flat_table(kind, schema.names)


class ParquetWriter(TableWriter):
    """A Parquet file cannot be continued after a kill, so Arrow batches are spooled and joined at the end."""

    output_kinds = tuple(OutputKind(f"Parquet table of {kind}", partial(_has_signature, kind)) for kind in COLUMNS)

    def __init__(self, provenance: Provenance, options: Options) -> None:
        super().__init__(provenance, options)
        self._arrow = require("pyarrow", "tables")

    def spools(self) -> Sequence[Path]:
        return [draft.with_suffix(".arrows") for draft in self.drafts]

    def encode(self, chunk: Chunk, batch: Batch) -> Sequence[bytes]:
        parts = []
        options = self._arrow.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
        for kind in COLUMNS:
            rows, sink = record_batch(kind, chunk), self._arrow.BufferOutputStream()
            with self._arrow.ipc.new_stream(sink, rows.schema, options=options) as stream:
                stream.write_batch(rows)
            parts.append(sink.getvalue().to_pybytes())
        return parts

    def finish(self) -> Sequence[Path]:
        arrow, parquet = self._arrow, require("pyarrow.parquet", "tables")
        options = arrow.ipc.IpcReadOptions(use_threads=False)
        for kind, spool, draft in zip(COLUMNS, self.spools(), self.drafts, strict=True):
            schema = arrow_schema(kind, self.metadata_columns, self.provenance.to_dict())
            with (
                spool.open("rb") as source,
                open(draft, "wb", opener=open_private) as sink,
                parquet.ParquetWriter(sink, schema) as file,
            ):
                while source.peek(1):
                    group, rows = [schema.empty_table()], 0
                    while rows < _ROWS_IN_A_GROUP and source.peek(1):
                        group.append(arrow.ipc.open_stream(source, options=options).read_all())
                        rows += len(group[-1])
                    file.write_table(arrow.concat_tables(group, promote_options="default"))
        return self.drafts
