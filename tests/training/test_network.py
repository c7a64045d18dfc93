import numpy as np
import pytest

import termino
from termino.tagging.network import vectors_of
from termino.tagging.spans import possible_moves, sources
from termino.text.hashing import hash_words
from termino.training.knowledge import vectors
from termino.training.network import Sample, gradients, initial
from termino.training.run import train
from termino.training.settings import Settings


def loss(parameters, sample):
    values = np.pad(parameters["embeddings"], ((0, 1), (0, 0)))[sample.attributes].sum(axis=1)
    values += sample.vectors @ parameters["projection"]
    for reach in (1, 2):
        padded = np.pad(values, ((0, 1), (0, 0)))
        inputs = np.hstack([padded[sources(sample.opens, offset)] for offset in (-reach, 0, reach)])
        mixed = inputs @ parameters[f"layer{reach}.weights"] + parameters[f"layer{reach}.bias"]
        values = np.maximum(mixed, 0) + values * (reach > 1)
    scores, moves = values @ parameters["output.weights"] + parameters["output.bias"], parameters["transitions"]
    total = 0
    for tokens in np.split(np.arange(len(scores)), np.flatnonzero(sample.opens)[1:]):
        paths, labels = np.exp(scores[tokens[0]]), sample.labels[tokens]
        for token in tokens[1:]:
            paths = paths @ np.exp(moves + scores[token])
        total += np.log(paths.sum()) - scores[tokens, labels].sum() - moves[labels[:-1], labels[1:]].sum()
    return total


def test_the_gradients_are_those_of_the_likelihood():
    random = np.random.default_rng(0)
    parameters = {name: each.astype(float) for name, each in initial(6, 4, possible_moves(3, "bio"), random).items()}
    opens, labels = np.isin(np.arange(9), [0, 5, 6]), np.array([0, 1, 2, 2, 0, 1, 0, 0, 1])
    sample = Sample(random.integers(-1, 6, (9, 3)), random.normal(size=(9, 4)), opens, labels)
    found = gradients(parameters, sample, lambda shape, share: np.ones(shape))
    assert found.keys() == parameters.keys()
    for name, values in parameters.items():
        step = random.normal(0, 1e-6, values.shape)
        above, below = (loss(parameters | {name: values + sign * step}, sample) for sign in (1, -1))
        assert (found[name] * step).sum() == pytest.approx((above - below) / 2, rel=1e-4)


def test_an_unlisted_word_has_no_vector():
    assert vectors_of(vectors(), hash_words(["femur", "qwizzlewick"])).any(axis=1).tolist() == [True, False]


def test_vectors_tell_apart_words_that_the_corpus_never_had(marked_note, tiny, inferred):
    words = {
        "Illness": "pneumonia bronchitis hepatitis influenza meningitis tuberculosis cholera malaria sepsis measles",
        "Medicine": "morphine codeine fentanyl diazepam ibuprofen oxycodone tramadol naproxen lidocaine ketamine",
    }
    notes = [marked_note(word, f"Then [{word}|{label}] today.") for label in words for word in words[label].split()]
    model = train(notes * 3, inferred, Settings(groups=("network", "vectors")), lexicon=tiny)
    document = termino.Pipeline(tiny, model)("Then typhoid today. Then hydrocodone today.")
    assert [(each.text, each.type) for each in document.entities] == [
        ("typhoid", "Illness"),
        ("hydrocodone", "Medicine"),
    ]
