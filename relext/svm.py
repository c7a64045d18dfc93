"""Linear SVMs with uneven margins, on scikit-learn."""

import itertools
import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from relext.classifiers import NO_RELATION, Classifiers
from relext.examples import Examples
from relext.links import Signature
from relext.model import RelationModel
from relext.options import STRATEGIES, RelationOptions
from termino.columns import Column

_MIN_PAIRS = 2  # that must have a feature: one that a single pair has only memorises it
_MIN_WEIGHT = 0.002  # a model keeps no feature that is weaker than this for every relation


def uneven_margin_svm(matrix: Any, positive: Column, cost: float, tau: float) -> tuple[Column, float]:
    """Weights and bias. The positive margin is 1 and the negative one `tau` (Li and Shawe-Taylor).

    The solution is a standard SVM's at another cost, scaled and shifted. LIBLINEAR also shrinks the bias a little.
    """
    if positive.all() or not positive.any():
        return np.zeros(matrix.shape[1]), 1.0 if positive.any() else -tau
    standard = LinearSVC(C=2 * cost / (1 + tau), loss="hinge", dual=True, tol=0.01, max_iter=2000, random_state=0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the last iterations change no decision
        standard.fit(matrix, positive)
    scale = (1 + tau) / 2
    return standard.coef_[0] * scale, float(standard.intercept_[0]) * scale + (1 - tau) / 2


def fit_classifiers(examples: Examples, signature: Signature, options: RelationOptions) -> Classifiers:
    judged, gold = examples.judged, examples.gold
    relations = range(len(signature.relations))
    taus = [options.taus.get(name, options.tau) for name in signature.relations]
    if options.strategy == STRATEGIES[0]:
        contests = [(one, NO_RELATION, judged[:, one], taus[one]) for one in relations]
    else:
        unrelated = ~gold.any(axis=1)
        contests = [(one, NO_RELATION, gold[:, one] | (judged[:, one] & unrelated), taus[one]) for one in relations]
        contests += [
            (one, other, gold[:, one] ^ gold[:, other], 1.0)
            for one, other in itertools.combinations(relations, 2)
            if (signature.allowed[..., one] & signature.allowed[..., other]).any()
        ]
    weights, bias = np.zeros((len(examples.keys), len(contests)), np.float32), np.zeros(len(contests))
    for contest, (one, _, rows, tau) in enumerate(contests):
        matrix = examples.matrix[rows]
        common = np.flatnonzero(np.bincount(matrix.indices, minlength=len(weights)) >= _MIN_PAIRS)
        positive = gold[rows, one]
        if len(common):
            weights[common, contest], bias[contest] = uneven_margin_svm(matrix[:, common], positive, options.cost, tau)
        else:
            bias[contest] = 1.0 if 2 * positive.sum() > len(positive) else -tau
    weights[np.abs(weights).max(axis=1, initial=0) < _MIN_WEIGHT] = 0
    return Classifiers(np.array([contest[:2] for contest in contests], np.int32).reshape(-1, 2), weights, bias)


def fit_model(examples: Examples, signature: Signature, options: RelationOptions) -> RelationModel:
    fitted = fit_classifiers(examples, signature, options)
    kept = fitted.weights.any(axis=1)
    classifiers = Classifiers(fitted.contests, fitted.weights[kept].astype(np.float16), fitted.bias)
    return RelationModel(signature, options, examples.keys[kept], classifiers)


def predict(classifiers: Classifiers, examples: Examples) -> Column:
    """By pair and relation, whether it is assigned."""
    margins = examples.matrix @ classifiers.weights + classifiers.bias
    relation, _ = classifiers.decide(margins, examples.judged, examples.contested)
    return np.asarray(relation[:, None] == np.arange(examples.judged.shape[1]))
