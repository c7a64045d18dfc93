"""Every score that a gold standard allows, and agreement between two sets of annotations."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from termino.document import FLAGS, Document
from termino.errors import TerminoError
from termino.evaluation.alignment import SameConcept
from termino.evaluation.concepts import ConceptComparer
from termino.evaluation.scope import Scope
from termino.evaluation.scores import Scores
from termino.evaluation.scoring import score_entities, score_flags, score_relations


@dataclass
class Evaluation:
    """`scores` has "exact" and "overlap", and where the gold standard allows, "exact_id", "overlap_id", "flags",
    "relations" and "relations_corrected". The documents are as they were scored.
    """

    scores: dict[str, Scores]
    gold: list[Document]
    predicted: list[Document]
    remarks: list[str] = field(default_factory=list)
    concepts: SameConcept | None = None  # None where the gold standard has no ids

    @classmethod
    def pooled(cls, folds: Sequence[Evaluation]) -> Evaluation:
        """The folds as one test set. Their remarks, which count each fold's own predictions, are left behind."""
        return cls(
            {name: Scores.pooled(fold.scores[name] for fold in folds) for name in folds[0].scores},
            [document for fold in folds for document in fold.gold],
            [document for fold in folds for document in fold.predicted],
            concepts=folds[0].concepts,
        )

    def to_dict(self) -> dict[str, Any]:
        scores = {name: scores.to_dict() for name, scores in self.scores.items()}
        return {"documents": len(self.gold), "scores": scores, "remarks": self.remarks}


def evaluate(
    gold: Sequence[Document],
    predicted: Sequence[Document],
    scope: Scope | None = None,
    concepts: SameConcept | None = None,
    corpus: Sequence[Document] | None = None,
) -> Evaluation:
    """Score documents that come in the same order. Where `gold` is one fold, give the whole as `corpus`."""
    scope = scope or Scope()
    wanted, given, remarks = scope.apply(gold, predicted, corpus)
    whole = wanted if corpus is None else scope.apply(corpus, predicted)[0]
    scores = {"exact": score_entities(wanted, given), "overlap": score_entities(wanted, given, overlap=True)}
    if any(entity.concept for document in whole for entity in document.entities):
        concepts = concepts or ConceptComparer()
        scores["exact_id"] = score_entities(wanted, given, concepts=concepts)
        scores["overlap_id"] = score_entities(wanted, given, overlap=True, concepts=concepts)
    else:
        concepts = None
    if any(getattr(entity, flag) for document in whole for entity in document.entities for flag in FLAGS):
        scores["flags"] = score_flags(wanted, given, whole)
    if any(document.relations for document in whole):
        scores["relations"] = score_relations(wanted, given)
        scores["relations_corrected"] = score_relations(wanted, given, shared_only=True)
    return Evaluation(scores, wanted, given, remarks, concepts)


def agreement(first: Sequence[Document], second: Sequence[Document]) -> Evaluation:
    """IAA is the F1 of one set against the other, on the documents that both have. Nothing is out of scope."""
    pairs = [(one, other) for one, other in zip(first, counterparts(first, second), strict=True) if other]
    ones, others = [one for one, _ in pairs], [other for _, other in pairs]
    evaluation = evaluate(ones, others, Scope(nested=True), corpus=ones + others)
    if unpaired := len(first) + len(second) - 2 * len(pairs):
        evaluation.remarks.append(f"Documents that only one set has are not scored ({unpaired:,}).")
    return evaluation


def counterparts(gold: Sequence[Document], others: Sequence[Document]) -> list[Document | None]:
    """For each gold document, the other with its text. Formats name documents differently, so ids only break ties."""
    by_text: defaultdict[str, dict[str, Document]] = defaultdict(dict)
    for other in others:
        by_text[other.text.rstrip()][other.id] = other
    found = [by_text[document.text.rstrip()].pop(document.id, None) for document in gold]
    for place, document in enumerate(gold):
        if not found[place] and (spare := by_text[document.text.rstrip()]):
            found[place] = spare.pop(next(iter(spare)))
    unused = {id_ for spare in by_text.values() for id_ in spare}
    for document, counterpart in zip(gold, found, strict=True):
        if not counterpart and document.id in unused:
            raise TerminoError(
                f"document {document.id} has a different text in each set, so offsets cannot be compared"
            )
    if not any(found):
        raise TerminoError("the two sets have no text in common")
    return found
