"""A learnt relation model: stored weights, scored in NumPy."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from relext.classifiers import NO_RELATION, Classifiers
from relext.features import FeatureSets, PairView, Scene
from relext.features.values import name_hashes
from relext.links import ONE_OWNER, Links, Signature
from relext.options import RelationOptions
from relext.pairs import Pairs, candidate_pairs
from termino.batch import FLAG_BITS, Batch, Relations
from termino.columns import Arrays, Column
from termino.text.hashing import HashTable

PART = "relations"  # its name in a model file
PART_FOR_GIVEN = "given_relations"  # that of another, which takes its place when the entities are given

_PAIRS_AT_ONCE = 20_000  # bounds the memory that one huge note takes
_TOKENS_FOR_A_PAIR = 8  # each lot also reads the whole batch, so lots must grow with it for the cost to stay linear


@dataclass
class RelationModel:
    signature: Signature  # the kinds of relation that it has learnt
    options: RelationOptions
    keys: Column  # of the features, in the order of the weights
    classifiers: Classifiers
    trust: float = 0  # added to the margin of a pair that the rules link; above 0, their links past the window stand
    caution: float = 0  # taken from that of any other pair for each token that it spans

    @classmethod
    def from_part(cls, arrays: Arrays, facts: Mapping[str, Any]) -> RelationModel:
        options = RelationOptions(**{**facts["options"], "sentences": tuple(facts["options"]["sentences"])})
        classifiers = Classifiers(arrays["contests"], arrays["weights"], arrays["bias"])
        return cls(Signature(facts["kinds"]), options, arrays["keys"], classifiers, facts["trust"], facts["caution"])

    def to_part(self) -> tuple[dict[str, Column], dict[str, Any]]:
        """Arrays, and facts that JSON can hold."""
        options = {**vars(self.options), "features": "+".join(self.features.names), "taus": dict(self.options.taus)}
        facts = {
            "kinds": list(map(list, self.signature.kinds)),
            "options": options,
            "trust": self.trust,
            "caution": self.caution,
        }
        return {"keys": self.keys, **vars(self.classifiers)}, facts

    @cached_property
    def features(self) -> FeatureSets:
        return FeatureSets(self.options.features)

    @cached_property
    def _scorer(self) -> tuple[HashTable, Column]:
        """The row of each key, and the weights with a last row, of zeros, for unknown keys."""
        weights = self.classifiers.weights.astype(np.float32)
        table = HashTable(HashTable.pack(self.keys, np.arange(len(self.keys)), "features"), "features")
        return table, np.vstack([weights, np.zeros((1, weights.shape[1]), np.float32)])

    def knows(self, batch: Batch, relations: Relations) -> Column:
        """Which of these are of a kind that the model has learnt."""
        return self.signature.fits(batch, self.signature.numbered(relations))

    def relations(self, scene: Scene) -> Relations:
        """Its own, with those of the rules that it leaves standing."""
        signature, batch = self.signature, scene.batch
        pairs, by_rule = candidate_pairs(batch, scene.rows, signature, self.options), signature.numbered(scene.ruled)
        known = signature.fits(batch, by_rule)
        stands = ~known | (pairs.places_of(by_rule) < 0) if self.trust else ~known
        if not len(pairs.arg1):
            return scene.ruled.take(stands)
        allowed = signature.allowed[pairs.type1, pairs.type2]
        ruled = pairs.marked(by_rule, len(signature.relations)) & allowed
        margins = np.concatenate([self._margins(view) for view in views(scene, pairs, signature, ruled)])
        first = batch.mentions.first
        caution = self.caution * np.abs(first[pairs.arg1] - first[pairs.arg2])
        margins[:, : ruled.shape[1]] += np.where(ruled, self.trust, -caution[:, None])
        if self.caution:
            # Case reports do not teach that a fact has nothing to do with what only may happen.
            hypothetical = batch.mentions.flags & FLAG_BITS["hypothetical"]
            allowed &= ruled | (hypothetical[pairs.arg1] == hypothetical[pairs.arg2])[:, None]
        relation, probability = self.classifiers.decide(margins, allowed, contested(scene, pairs, self.features))
        found = Links(relation, pairs.arg1, pairs.arg2, probability).take(relation != NO_RELATION)
        return Relations.join([scene.ruled.take(stands), signature.named(found)])

    def _margins(self, view: PairView) -> Column:
        table, weights = self._scorer
        dense, bag = self.features.keys(view)
        margins: Column = weights.take(table.get(dense.ravel()).reshape(dense.shape), axis=0).sum(
            axis=0, dtype=np.float64
        )
        for margin, values in zip(margins.T, weights.take(table.get(bag.value), axis=0).T, strict=True):
            margin += np.bincount(bag.pair, values, len(margin))
        return margins + self.classifiers.bias


def views(scene: Scene, pairs: Pairs, signature: Signature, ruled: Column) -> Iterator[PairView]:
    """The pairs in lots. `ruled` tells, by pair and relation, whether the rules link it."""
    verdicts = ruled @ name_hashes(*signature.relations)
    size = max(_PAIRS_AT_ONCE, len(scene.batch.tokens) // _TOKENS_FOR_A_PAIR)
    for start in range(0, len(ruled), size):
        lot = slice(start, start + size)
        yield PairView(scene, pairs.take(lot), verdicts[lot])


def contested(scene: Scene, pairs: Pairs, features: FeatureSets) -> Column:
    """The row of each pair's second argument if that seldom has two partners, as a result has one test. Else -1."""
    return np.where(scene.batch.has_role(*ONE_OWNER)[pairs.arg2] & ("rival" in features.names), pairs.arg2, -1)
