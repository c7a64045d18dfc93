"""The page of an evaluation: each note's gold annotations beside those found."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

from termino.document import Document
from termino.evaluation.alignment import SameConcept
from termino.evaluation.display import TITLES, evaluation_text
from termino.evaluation.evaluation import Evaluation
from termino.evaluation.verdicts import entity_verdicts, relation_verdicts
from termino.io.overwrite import OutputKind
from termino.lexicon.database import Database
from termino.report.markup import Palette, Verdicts, escape, note_html, text_html
from termino.report.page import Part, concepts_in, is_page, page
from termino.schema import Schema

COMPARISON_PAGE = OutputKind("evaluation page", partial(is_page, "comparison"))

_BREAK = re.compile(r"\.\s+(?=[A-Z])|\n(?=\S)")
_ROW_CHARACTERS = 250  # at least


def write_comparison(evaluation: Evaluation, path: Path, lexicon: Path | None = None, versions: str = "") -> None:
    figures = "".join(
        f"<span>{TITLES[name]} <b>{100 * scores.overall.f1:.1f}</b></span>"
        for name, scores in evaluation.scores.items()
    )
    tables = escape(evaluation_text(evaluation))
    lead = f'<details class="scores"><summary>F1 {figures}</summary><pre>{tables}</pre></details>'
    pieces = page(_parts(evaluation), versions, Database(lexicon) if lexicon else None, "comparison", lead)
    with path.open("w", encoding="utf-8", errors="replace", newline="") as stream:
        stream.writelines(pieces)


def _parts(evaluation: Evaluation) -> Iterator[Part]:
    documents = [*evaluation.gold, *evaluation.predicted]
    palette = Palette(Schema.load(), (entity.type for document in documents for entity in document.entities))
    for gold, found in zip(evaluation.gold, evaluation.predicted, strict=True):
        of_gold, of_found = _sides(gold, found, evaluation.concepts)
        cuts = _cuts(gold, found)
        rows = (
            text_html(left, palette, "Gold", of_gold) + text_html(right, palette, "Found", of_found)
            for left, right in zip(_rows(gold, cuts), _rows(found, cuts), strict=True)
        )
        yield Part(note_html(gold, rows), concepts_in([gold, found]))


def _sides(gold: Document, found: Document, concepts: SameConcept | None) -> tuple[Verdicts, Verdicts]:
    entities, (of_gold, of_found) = list(entity_verdicts(gold, found, concepts)), relation_verdicts(gold, found)
    return (
        Verdicts({each.gold.id: each.kind for each in entities if each.gold}, of_gold),
        Verdicts({each.predicted.id: each.kind for each in entities if each.predicted}, of_found),
    )


def _cuts(gold: Document, found: Document) -> list[int]:
    """Where rows start, so that the sides stay level: at breaks in the text that no mention or relation crosses."""
    crossed = bytearray(len(gold.text) + 1)
    for document in (gold, found):
        spans = {entity.id: (entity.start, entity.end) for entity in document.entities}
        for edges in [*spans.values(), *(spans[each.arg1] + spans[each.arg2] for each in document.relations)]:
            crossed[min(edges) + 1 : max(edges)] = b"\1" * (max(edges) - min(edges) - 1)
    cuts = [0]
    for match in _BREAK.finditer(gold.text):
        if not crossed[match.end()] and match.end() - cuts[-1] >= _ROW_CHARACTERS:
            cuts.append(match.end())
    return cuts


def _rows(document: Document, cuts: list[int]) -> list[Document]:
    rows = [Document(document.id, document.text[start:end]) for start, end in pairwise([*cuts, len(document.text)])]
    row_of = {entity.id: bisect(cuts, entity.start) - 1 for entity in document.entities}
    for entity in document.entities:
        cut = cuts[row_of[entity.id]]
        fragments = entity.fragments and [(start - cut, end - cut) for start, end in entity.fragments]
        moved = replace(entity, start=entity.start - cut, end=entity.end - cut, fragments=fragments)
        rows[row_of[entity.id]].entities.append(moved)
    for relation in document.relations:
        rows[row_of[relation.arg1]].relations.append(relation)
    return rows
