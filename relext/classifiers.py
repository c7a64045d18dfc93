"""Linear classifiers as stored weights, and choosing a pair's relation from their margins."""

from dataclasses import dataclass

import numpy as np

from termino.columns import Column, filled, indices

NO_RELATION = -1

_RIVALRY = 0.3  # the share of a rival's lead that a pair loses


@dataclass
class Classifiers:
    """Binary linear classifiers. Each sets a relation against another, or against `NO_RELATION`."""

    contests: Column  # a row (positive, negative) for each
    weights: Column  # by feature and classifier
    bias: Column

    def decide(self, margins: Column, allowed: Column, contested: Column) -> tuple[Column, Column]:
        """Each pair's relation, or `NO_RELATION`, and its probability.

        Of the relations that beat none, that whose narrowest margin is widest wins: one against all, the likeliest.
        Pairs with the same number in `contested` want the same argument, and those behind the best are set back.
        """
        relations = allowed.shape[1]
        against_none = margins[:, :relations]
        rivals = indices((contested >= 0) & allowed.any(axis=1))
        strength = np.where(allowed, against_none, -np.inf).max(axis=1)[rivals]
        strongest = filled(contested.max(initial=0) + 1, -np.inf, float)
        np.maximum.at(strongest, contested[rivals], strength)
        against_none[rivals] -= _RIVALRY * (strongest[contested[rivals]] - strength)[:, None]
        narrowest = np.where(allowed & (against_none > 0), against_none, -np.inf)
        for contest, (one, other) in enumerate(self.contests[relations:].tolist(), relations):
            for relation, rival, sign in ((one, other, 1), (other, one, -1)):
                margin = np.where(allowed[:, rival], sign * margins[:, contest], np.inf)
                narrowest[:, relation] = np.minimum(narrowest[:, relation], margin)
        best, rows = narrowest.argmax(axis=1), np.arange(len(margins))
        probability = (1 + np.tanh(against_none[rows, best])) / 2  # 1 / (1 + exp(-2 margin))
        return np.where(narrowest[rows, best] > -np.inf, best, NO_RELATION), probability
