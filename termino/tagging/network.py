"""A small convolutional network, whose scores are added to the CRF's.

Each token starts as the sum of its features' embeddings and its word's projected vector, and each layer mixes it with
two neighbours. Every number is whole, so sums are exact and a note's result does not depend on its batch.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from termino.columns import Arrays, Column
from termino.tagging.evidence import Evidence
from termino.tagging.features import Feature
from termino.tagging.matrices import product
from termino.tagging.scoring import Scorer
from termino.tagging.spans import sources
from termino.tagging.words import WordFeatures, places_in

REACHES = (1, 2)  # how far off each layer's neighbours are
VALUE_SCALE, WEIGHT_SCALE = 64, 256  # whole units to 1
VECTOR_ZERO = 8  # the digit that stands for 0 in a word's vector

_CHUNK = 512  # tokens, whose values stay in the processor's cache through a layer
_LEFT_OUT = ("bigram", "word_before_match", "prefix4", "suffix5")  # too many values, each too rare


def network_features(features: Sequence[Feature]) -> list[Feature]:
    return [feature._replace(offsets=(0,)) for feature in features if feature.name not in _LEFT_OUT]


def vectors_of(arrays: Arrays, hashes: Column) -> Column:
    """A row for each word: zeros if the table, which has two digits to a byte, lacks it."""
    rows, found = places_in(arrays["vectors.words"], hashes)
    packed = arrays["vectors.digits"][rows]
    digits = np.stack([packed >> 4, packed & 15], axis=2).reshape(len(rows), 2 * packed.shape[1])
    vectors: Column = (digits.astype(np.float32) - VECTOR_ZERO) * found[:, None]
    return vectors


def windows(opens: Column, reach: int) -> Column:
    """By token: the one this far before it, itself and the one this far after, with -1 for none."""
    return np.stack([sources(opens, -reach), np.arange(len(opens)), sources(opens, reach)], axis=1)


class _Embedder(Scorer):
    def __init__(self, arrays: Arrays, features: Sequence[Feature], words: WordFeatures) -> None:
        super().__init__(arrays, features, words)
        self._arrays = arrays

    def word_scores(self, words: Sequence[str]) -> Column:
        scores = super().word_scores(words)
        if "vectors.words" in self._arrays:
            vectors = vectors_of(self._arrays, self._words(words)["word"])
            projected = product(vectors, self._arrays["projection"].astype(np.float32))
            scores[:, 0] += np.rint(projected / WEIGHT_SCALE).astype(np.int16)
        return scores


class Network:
    def __init__(self, arrays: Arrays, features: Sequence[Feature], words: WordFeatures) -> None:
        self._embedder = _Embedder(arrays, network_features(features), words)
        self._layers = []
        for name in [*(f"layer{reach}" for reach in REACHES), "output"]:
            # Dividing by a power of two is exact.
            weights, bias = (arrays[f"{name}.{part}"].astype(np.float32) / WEIGHT_SCALE for part in ("weights", "bias"))
            self._layers.append((weights, np.tile(bias, (_CHUNK, 1))))

    def blocks(self, evidence: Evidence) -> Iterator[Column]:
        """For each of the evidence's blocks, its scores by token and label, times `VALUE_SCALE`."""
        *layers, (output, output_bias) = self._layers
        for block, embedded in zip(evidence.blocks, self._embedder.blocks(evidence), strict=True):
            size = len(embedded)
            values = np.zeros((size + 1, embedded.shape[1]), np.float32)  # the last row is for no neighbour
            values[:size] = embedded
            for depth, (reach, (weights, bias)) in enumerate(zip(REACHES, layers, strict=True)):
                window, below = windows(evidence.opens[block], reach), values
                values = np.zeros((size + 1, weights.shape[1]), np.float32)
                for first in range(0, size, _CHUNK):
                    chunk = slice(first, min(first + _CHUNK, size))
                    mixed = product(below.take(window[chunk], axis=0).reshape(-1, len(weights)), weights)
                    mixed += bias[: len(mixed)]
                    np.maximum(np.rint(mixed, out=mixed), values[chunk], out=values[chunk])
                    if depth:
                        values[chunk] += below[chunk]
            yield product(values[:size], output) + output_bias[0]
