"""Writing a corpus as JSON Lines, CoNLL or PubTator, with an account of what the format cannot hold."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from termino.corpora.brat_writer import BRAT_COLLECTION, standoff, write_files
from termino.corpora.concept_ids import NO_CONCEPT
from termino.corpora.conll import DOCUMENT_START
from termino.corpora.report import Loss, Report
from termino.document import FLAGS, Document, Entity
from termino.errors import InputError
from termino.io.output import Output
from termino.io.overwrite import OutputKind

Drop = Callable[[str, str], None]  # takes the kind and the label of what is left out

OUTPUT_KINDS = {
    "brat": BRAT_COLLECTION,
    "jsonl": OutputKind("JSON Lines corpus"),
    "conll": OutputKind("CoNLL corpus"),
    "pubtator": OutputKind("PubTator corpus"),
}

_FORMAT_OF = {".jsonl": "jsonl", ".conll": "conll", ".iob": "conll", ".pubtator": "pubtator", "": "brat"}
_TOKEN = re.compile(r"\w+|\S")
_SENTENCE_GAP = re.compile(r"[\r\n]|(?<=[.?!]) +(?=[A-Z])")
_TITLE_END = re.compile(r"[\r\n]|(?<=[.?!]) (?=\S)")
_BREAK = re.compile(r"[\t\r\n]")


def infer_format(path: Path) -> str:
    """Return the key of `OUTPUT_KINDS` that the suffix of `path` names. No suffix means brat."""
    if (format_name := _FORMAT_OF.get(path.suffix.lower())) is None:
        raise InputError(path, "end the name in .jsonl, .conll or .pubtator, name a folder for brat, or give --to")
    return format_name


def write_corpus(documents: Sequence[Document], output: Output, form: str) -> Report:
    """Write the documents in the format `form`, a key of `OUTPUT_KINDS`, and return what it cannot hold."""
    report = Report()

    def drop(kind: str, label: str) -> None:
        report.losses.append(Loss(kind, f"{form} has no place for it", label, output.path))

    if form in ("brat", "conll"):
        for document in documents:
            for label, *_ in document.metadata.get("concept_relations", ()):
                drop("relation", label)
    with output.write() as path:
        if form == "brat":
            write_files(path, ((document.id, document.text, standoff(document)) for document in documents))
        else:
            iter_lines = {"jsonl": _jsonl_lines, "conll": _conll_lines, "pubtator": _pubtator_lines}[form]
            with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream:
                stream.writelines(f"{line}\n" for document in documents for line in iter_lines(document, drop))
    return report


def _jsonl_lines(document: Document, drop: Drop) -> Iterator[str]:
    yield json.dumps(document.to_dict(), ensure_ascii=False)


def _plain_entities(document: Document, drop: Drop) -> Iterator[Entity]:
    """For formats that have only continuous spans, with no attributes and no links between them."""
    for relation in document.relations:
        drop("relation", relation.type)
    for entity in document.entities:
        if entity.fragments:
            drop("discontinuous entity", entity.type)
            continue
        for name in [*(entity.attributes or ()), *(flag for flag in FLAGS if getattr(entity, flag))]:
            drop("attribute", name)
        yield entity


def _pubtator_lines(document: Document, drop: Drop) -> Iterator[str]:
    """Line ends become spaces, one for one, so offsets hold."""
    name, text = re.sub(r"[|\s]", "_", document.id) or "_", _BREAK.sub(" ", document.text)
    cut = match.start() if (match := _TITLE_END.search(document.text)) else len(text)
    yield f"{name}|t|{text[:cut]}"
    yield f"{name}|a|{text[cut + 1 :]}"
    for entity in _plain_entities(document, drop):
        cells = entity.start, entity.end, entity.text, entity.type, entity.concept or NO_CONCEPT
        yield "\t".join([name, *(_BREAK.sub(" ", str(cell)) for cell in cells)])
    for relation in document.metadata.get("concept_relations", ()):
        yield "\t".join([name, *relation])
    yield ""


def _conll_lines(document: Document, drop: Drop) -> Iterator[str]:
    """IOB2. Tokens are cut at the edges of entities, and no sentence ends inside one."""
    text, labels = document.text, {}
    edges = [0]
    for entity in sorted(_plain_entities(document, drop), key=lambda entity: (entity.start, -entity.end)):
        if entity.start < edges[-1]:
            drop("overlapping entity", entity.type)
            continue
        if entity.concept:
            drop("concept id", entity.type)
        labels[entity.start, entity.end] = "_".join(entity.type.split())
        edges += [entity.start, entity.end]
    yield from (f"{DOCUMENT_START}\tO", "")
    before = None
    for span in pairwise([*edges, len(text)]):
        label = labels.get(span)
        for place, token in enumerate(_TOKEN.finditer(text, *span)):
            if before and not (label and place) and _SENTENCE_GAP.search(text, before.end(), token.start() + 1):
                yield ""
            yield f"{token[0]}\t{'I' if place else 'B'}-{label}" if label else f"{token[0]}\tO"
            before = token
    yield ""
