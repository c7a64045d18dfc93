"""Each disagreement with the gold standard, in its context."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from termino.document import Document, Entity
from termino.evaluation.evaluation import Evaluation
from termino.evaluation.scoring import Triple
from termino.evaluation.verdicts import CORRECT, Verdict, entity_verdicts, relation_verdicts

_CONTEXT = 40  # characters on each side


class Mistake(NamedTuple):
    document: str
    start: int
    end: int
    kind: str  # missed, spurious, wrong span, wrong type, wrong id, missed relation or spurious relation
    gold: str
    predicted: str
    context: str


def mistakes(evaluation: Evaluation) -> Iterator[Mistake]:
    for gold, predicted in zip(evaluation.gold, evaluation.predicted, strict=True):
        verdicts = entity_verdicts(gold, predicted, evaluation.concepts)
        yield from sorted(_entity_mistake(gold, verdict) for verdict in verdicts if verdict.kind != CORRECT)
        for document, of_relations in zip((gold, predicted), relation_verdicts(gold, predicted), strict=True):
            yield from _relation_mistakes(document, of_relations)


def _entity_mistake(gold: Document, verdict: Verdict) -> Mistake:
    place = verdict.gold or verdict.predicted
    assert place
    sides = _described(verdict.gold), _described(verdict.predicted)
    return Mistake(gold.id, place.start, place.end, verdict.kind, *sides, _context(gold.text, place.start, place.end))


def _relation_mistakes(document: Document, verdicts: Mapping[Triple, str]) -> Iterator[Mistake]:
    entities = {entity.id: entity for entity in document.entities}
    for (name, arg1, arg2), kind in verdicts.items():
        if kind != CORRECT:
            one, two = entities[arg1], entities[arg2]
            start, end = min(one.start, two.start), max(one.end, two.end)
            described = _one_line(f"{name}({one.text}, {two.text})")
            sides = (described, "") if kind == "missed" else ("", described)
            yield Mistake(document.id, start, end, f"{kind} relation", *sides, _context(document.text, start, end))


def _described(entity: Entity | None) -> str:
    return _one_line(f'{entity.type} "{entity.text}" {entity.concept or ""}') if entity else ""


def _context(text: str, start: int, end: int) -> str:
    return _one_line(f"{text[max(start - _CONTEXT, 0) : start]}[[{text[start:end]}]]{text[end : end + _CONTEXT]}")


def _one_line(text: str) -> str:
    """Control characters go too, since the text is bound for a terminal."""
    return " ".join("".join(char if char.isprintable() else " " for char in text).split())
