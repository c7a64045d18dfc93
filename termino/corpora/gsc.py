"""HPO GSC+: blocks of an id line, a text line, and rows of start, end, text and concept."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from termino.corpora.concept_ids import split_ids
from termino.corpora.draft import UNTYPED, Draft, Mention
from termino.corpora.sources import numbered_lines
from termino.errors import InputError

ROW = re.compile(r"(\d+)\t(\d+)\t([^\t]*)\t([^\t]*)(?:\t.*)?")


def read_gsc(path: Path, text: str) -> Iterator[Draft]:
    for filled, block in groupby(numbered_lines(text), lambda numbered: bool(numbered[1].strip())):
        if not filled:
            continue
        (first, name), *rest = block
        if not rest or len(name.split()) > 1 or (rest[1:] and "\t" not in rest[1][1]):
            raise InputError(path, "a block is a line with its id, a line with its text, and then its rows", first)
        draft = Draft(name.strip(), rest[0][1], path, first)
        for number, line in rest[1:]:
            if row := ROW.fullmatch(line):
                span = int(row[1]), int(row[2])
                draft.mentions.append(Mention(UNTYPED, [span], number, None, row[3], split_ids(row[4])))
            else:
                draft.drop("line", "it is not a row of start, end, text and concept", "", number, fault=True)
        yield draft
