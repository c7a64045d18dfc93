"""One HTML page to look at."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import orjson

from termino.document import Document
from termino.io.overwrite import OutputKind
from termino.io.permissions import open_private
from termino.lexicon.database import Database
from termino.outputs.chunks import Chunk
from termino.outputs.writer import Options, Provenance, Writer
from termino.report.markup import Palette, note_html, text_html
from termino.report.page import Part, concepts_in, is_page, page

_COMFORTABLE_NOTES = 2000


class HtmlWriter(Writer):
    """The page ends with the concepts of all its notes, so it is assembled from a spool."""

    output_kinds = (OutputKind("results page", partial(is_page, "report")),)

    def __init__(self, provenance: Provenance, options: Options) -> None:
        super().__init__(provenance, options)
        self._palette = Palette(provenance.schema)
        self._notes = 0

    def spools(self) -> Sequence[Path]:
        return [self.drafts[0].with_suffix(".spool")]

    def warnings(self, chunk: Chunk) -> Iterable[str]:
        self._notes += len(chunk.notes)
        if self._notes > _COMFORTABLE_NOTES:
            yield f"a page of over {_COMFORTABLE_NOTES:,} notes is slow to open; for an archive, write a .db file"

    def render(self, documents: Sequence[Document]) -> Sequence[bytes]:
        html = "".join(note_html(document, [text_html(document, self._palette)]) for document in documents)
        return [orjson.dumps([html, concepts_in(documents)], option=orjson.OPT_APPEND_NEWLINE)]

    def finish(self) -> Sequence[Path]:
        lexicon = Database(self.provenance.lexicon_path)
        with self.spools()[0].open("rb") as spool, open(self.drafts[0], "wb", opener=open_private) as draft:
            parts = (Part(*orjson.loads(line)) for line in spool)
            draft.writelines(piece.encode() for piece in page(parts, self.provenance.summary(), lexicon))
        return self.drafts
