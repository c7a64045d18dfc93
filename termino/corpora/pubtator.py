"""PubTator: "ID|t|title" and "ID|a|abstract", then a row of tab-separated cells for each mention."""

import re
from collections.abc import Iterator
from pathlib import Path

from termino.corpora.concept_ids import split_ncbi_ids
from termino.corpora.draft import Draft, Mention
from termino.corpora.sources import numbered_lines
from termino.errors import InputError

TEXT_LINE = re.compile(r"([^|\t]+)\|([ta])\|(.*)", re.DOTALL)


def read_pubtator(path: Path, text: str) -> Iterator[Draft]:
    draft: Draft | None = None
    for number, line in numbered_lines(text):
        if not line.strip():
            continue
        if match := TEXT_LINE.fullmatch(line):
            name, part, words = match[1].strip("\ufeff "), match[2], match[3]
            if draft and part == "a" and name == draft.id:
                draft.text += f" {words}" if words else ""
                continue
            if draft:
                yield draft
            draft = Draft(name, words, path, number)
        elif draft:
            _read_row(draft, number, [cell.strip() for cell in line.split("\t")])
        else:
            raise InputError(path, "a PubTator file starts with a title, as in ID|t|Title", number)
    if draft:
        yield draft


def _read_row(draft: Draft, number: int, cells: list[str]) -> None:
    match cells:
        case [name, _, *_] if name != draft.id:
            draft.drop("line", "its document id is not that of the text above it", "", number, fault=True)
        case [_, start, end, quoted, label, *rest] if start.isdecimal() and end.isdecimal() and label:
            concepts = split_ncbi_ids(rest[0]) if rest else []
            draft.mentions.append(Mention(label, [(int(start), int(end))], number, None, quoted, concepts))
        case [_, label, first, second, *_] if label[:1].isalpha():
            draft.add_concept_relation(label, first, second)
        case _:
            draft.drop("line", "it is not a PubTator row", "", number, fault=True)
