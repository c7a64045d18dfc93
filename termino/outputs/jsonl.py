"""JSON Lines: one document a line, in the shape that is also read."""

import re
from collections.abc import Sequence
from pathlib import Path

import orjson

from termino.document import Document
from termino.files import open_bytes
from termino.inputs.rows import VERSIONS_KEY
from termino.io.overwrite import OutputKind
from termino.limits import bounded_lines
from termino.outputs.writer import Writer

# JSON allows these in a string, but terminals act on some, and some readers end a line at others.
_UNSAFE = re.compile(rb"\x7f|\xc2[\x80-\x9f]|\xe2\x80[\xa8\xa9]")
_LINE_END = re.compile(rb'\],"termino":\{"termino":"[^\n]*"mode":"\w+"\}\}\n\Z')
_LINE_END_BYTES = 2000


def _has_signature(path: Path) -> bool:
    """Every line must be as it was written: another program's JSON has other spacing, or lacks the versions."""
    with open_bytes(path) as stream:
        return all(_LINE_END.search(line[-_LINE_END_BYTES:]) for line in bounded_lines(path, stream))


class JsonLinesWriter(Writer):
    output_kinds = (OutputKind("JSON Lines results file", _has_signature),)
    can_stream = True

    def render(self, documents: Sequence[Document]) -> Sequence[bytes]:
        return [b"".join(map(self._line, documents))]

    def _line(self, document: Document) -> bytes:
        row = document.to_dict()
        row[VERSIONS_KEY] = self.provenance.versions
        line = orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE)
        return line if line.isascii() and 0x7F not in line else _UNSAFE.sub(_escape, line)


def _escape(match: re.Match[bytes]) -> bytes:
    return b"\\u%04x" % ord(match[0].decode())
