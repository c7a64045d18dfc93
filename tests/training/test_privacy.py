"""A model stores no string from fewer than three documents, unless it is a term or has a concept."""

from dataclasses import replace

import numpy as np
import pytest

import termino
from termino.tagging.crf import Crf
from termino.tagging.features import FEATURES
from termino.text.hashing import hash_words
from termino.training.run import train
from termino.training.settings import Settings

SETTINGS = Settings(l1=0, iterations=10).without("vectors", "clusters", "profiles")


@pytest.fixture
def train_with(notes, tiny, inferred, marked_note, tmp_path):
    """Trains on the usual notes and some more, and returns the model and the bytes of its file."""

    def train_model(*marked_texts, **settings):
        extra_notes = [marked_note(f"extra{index}", text) for index, text in enumerate(marked_texts)]
        model = train([*notes, *extra_notes], inferred, replace(SETTINGS, **settings), lexicon=tiny)
        model.save(tmp_path / "a.model")
        return model, (tmp_path / "a.model").read_bytes()

    return train_model


@pytest.mark.parametrize("name", ["Margaret Thornton", "Zbigniew Xhumalopo"])
def test_a_rare_name_is_stored_only_on_request(train_with, name):
    surname = name.split()[1].lower()
    traces = [surname.encode(), hash_words([surname]).tobytes(), hash_words([surname[:4]]).tobytes()]
    texts = [f"She has [{name}|Illness] today. {name} left. {name} is well.", f"Seen with [{name}|Illness]."]
    assert [trace in train_with(*texts)[1] for trace in traces] == [False] * 3
    assert [trace in train_with(*texts, min_documents=1)[1] for trace in traces] == [True] * 3


def test_copies_of_a_note_count_once(train_with):
    assert b"thornton" not in train_with(*["She has [Margaret Thornton|Illness] today."] * 3)[1]


@pytest.mark.parametrize(
    ("marked_texts", "expected"),
    [
        ([f"She has [wobbly gait|Illness] on day {day}." for day in range(3)], b"wobbly"),
        (["She has [wobbly gait|Illness|X7] today."], b"wobbly"),
        (["She has [eczema|Illness] today."], b"eczema"),
    ],
    ids=["frequent", "linked", "term"],
)
def test_a_frequent_or_linked_string_or_a_term_is_stored(train_with, marked_texts, expected):
    assert expected in train_with(*marked_texts)[1]


def test_a_rare_pair_of_frequent_words_is_not_stored(train_with, tiny):
    texts = [f"Margaret rang on day {day} about Thornton Road." for day in range(3)]
    batch = termino.Pipeline(tiny).matched([termino.Document("", "Margaret Thornton")])
    (bigram,) = (feature for feature in FEATURES if feature.name == "bigram")
    for min_documents, expected in ((1, True), (3, False)):
        model, content = train_with(*texts, "She has [Margaret Thornton|Illness] today.", min_documents=min_documents)
        crf = Crf(model.parts["tagger"])
        matches = crf.gazetteer.find(batch)
        bigram_hash = np.uint64(bigram.column(crf.evidence(batch, matches))[1])
        assert (len(matches.first) > 0, bigram_hash.tobytes() in content) == (expected, expected)
