import numpy as np
import pytest

import termino
from termino.tagging.repair import balanced, with_repeats, with_short_forms
from termino.tagging.spans import Spans


@pytest.fixture(scope="module")
def repaired(make_lexicon):
    pipeline = termino.Pipeline(make_lexicon(("C1", "gout")))

    def run(repair, texts, *tagged):
        batch = pipeline.matched([termino.Document("", text) for text in texts])
        tokens = batch.tokens
        start = np.array([tokens.text.index(text) for text in tagged])
        first, stop = tokens.start.searchsorted(start), tokens.start.searchsorted(start + list(map(len, tagged)))
        spans = repair(batch, Spans(first, stop, first * 0, np.full(len(first), 0.8)))
        return tokens.slices(tokens.start[spans.first], tokens.end[spans.stop - 1])

    return run


def test_a_span_takes_its_bracket_or_goes(repaired):
    assert repaired(balanced, ["poly(zorb) and (big dose) gout"], "poly(zorb", "dose) gout") == ["poly(zorb)"]


def test_a_short_form_follows_its_long_form(repaired):
    text = "Acute zorbic injury (AZI) in the high care unit (HCU). AZI resolved."
    assert repaired(with_short_forms, [text], "zorbic injury", "HCU") == ["zorbic injury", "AZI", "AZI"]


def test_a_string_is_repeated_in_its_own_note_and_case(repaired):
    texts = ["NO and blue zorb, but no zorb. Blue zorb and NO again, not NO2.", "blue zorb"]
    assert repaired(with_repeats, texts, "NO", "blue zorb") == ["NO", "blue zorb", "Blue zorb", "NO"]
