"""Roots: what a word has in common with its adjective or its near-synonym, for matching in any word order."""

from collections.abc import Sequence
from functools import lru_cache

from termino.columns import Column
from termino.resources import data_rows
from termino.text.english import WORD_CLASSES, is_listed
from termino.text.hashing import hash_words
from termino.text.inflection import base_form

LINKING_WORDS = WORD_CLASSES["prepositions"] | WORD_CLASSES["determiners"]

_SITE_ROWS = data_rows("words/sites.tsv")
SITE_ROOTS = frozenset(row[0] for row in _SITE_ROWS)
_ROOTS = {base_form(word): row[0] for row in _SITE_ROWS + data_rows("words/equivalents.tsv") for word in row}
_NOUN_ENDINGS = {adjective: noun for adjective, noun in data_rows("words/adjective_endings.tsv")}  # noqa: C416
_ADJECTIVE_ENDINGS = tuple(_NOUN_ENDINGS)


@lru_cache(400_000)
def root_of(base: str) -> str:
    """Of a base form: "renal" gives "kidney", and "ischemic" gives "ischemia"."""
    if base.endswith(_ADJECTIVE_ENDINGS) and base not in _ROOTS:
        for adjective, noun in _NOUN_ENDINGS.items():
            if base.endswith(adjective) and is_listed(derived := base.removesuffix(adjective) + noun):
                return derived
    return _ROOTS.get(base, base)


def root_hashes(bases: Sequence[str]) -> Column:
    """The sum of these, over a term's words, is the key of its bag of words."""
    return hash_words(list(map(root_of, bases)))
