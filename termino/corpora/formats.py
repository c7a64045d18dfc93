"""Telling a file's format from what it holds, and handing it to its reader."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from termino.corpora import bioc, conll, gsc, pubtator
from termino.corpora.brat import read_brat
from termino.corpora.doccano import is_doccano, read_doccano
from termino.corpora.draft import Draft
from termino.corpora.gate import read_gate
from termino.corpora.i2b2 import read_i2b2
from termino.corpora.jsonl import read_jsonl
from termino.corpora.label_studio import is_label_studio, read_label_studio
from termino.corpora.phee import is_phee, read_phee
from termino.corpora.sources import json_records, parse_xml, split_lines
from termino.errors import InputError
from termino.files import read_text

FORMATS = "brat, PubTator, BioC, CoNLL, GATE XML, i2b2, doccano, Label Studio, PHEE, GSC+ or termino's JSON Lines"
STANDOFF_READERS = {".ann": read_brat, ".con": read_i2b2}
_UNKNOWN = f"this is not an annotated corpus in {FORMATS}"
_SNIFFED_CHARACTERS = 200_000


class UnknownFormatError(InputError):
    """In a folder such a file is counted and passed over."""


def read_drafts(path: Path, name: str) -> Iterator[Draft]:
    """The documents of a file. `name` is the id for formats that have a file to a document."""
    if reader := STANDOFF_READERS.get(path.suffix.lower()):
        yield reader(path, name)
        return
    text = read_text(path)
    lines = [line for line in split_lines(text[:_SNIFFED_CHARACTERS]) if line.strip()]
    columns = [line for line in lines if not conll.is_comment(line)][:20]
    if not columns:
        raise UnknownFormatError(path, "the file is empty")
    if columns[0].startswith(conll.DOCUMENT_START) or _mostly_conll(columns):
        yield from conll.read_conll(path, text)
    elif lines[0].lstrip().startswith("<"):
        yield from _read_xml(path, text, name)
    elif "".join("".join(lines[:2])[:200].split()).startswith(("{", "[{", "[]")):
        yield from _read_json(path, text)
    elif any(map(pubtator.TEXT_LINE.fullmatch, columns)):
        yield from pubtator.read_pubtator(path, text)
    elif any(map(gsc.ROW.fullmatch, columns)):
        yield from gsc.read_gsc(path, text)
    else:
        raise UnknownFormatError(path, _UNKNOWN)


def _mostly_conll(lines: list[str]) -> bool:
    return 2 * sum(len(line) < 500 and bool(conll.ROW.fullmatch(line)) for line in lines) > len(lines)


@contextmanager
def _shape_of_record(path: Path, line: int) -> Iterator[None]:
    """Readers index records as their format describes them; this names the place of one that differs."""
    try:
        yield
    except KeyError as error:
        raise InputError(path, f"the record that starts here lacks {error}", line) from error
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = "the record that starts here has a value of the wrong kind, such as an offset that is not a number"
        raise InputError(path, cause, line) from error


def _read_xml(path: Path, text: str, name: str) -> Iterator[Draft]:
    root, lines = parse_xml(path, text)
    if root.tag == "GateDocument":
        with _shape_of_record(path, lines[root]):
            yield read_gate(path, root, lines, name)
    elif root.tag == "collection":
        for element in root.iterfind("document"):
            with _shape_of_record(path, lines[element]):
                yield bioc.read_bioc(path, lines[element], bioc.record_of(element, lines))
    else:
        raise UnknownFormatError(path, _UNKNOWN)


def _read_json(path: Path, text: str) -> Iterator[Draft]:
    for number, (line, record) in enumerate(json_records(path, text), 1):
        with _shape_of_record(path, line):
            if (documents := bioc.documents_in(record)) is not None:
                yield from (bioc.read_bioc(path, line, each) for each in documents)
            else:
                yield _read_record(path, line, record, f"{path.stem}-{number}")


def _read_record(path: Path, line: int, record: dict[str, Any], name: str) -> Draft:
    draft = Draft(name if record.get("id") is None else str(record["id"]), "", path, line)
    if is_phee(record):
        read_phee(draft, record)
    elif is_label_studio(record):
        read_label_studio(draft, record)
    elif is_doccano(record):
        read_doccano(draft, record)
    else:
        read_jsonl(draft, record)
    if not all(isinstance(text, str) for text in (draft.text, *(each.quoted or "" for each in draft.mentions))):
        raise InputError(path, '"text" must be a string', line)
    return draft
