"""Lines, JSON values and XML elements of a corpus file, each with its line number."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from termino.errors import InputError
from termino.limits import DEEPEST, TOO_DEEP, is_too_deep

_LINE_END = re.compile(r"\r{0,2}\n|\r")
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, this leaves form feeds and Unicode separators inside their lines."""
    return _LINE_END.split(text)


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    return enumerate(split_lines(text), 1)


def companion(path: Path, suffix: str, folder: str) -> Path | None:
    """The file of the same name with another ending: beside `path`, or in a sister folder."""
    places = (path.parent, path.absolute().parent.parent / folder)
    files = (place / f"{path.stem}{ending}" for place in places for ending in (suffix, suffix.upper()))
    return next((file for file in files if file.is_file()), None)


def text_file_for(path: Path) -> Path:
    if found := companion(path, ".txt", "txt"):
        return found
    raise InputError(path, f"its text is missing: put {path.stem}.txt beside it")


def json_records(path: Path, text: str) -> Iterator[tuple[int, Any]]:
    """The items of a JSON list, or values that follow one another, on a line each or not."""
    decoder = json.JSONDecoder()
    body = text.rstrip()
    place = 0
    if body.lstrip().startswith("["):
        if not body.endswith("]"):
            raise InputError(path, "not valid JSON: the list is never closed", body.count("\n") + 1)
        place, body = body.index("[") + 1, body[:-1]
    line, counted = 1, 0
    while (gap := _BETWEEN_VALUES.match(body, place)) and (start := gap.end()) < len(body):
        line += body.count("\n", counted, start)
        counted = start
        try:
            value, place = decoder.raw_decode(body, start)
        except json.JSONDecodeError as error:
            raise InputError(path, f"not valid JSON: {error.msg.removesuffix(' at')}", error.lineno) from error
        except RecursionError as error:
            raise InputError(path, TOO_DEEP, line) from error
        except ValueError as error:
            raise InputError(path, "a number in the record that starts here has too many digits", line) from error
        if is_too_deep(value):
            raise InputError(path, TOO_DEEP, line)
        yield line, value


def parse_xml(path: Path, text: str) -> tuple[Element, dict[Element, int]]:
    """The root and each element's line, which ElementTree's own parser does not keep."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    lines: dict[Element, int] = {}
    depth = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        line = lines[builder.start(tag, attributes)] = parser.CurrentLineNumber + skipped
        if (depth := depth + 1) > DEEPEST:
            raise InputError(path, TOO_DEEP, line)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    body = text.lstrip()
    skipped = text.count("\n", 0, len(text) - len(body))
    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(body, True)
    except expat.ExpatError as error:
        raise InputError(path, f"not valid XML: {expat.ErrorString(error.code)}", error.lineno + skipped) from error
    return builder.close(), lines
