"""Choosing whether a pipe of notes is streamed, and otherwise how much of it may be buffered."""

import re

from termino.files import is_text
from termino.limits import MAX_PIPE_BYTES
from termino.text.tokens import MAX_NOTE_CHARACTERS

_JSON_LINE = re.compile(r'\{\s*"(?!.*[,:\[{]\s*\n)')  # not the first line of an indented object
_JSON_START = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*[\[{][\s\0]*(?:[\"{]|\Z)")
_MAX_NOTE_BYTES = 4 * MAX_NOTE_CHARACTERS


def choose_pipe_limit(input_format: str | None, first_line: bytes) -> int | None:
    """Return how many bytes of a pipe of text or JSON may be buffered, or None for JSON Lines, which is streamed."""
    if input_format == "text":
        return _MAX_NOTE_BYTES
    # The line may be truncated inside its last character.
    line = first_line.decode("utf-8-sig", "surrogateescape").lstrip()
    if _JSON_LINE.match(line) and is_text(line[:-3]):
        return None
    return MAX_PIPE_BYTES if input_format or _JSON_START.match(first_line) else _MAX_NOTE_BYTES
