"""CoNLL columns: a token first and its tag last on each line, in IOB1, IOB2, BIOES or BILOU."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from termino.corpora.draft import UNTYPED, Draft, Mention
from termino.corpora.sources import numbered_lines
from termino.errors import InputError

DOCUMENT_START = "-DOCSTART-"
ROW = re.compile(r"\s*(\S[^\t]*?(?=\t)|\S+)(?:\s.*)?\s(?:O|([BIESLU])(?:-(\S+))?)\s*")
_LABEL_STUDIO = " -X- _ "  # its export has one -DOCSTART-, and then a block for each task
_Sentence = list[tuple[int, str]]


def is_comment(line: str) -> bool:
    return line.startswith("#") and not ROW.fullmatch(line)


def read_conll(path: Path, text: str) -> Iterator[Draft]:
    """Tokens are joined by spaces and sentences by line ends. With no -DOCSTART-, each sentence is a document."""
    has_documents = text.count(DOCUMENT_START) > (1 if _LABEL_STUDIO in text else 0)
    documents: list[list[_Sentence]] = [[]]
    lines = (numbered for numbered in numbered_lines(text) if not is_comment(numbered[1]))
    for kind, group in groupby(lines, lambda numbered: _kind(numbered[1])):
        if kind == "start" or (kind == "token" and not has_documents):
            documents.append([])
        if kind == "token":
            documents[-1].append(list(group))
    for number, sentences in enumerate(filter(None, documents), 1):
        yield _document(path, f"{path.stem}-{number}", sentences)


def _kind(line: str) -> str:
    return "start" if line.startswith(DOCUMENT_START) else "token" if line.strip() else "blank"


def _document(path: Path, name: str, sentences: list[_Sentence]) -> Draft:
    mentions: list[Mention] = []
    lines, start = [], 0
    for sentence in sentences:
        tokens, current = [], None
        for number, line in sentence:
            if not (row := ROW.fullmatch(line)):
                raise InputError(path, "a CoNLL line needs a token first and a tag such as O or B-Type last", number)
            token, position, label = row[1].strip(), row[2], row[3] or UNTYPED
            end = start + len(token)
            if current and position in ("I", "E", "L") and current.type == label:
                current.spans = [(current.spans[0][0], end)]
            elif position:
                mentions.append(current := Mention(label, [(start, end)], number))
            if position not in ("B", "I"):
                current = None
            tokens.append(token)
            start = end + 1
        lines.append(" ".join(tokens))
    return Draft(name, "\n".join(lines), path, sentences[0][0][0], mentions)
