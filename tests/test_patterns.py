"""Sifting sentences before a search never changes what a pattern finds."""

import random

import numpy as np
import pytest

from termino.patterns import search
from termino.patterns.syntax import Translator

CLASSES = {"end": "\1", "a": "\2", "b": "\3", "c": "\4\5", "rare": "\6", "absent": "\7"}


def sequence(chance, depth=2):
    def element():
        if depth and chance.random() < 0.3:
            opener = chance.choice(["(", "(", "&(", "!("])
            group = opener + " | ".join(sequence(chance, depth - 1) for _ in range(chance.randint(1, 3))) + ")"
            return group + chance.choice(["", "?", "{0,2}", "{1,2}"] if opener == "(" else [""])
        return chance.choices([*CLASSES, "macro"], [0.3, 5, 5, 5, 3, 0.3, 2])[0] + chance.choice(["", "", "?", "{1,3}"])

    return " ".join(element() for _ in range(chance.randint(1, 2)))


@pytest.mark.parametrize("seed", range(40))
def test_a_search_equals_the_plain_regular_expression(seed, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setattr(search, "_MOST_PIECES", chance.choice([100, 50_000]))
    symbols = [0, *chance.choices(range(7), [1, 5, 10, 10, 5, 5, 1], k=8000)]
    translator = Translator(CLASSES, {"macro": ["a rare", "b? c"]})
    sources = [
        f"{chance.choice(['', '~(a | end)'])} [one {sequence(chance)}] {sequence(chance)} [two {sequence(chance)}]?"
        for _ in range(10)
    ]
    patterns = [translator.pattern(source, ["one", "two"]) for source in sources]
    text = "".join(map(chr, symbols))
    expected = [
        [number, *match.span("one"), *match.span("two")]
        for number, pattern in enumerate(patterns)
        for match in pattern.expression.finditer(text)
        if match["one"] and text[match.start() - 1] not in pattern.not_after
    ]
    assert expected
    assert search.Spelt(np.array(symbols, np.uint32)).find(patterns, "one", "two").tolist() == expected
