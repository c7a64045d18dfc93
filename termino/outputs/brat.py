"""A brat collection, to correct and train on."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import orjson

from termino.corpora.brat_writer import BRAT_COLLECTION, standoff, write_files
from termino.document import FLAGS, Document
from termino.io.permissions import PRIVATE_DIRECTORY_MODE
from termino.outputs.writer import Writer


class BratWriter(Writer):
    """Files are made at the end, from a spool: a name depends on all those before it."""

    output_kinds = (replace(BRAT_COLLECTION, name="brat collection of results"),)

    def spools(self) -> Sequence[Path]:
        return [self.drafts[0].with_suffix(".spool")]

    def render(self, documents: Sequence[Document]) -> Sequence[bytes]:
        rows = ((document.id, document.text, standoff(document)) for document in documents)
        return [b"".join(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)]

    def finish(self) -> Sequence[Path]:
        folder = self.drafts[0]
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(PRIVATE_DIRECTORY_MODE)
        (folder / "annotation.conf").write_bytes("\n".join([*self._configuration(), ""]).encode())
        with self.spools()[0].open("rb") as spool:
            write_files(folder, map(orjson.loads, spool))
        return self.drafts

    def _configuration(self) -> Iterator[str]:
        schema = self.provenance.schema
        yield from (f"# {self.provenance.summary()}", "[entities]", *schema.entities, "[relations]")
        for name, relation in schema.relations.items():
            yield f"{name}\tArg1:{'|'.join(relation.arg1)}, Arg2:{'|'.join(relation.arg2)}"
        yield from ("<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>", "[events]", "[attributes]")
        yield from (f"{flag}\tArg:<ENTITY>" for flag in FLAGS)
