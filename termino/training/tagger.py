"""Learning the tagger's part of a model."""

from collections.abc import Sequence

import numpy as np

from termino.batch import Batch
from termino.columns import Column
from termino.errors import TerminoError
from termino.lexicon.store import TermStore
from termino.model import Part
from termino.tagging.crf import FEATURES_VERSION
from termino.tagging.decoding import LARGEST_MOVE
from termino.tagging.evidence import Evidence
from termino.tagging.features import features_of
from termino.tagging.spans import SCHEMES, to_labels
from termino.tagging.words import WordFeatures
from termino.training.attributes import Attributes
from termino.training.conventions import learn_conventions
from termino.training.crfsuite import Weights, fit
from termino.training.gazetteer import learn_gazetteer
from termino.training.gold import Gold
from termino.training.knowledge import clusters, profiles, vectors
from termino.training.network import NetworkData
from termino.training.privacy import TaggerPrivacy
from termino.training.settings import Settings

_MOST_TYPES_FOR_BIOES = 10  # the cost of training grows with the square of the number of labels
_FINEST_SCALE = 512  # whole units to a weight of 1
_LARGEST_SUM = 32_000  # of a token's weights, which must fit 16 bits
_UNSEEN = 60  # taken from the score of a label that the corpus never has


class TaggerData:
    """A training batch, which has been through the rules, as CRFsuite's attributes and labels."""

    def __init__(self, batch: Batch, types: Sequence[str], lexicon: TermStore, settings: Settings) -> None:
        self._types, self._settings = list(types), settings
        gold = Gold.of(batch, types)
        if not len(gold.outer.first):
            raise TerminoError("the corpus has no annotated entities to learn from")
        self.scheme = settings.scheme or ("bioes" if len(types) <= _MOST_TYPES_FOR_BIOES else "bio")
        self.label_count = 1 + len(types) * SCHEMES[self.scheme]
        self.labels = to_labels(gold.outer, len(batch.tokens), self.scheme)
        self._conventions = learn_conventions(batch, gold, types, "consistency" in settings.groups)
        self._knowledge = profiles(lexicon) if "profiles" in settings.groups else {}
        self._knowledge |= clusters() if "clusters" in settings.groups else {}
        self._privacy = TaggerPrivacy(batch, settings.min_documents)
        self._gazetteer, sightings = learn_gazetteer(batch, gold, len(types), lexicon, self._privacy)
        self.evidence = Evidence(batch, WordFeatures(self._knowledge), sightings)
        self._features = features_of(settings.groups)
        self.attributes = Attributes(self._features, self.evidence, self._privacy)

    def fit(self) -> Weights:
        return fit(self.attributes, self.evidence, self.labels, self.label_count, self._settings)

    def part(self, weights: Weights) -> Part:
        """Trains the network too, if the settings have it."""
        settings, groups = self._settings, {"words": self._knowledge, "gazetteer": self._gazetteer}
        if "network" in settings.groups:
            table = vectors() if "vectors" in settings.groups else {}
            data = NetworkData(self._features, self.evidence, self.labels, table, self._privacy)
            groups["network"], weights = data.joined(data.fit(self.label_count, self.scheme), weights)
        groups["crf"], scale = self._packed(weights)
        arrays = {f"{prefix}/{name}": array for prefix, group in groups.items() for name, array in group.items()}
        facts = {
            "features_version": FEATURES_VERSION,
            "groups": list(settings.groups),
            "types": self._types,
            "scheme": self.scheme,
            "scale": scale,
            "decoding": settings.decoding,
            "least_confidence": settings.least_confidence,
            "conventions": self._conventions,
        }
        return Part(arrays, facts)

    def _packed(self, weights: Weights) -> tuple[dict[str, Column], int]:
        """The weights as whole numbers, and how many of those make 1."""
        states = weights.states.copy()
        bias = states[: self.attributes.bounds[1]]  # the first feature has a value at every token
        bias[:, 0] -= self._settings.recall_bias
        bias[:, np.setdiff1d(np.arange(self.label_count), self.labels)] = -_UNSEEN  # CRFsuite has no such label
        largest = sum(np.abs(table).max(axis=1, initial=0).sum(axis=0) for table in self.attributes.tables(states))
        room = min(_LARGEST_SUM / max(np.max(largest), 1), LARGEST_MOVE / max(np.abs(weights.transitions).max(), 1))
        scale = max(1, min(_FINEST_SCALE, int(room)))
        arrays = self.attributes.pack(np.rint(states * scale).astype(np.int16))
        return arrays | {"transitions": np.rint(weights.transitions * scale).astype(np.int16)}, scale
