"""The probabilities of labels and of whole spans, by the forward-backward algorithm."""

from itertools import pairwise

import numpy as np

from termino.columns import Column, expand, indices, offsets_of
from termino.tagging.matrices import product
from termino.tagging.spans import BEGIN, END, INSIDE, SCHEMES, SINGLE, Spans, labels_of, owners
from termino.tagging.steps import Steps

_RESCALING = 3  # steps, which is often enough that nothing overflows


class Marginals:
    """Of sequences that tile the tokens. `scores` and `moves` are the logarithms of weights, times `scale`.

    Its arrays are in the order of `Steps`, and `rows` gives each token's place there. They are scaled so that a run of
    labels has the probability: `forward` of the first, times `moves` and `weights` of the rest, times `backward` of
    the last.
    """

    def __init__(self, scores: Column, moves: Column, scale: float, first: Column, lengths: Column) -> None:
        steps = Steps.of(first, lengths)
        self.rows = np.empty(len(scores), np.intp)
        self.rows[steps.places] = np.arange(len(scores))
        self.moves = np.exp(moves / scale)
        self.weights = weights = np.multiply(scores.take(steps.places, axis=0), 1 / scale, dtype=float)
        np.exp(weights, out=weights)
        backward, back, ones = np.ones(scores.shape), self.moves.T.copy(), np.ones((len(moves), 1))
        pairs = [
            (slice(previous, previous + right - left), slice(left, right))
            for (previous, _), (left, right) in pairwise(steps.ranges)
        ]
        for step in range(len(pairs), -1, -1):
            before, here = pairs[step - 1] if step else (None, slice(len(first)))
            if step % _RESCALING == 0:
                weights[here] *= 1 / product(weights[here] * backward[here], ones)
            if before:
                backward[before] = product(weights[here] * backward[here], back)
        forward = weights.copy()
        for before, here in pairs:
            forward[here] *= product(forward[before], self.moves)
        self.forward, self.backward = forward, backward

    def of(self, tokens: Column | slice) -> Column:
        """The probability of each label at these tokens."""
        rows = self.rows[tokens]
        probabilities: Column = self.forward.take(rows, axis=0) * self.backward.take(rows, axis=0)
        return probabilities


def likely_spans(marginals: Marginals, opens: Column, scheme: str, least: float) -> Spans:
    """The spans that are at least this probable, in order. Of two that overlap, the likelier is kept."""
    spans = _candidates(marginals, opens, scheme, least)
    if not len(spans.first):
        return spans
    spans = spans._replace(score=_probabilities(marginals, opens, scheme, spans))
    spans = spans.take(spans.score.round(9).argsort(kind="stable"))
    spans = spans.take(spans.score >= least)
    owner, places = expand(spans.first, spans.stop - spans.first)
    lost = owner[owners(spans.first, spans.stop, len(opens))[places] != owner]  # a later span takes a token over
    kept = indices(np.bincount(lost, minlength=len(spans.first)) == 0)
    return spans.take(kept[spans.first[kept].argsort()])


def _candidates(marginals: Marginals, opens: Column, scheme: str, least: float) -> Spans:
    """A span is no likelier than that one starts at its first token, goes on through the rest and stops there."""
    outside = (marginals.forward[:, 0] * marginals.backward[:, 0])[marginals.rows]
    if not len(tokens := indices(outside <= 1 - least)):
        return Spans()
    by_position = marginals.of(tokens)[:, 1:].reshape(len(tokens), -1, SCHEMES[scheme]).T
    begins, goes_on = by_position[BEGIN], by_position[INSIDE]
    if scheme == "bioes":
        begins, goes_on = begins + by_position[SINGLE], goes_on + by_position[END]
    types, rows = (begins + goes_on >= least).nonzero()
    places, begins, goes_on = tokens[rows], begins[types, rows], goes_on[types, rows]
    follows = (types[1:] == types[:-1]) & (places[1:] == places[:-1] + 1) & ~opens[places[1:]]
    ends = begins + goes_on
    ends[:-1] -= goes_on[1:] * follows
    run = offsets_of(~follows | (goes_on[1:] < least))
    first, last = indices(begins >= least), indices(ends >= least)
    nearest = last.searchsorted(first)
    owner, chosen = expand(nearest, run[last].searchsorted(run[first], "right") - nearest)
    return Spans(places[first[owner]], places[last[chosen]] + 1, types[first[owner]], np.zeros(len(owner)))


def _probabilities(marginals: Marginals, opens: Column, scheme: str, spans: Spans) -> Column:
    places, labels = labels_of(spans, scheme)
    rows, bounds = marginals.rows[places], offsets_of(spans.stop - spans.first)
    first, last = bounds[:-1], bounds[1:] - 1
    factors = marginals.weights[rows, labels]
    factors[1:] *= marginals.moves[labels[:-1], labels[1:]]
    factors[first] = marginals.forward[rows[first], labels[first]]
    onward = marginals.backward[rows[last], labels[last]]
    if scheme == "bio":  # where no label marks the end, take away the paths that go on
        inside, following = labels[first] + INSIDE, marginals.rows.take(spans.stop, mode="clip")
        longer = marginals.weights[following, inside] * marginals.backward[following, inside]
        onward -= marginals.moves[labels[last], inside] * longer * ~np.append(opens, True)[spans.stop]
    probabilities: Column = np.multiply.reduceat(factors, first) * onward
    return probabilities
