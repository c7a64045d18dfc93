"""Scoring predictions against a gold standard."""

from termino.evaluation.concepts import ConceptComparer
from termino.evaluation.evaluation import Evaluation, agreement, evaluate
from termino.evaluation.folds import cross_validate, mean_over_folds, split_folds
from termino.evaluation.scope import Scope, unlabelled
from termino.evaluation.scores import Counts, Measures, Scores
from termino.evaluation.scoring import score_entities, score_flags, score_relations

__all__ = [
    "ConceptComparer",
    "Counts",
    "Evaluation",
    "Measures",
    "Scope",
    "Scores",
    "agreement",
    "cross_validate",
    "evaluate",
    "mean_over_folds",
    "score_entities",
    "score_flags",
    "score_relations",
    "split_folds",
    "unlabelled",
]
