"""What partial matching and nesting need to know of each word."""

from collections.abc import Sequence

import numpy as np

from termino.columns import Column
from termino.text.english import FUNCTION_WORDS, WORD_CLASSES
from termino.text.inflection import base_of
from termino.text.roots import SITE_ROOTS, root_hashes, root_of

PREPOSITION, DETERMINER, CONJUNCTION, GAP, SIDE, NEGATION, GRADE, SHIFTING, CONTENT, NUMBER = (
    1 << n for n in range(10)
)
KIND_OF_DISEASE, SITE, COMMA, POSITION = (1 << n for n in range(10, 14))
LINKING = PREPOSITION | DETERMINER

_BITS = {
    "prepositions": PREPOSITION,
    "determiners": DETERMINER,
    "conjunctions": CONJUNCTION,
    "gaps": GAP,
    "sides": SIDE,
    "negations": NEGATION,
    "grades": GRADE,
    "shifting": SHIFTING,
    "positions": POSITION,
    "kinds_of_disease": KIND_OF_DISEASE,
}
_CLASSES = {
    word: sum(bit for name, bit in _BITS.items() if word in WORD_CLASSES[name])
    for words in WORD_CLASSES.values()
    for word in words
}
_CLASSES[","] |= COMMA


def _classes(word: str) -> int:
    if word == "A":  # "hepatitis A"
        return CONTENT
    base = base_of(word)
    is_content = base[:1].isalnum() and (base == "i" or base not in FUNCTION_WORDS)
    return (
        _CLASSES.get(base, 0)
        | CONTENT * is_content
        | NUMBER * base[:1].isdigit()
        | SITE * (root_of(base) in SITE_ROOTS)
    )


def word_classes(words: Sequence[str]) -> Column:
    return np.fromiter(map(_classes, words), np.int16, len(words))


def word_roots(words: Sequence[str]) -> Column:
    return root_hashes(list(map(base_of, words)))
