"""Training the tagger's network, as a CRF of its own, by AdamW.

Corpora are small, so it learns under heavy dropout. It then errs in other places than CRFsuite's weights, and the two
together do better than either.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from termino.columns import Arrays, Column, expand, indices
from termino.progress import progress
from termino.tagging.evidence import Evidence
from termino.tagging.features import Feature
from termino.tagging.marginals import Marginals
from termino.tagging.network import (
    REACHES,
    VALUE_SCALE,
    WEIGHT_SCALE,
    network_features,
    vectors_of,
    windows,
)
from termino.tagging.spans import possible_moves, sequences
from termino.training.attributes import Attributes
from termino.training.crfsuite import Weights
from termino.training.privacy import TaggerPrivacy

WIDTH = 32  # wider is slower and hardly better
_SHARE = 0.6  # of a model's scores; the rest is the CRF's
_LEAST_USES = 3  # of a feature's value, for it to have an embedding
_EPOCHS, _STEP_TOKENS, _FEWEST_STEPS, _MOST_STEPS = 25, 700, 300, 8000
_RATE, _WARM_UP, _DECAY, _MOMENTUM, _MEMORY = 8e-3, 30, 0.1, 0.9, 0.99
_FEATURE_DROPOUT, _TOKEN_DROPOUT, _DROPOUT = 0.5, 0.25, 0.15  # a dropped token keeps only its word's vector
_VECTOR_UNIT = 0.6
_IMPOSSIBLE = -8  # the weight with which a move that the scheme rules out starts

Parameters = dict[str, Column]
Dropout = Callable[[tuple[int, ...], float], Column]  # a mask of a shape, from the share to drop


class Sample(NamedTuple):
    """Whole sequences, as columns by token."""

    attributes: Column  # by token and feature; -1 for none
    vectors: Column
    opens: Column
    labels: Column


class NetworkData:
    def __init__(
        self, features: Sequence[Feature], evidence: Evidence, labels: Column, vectors: Arrays, privacy: TaggerPrivacy
    ) -> None:
        self._attributes = Attributes(network_features(features), evidence, privacy, _LEAST_USES)
        self._vectors = vectors
        by_token = vectors_of(vectors, evidence.of_word("word")) if vectors else np.zeros((len(labels), 0), np.float32)
        self._all = Sample(self._attributes.numbers(evidence), by_token * _VECTOR_UNIT, evidence.opens, labels)

    def fit(self, label_count: int, scheme: str) -> Parameters:
        random, size = np.random.default_rng(0), len(self._all.labels)
        moves = possible_moves(label_count, scheme)
        parameters = initial(int(self._attributes.bounds[-1]), self._all.vectors.shape[1], moves, random)
        steps = min(max(_EPOCHS * size // _STEP_TOKENS, _FEWEST_STEPS), _MOST_STEPS)
        optimiser, samples, dropout = _AdamW(parameters), self._samples(random), _dropout(random)
        with threadpool_limits(1):  # the products are too small to share out
            for step in progress(range(1, steps + 1), "Training the network", "steps", steps):
                rate = _RATE * min(step / _WARM_UP, 1.02 - step / steps)
                optimiser.step(gradients(parameters, next(samples), dropout), rate)
        return parameters

    def _samples(self, random: np.random.Generator) -> Iterator[Sample]:
        first, lengths = sequences(self._all.opens)
        while True:
            order = random.permutation(len(first))
            for chosen in np.array_split(order, min(-(-lengths.sum() // _STEP_TOKENS), len(order))):
                tokens = expand(first[chosen], lengths[chosen])[1]
                yield Sample(*(column[tokens] for column in self._all))

    def joined(self, parameters: Parameters, crf: Weights) -> tuple[dict[str, Column], Weights]:
        """The arrays of a `Network` and the CRF's weights, scaled so that their sum is the weighted mean of the two."""
        parameters = parameters | {name: parameters[name] * _SHARE for name in ("output.weights", "output.bias")}
        transitions = crf.transitions * (1 - _SHARE) + parameters["transitions"] * _SHARE
        arrays = self._attributes.pack(np.rint(parameters["embeddings"] * VALUE_SCALE).astype(np.int16))
        scales = {"weights": WEIGHT_SCALE, "bias": WEIGHT_SCALE * VALUE_SCALE}
        scales["projection"] = round(WEIGHT_SCALE * VALUE_SCALE * _VECTOR_UNIT)
        for name, values in parameters.items():
            if scale := scales.get(name.rpartition(".")[2]):
                arrays[name] = np.rint(values * scale).astype(np.int32)
        return arrays | dict(self._vectors), Weights(crf.states * (1 - _SHARE), transitions)


def initial(attributes: int, dimensions: int, moves: Column, random: np.random.Generator) -> Parameters:
    def uniform(inputs: int, outputs: int) -> Column:
        limit = max(inputs, 1) ** -0.5
        return random.uniform(-limit, limit, (inputs, outputs))

    parameters = {"embeddings": random.normal(0, 0.03, (attributes, WIDTH)), "projection": uniform(dimensions, WIDTH)}
    for reach in REACHES:
        parameters |= {f"layer{reach}.weights": uniform(3 * WIDTH, WIDTH), f"layer{reach}.bias": np.zeros(WIDTH)}
    parameters |= {"output.weights": uniform(WIDTH, len(moves)), "output.bias": np.zeros(len(moves))}
    parameters["transitions"] = np.where(moves, 0, _IMPOSSIBLE)
    return {name: values.astype(np.float32) for name, values in parameters.items()}


def _dropout(random: np.random.Generator) -> Dropout:
    return lambda shape, share: (random.random(shape, np.float32) >= share) * np.float32(1 / (1 - share))


def gradients(parameters: Parameters, sample: Sample, dropout: Dropout) -> Parameters:
    """Of the labels' negative log-likelihood."""
    size, count = sample.attributes.shape
    kept = (sample.attributes >= 0) * dropout((size, count), _FEATURE_DROPOUT) * dropout((size, 1), _TOKEN_DROPOUT)
    cells = kept.nonzero()
    present = sparse.csr_array(
        (kept[cells], (cells[0], sample.attributes[cells])), (size, len(parameters["embeddings"]))
    )
    vectors, first_mask = sample.vectors * dropout(sample.vectors.shape, _DROPOUT), dropout((size, WIDTH), _DROPOUT)
    values, layers = (present @ parameters["embeddings"] + vectors @ parameters["projection"]) * first_mask, []
    for depth, reach in enumerate(REACHES):
        name, window = f"layer{reach}", windows(sample.opens, reach)
        inputs = _gathered(values, window)
        mixed = inputs @ parameters[f"{name}.weights"] + parameters[f"{name}.bias"]
        mask = (mixed > 0) * dropout(mixed.shape, _DROPOUT)
        values = mixed * mask + values if depth else mixed * mask
        layers.append((depth, name, window, inputs, mask))
    scores = values @ parameters["output.weights"] + parameters["output.bias"]

    slope, moves = _label_gradients(scores, parameters["transitions"], sample)
    found = {"transitions": moves, "output.weights": values.T @ slope, "output.bias": slope.sum(axis=0)}
    slope = slope @ parameters["output.weights"].T
    for depth, name, window, inputs, mask in reversed(layers):
        inner, weights = slope * mask, parameters[f"{name}.weights"]
        found |= {f"{name}.weights": inputs.T @ inner, f"{name}.bias": inner.sum(axis=0)}
        # A token is the earlier neighbour of its later one, and the other way round.
        below = _gathered(inner, window[:, ::-1]) @ weights.reshape(3, WIDTH, WIDTH).swapaxes(1, 2).reshape(-1, WIDTH)
        slope = below + slope if depth else below
    slope *= first_mask
    return found | {"projection": vectors.T @ slope, "embeddings": present.T @ slope}


def _gathered(values: Column, window: Column) -> Column:
    """Each window's rows, side by side."""
    return np.concatenate((values, values[:1] * 0)).take(window, axis=0).reshape(len(window), -1)


def _label_gradients(scores: Column, transitions: Column, sample: Sample) -> tuple[Column, Column]:
    """Expected counts less true ones: of labels by token, and of moves."""
    marginals, labels = (
        Marginals(scores.astype(float), transitions.astype(float), 1, *sequences(sample.opens)),
        sample.labels,
    )
    by_token, later = marginals.of(slice(None)), indices(~sample.opens)
    by_token[np.arange(len(labels)), labels] -= 1
    before, here = marginals.rows[later - 1], marginals.rows[later]
    moves = marginals.moves * (marginals.forward[before].T @ (marginals.weights[here] * marginals.backward[here]))
    np.subtract.at(moves, (labels[later - 1], labels[later]), 1)
    return by_token.astype(scores.dtype), moves.astype(scores.dtype)


class _AdamW:
    def __init__(self, parameters: Parameters) -> None:
        self._parameters, self._steps = parameters, 0
        self._moments = {name: (np.zeros_like(each), np.zeros_like(each)) for name, each in parameters.items()}

    def step(self, slopes: Parameters, rate: float) -> None:
        self._steps += 1
        size = rate * (1 - _MEMORY**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
        for name, slope in slopes.items():
            values, (mean, square) = self._parameters[name], self._moments[name]
            slope += 1e-12  # or the moments of rare values would fade into subnormal numbers, which are very slow
            mean += (1 - _MOMENTUM) * (slope - mean)
            square += (1 - _MEMORY) * (slope * slope - square)
            if name != "transitions":
                values *= 1 - rate * _DECAY
            values -= size * mean / (np.sqrt(square) + 1e-8)
