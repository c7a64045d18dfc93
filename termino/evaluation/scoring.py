"""Scores for entities, flags and relations. Gold and predicted documents come in the same order.

These count everything that they are given: `Scope` first removes what a corpus cannot judge.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from termino.document import FLAGS, Document, Entity
from termino.evaluation.alignment import SameConcept, align
from termino.evaluation.scores import Counts, Scores

Triple = tuple[str, str, str]  # a relation's type and the ids of its arguments


def score_entities(
    gold: Sequence[Document],
    predicted: Sequence[Document],
    *,
    overlap: bool = False,
    concepts: SameConcept | None = None,
) -> Scores:
    """Span and type must agree, and with `concepts` the id too."""
    documents = []
    for wanted, given in zip(gold, predicted, strict=True):
        correct = [entity for entity, _ in align(wanted.entities, given.entities, overlap, concepts)]
        documents.append(_tally(*([each.type for each in side] for side in (correct, given.entities, wanted.entities))))
    return Scores(documents)


def score_flags(
    gold: Sequence[Document], predicted: Sequence[Document], corpus: Sequence[Document] | None = None
) -> Scores:
    """On the mentions whose span and type were found, each flag for the types that the corpus ever gives it."""
    labelled = [entity for document in corpus or gold for entity in document.entities]
    used = {(flag, entity.type) for entity in labelled for flag in FLAGS if getattr(entity, flag)}

    def raised(*entities: Entity) -> list[str]:
        return [flag for flag in FLAGS if all(getattr(each, flag) and (flag, each.type) in used for each in entities)]

    documents = []
    for wanted, given in zip(gold, predicted, strict=True):
        pairs = align(wanted.entities, given.entities)
        documents.append(
            _tally(
                (flag for pair in pairs for flag in raised(*pair)),
                (flag for _, entity in pairs for flag in raised(entity)),
                (flag for entity, _ in pairs for flag in raised(entity)),
            )
        )
    return Scores(documents)


def score_relations(
    gold: Sequence[Document], predicted: Sequence[Document], *, overlap: bool = False, shared_only: bool = False
) -> Scores:
    """Type, direction and both arguments must agree.

    `shared_only` counts just the relations between entities that both sides have: corrected IAA.
    """
    documents = []
    for wanted, given in zip(gold, predicted, strict=True):
        as_gold = {other.id: entity.id for entity, other in align(wanted.entities, given.entities, overlap)}
        expected, found = triples(wanted), triples(given)
        translated = {(name, as_gold[one], as_gold[two]) for name, one, two in _between(found, set(as_gold))}
        if shared_only:
            expected, found = _between(expected, set(as_gold.values())), translated
        documents.append(_tally(*([name for name, _, _ in side] for side in (expected & translated, found, expected))))
    return Scores(documents)


def triples(document: Document) -> set[Triple]:
    return {(relation.type, relation.arg1, relation.arg2) for relation in document.relations}


def _between(relations: set[Triple], ids: set[str]) -> set[Triple]:
    return {triple for triple in relations if triple[1] in ids and triple[2] in ids}


def _tally(*sides: Iterable[str]) -> dict[str, Counts]:
    correct, predicted, gold = map(Counter, sides)
    return {name: Counts(correct[name], predicted[name], gold[name]) for name in predicted | gold}
