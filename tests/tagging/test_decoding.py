import itertools
from collections import Counter

import numpy as np
import pytest

from termino.tagging.decoding import confidence, viterbi
from termino.tagging.marginals import Marginals, likely_spans
from termino.tagging.matrices import product
from termino.tagging.spans import Spans, from_labels, possible_moves, sequences, to_labels

LENGTHS = [3, 1, 5, 2, 5]


@pytest.fixture
def problem():
    random = np.random.default_rng(0)
    opens = np.concatenate([np.arange(length) == 0 for length in LENGTHS])
    scores, transitions = (random.integers(-300, 300, (rows, 3)).astype(np.int16) for rows in (len(opens), 3))
    return scores, transitions, opens


def all_paths(scores, transitions):
    return {
        path: sum(row[label].item() for row, label in zip(scores, path, strict=True))
        + sum(transitions[pair].item() for pair in itertools.pairwise(path))
        for path in itertools.product(range(len(transitions)), repeat=len(scores))
    }


def test_viterbi_finds_the_best_of_all_paths(problem):
    scores, transitions, opens = problem
    expected = []
    for sequence in np.split(scores, np.cumsum(LENGTHS)[:-1]):
        paths = all_paths(sequence, transitions)
        expected += max(paths, key=paths.get)
    assert viterbi(scores, transitions, opens).tolist() == expected


def test_confidence_is_the_share_of_paths_with_the_label(problem):
    scores, transitions, opens = problem
    labels = viterbi(scores, transitions, opens)
    weights = {path: np.exp(total / 100) for path, total in all_paths(scores[4:9], transitions).items()}
    share = sum(weight for path, weight in weights.items() if path[2] == labels[6]) / sum(weights.values())
    assert confidence(scores, transitions, 100, opens, labels, np.array([6]), np.array([7])) == pytest.approx([share])


@pytest.mark.parametrize("scheme", ["bio", "bioes"])
def test_spans_survive_their_labels(scheme):
    spans = Spans(np.array([0, 1, 4, 7]), np.array([1, 4, 6, 8]), np.array([0, 0, 1, 1]), np.ones(4))
    found = from_labels(to_labels(spans, 8, scheme), np.arange(8) == 0, scheme)
    assert [column.tolist() for column in found] == [column.tolist() for column in spans]


@pytest.mark.parametrize("scheme", ["bio", "bioes"])
@pytest.mark.parametrize("seed", range(8))
def test_a_likely_span_has_the_share_of_paths_that_hold_it(scheme, seed):
    random, lengths = np.random.default_rng(seed), [4, 1, 5, 2]
    opens = np.concatenate([np.arange(length) == 0 for length in lengths])
    scores = random.normal(0, 1.5, (len(opens), 5))
    transitions = np.where(possible_moves(5, scheme), random.normal(0, 0.5, (5, 5)), -40)
    scores[opens] -= 40 * ~possible_moves(5, scheme)[0]
    scores[np.roll(opens, -1)] -= 40 * ~possible_moves(5, scheme)[:, 0]
    shares = Counter()
    for first, length in zip(*sequences(opens), strict=True):
        weights = {
            path: np.exp(total) for path, total in all_paths(scores[first : first + length], transitions).items()
        }
        whole = sum(weights.values())
        for path in (path for path, weight in weights.items() if weight > 1e-12 * whole):
            spans = from_labels(np.array(path), np.arange(length) == 0, scheme).moved(first)
            shares.update(dict.fromkeys(zip(*spans[:3], strict=True), weights[path] / whole))
    expected = {
        span: share
        for span, share in sorted(shares.items())
        if share >= 0.3
        and not any(rival > share and span[0] < at[1] and at[0] < span[1] for at, rival in shares.items())
    }
    found = likely_spans(Marginals(scores, transitions, 1, *sequences(opens)), opens, scheme, 0.3)
    assert list(zip(*found[:3], strict=True)) == list(expected) != []
    assert found.score == pytest.approx(list(expected.values()))


@pytest.mark.parametrize("rows", [0, 26, 27, 100])
def test_a_product_in_pieces_is_the_whole_product(rows):
    random = np.random.default_rng(0)
    left, right = random.normal(size=(rows, 100)), random.normal(size=(100, 100))
    assert product(left, right) == pytest.approx(left @ right)
