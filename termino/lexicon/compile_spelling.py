"""SymSpell's index of words by their deletions, as arrays: making it takes seconds, too long for each start."""

from collections.abc import Iterable
from itertools import chain

import numpy as np

from termino.columns import Column, offsets_of
from termino.progress import progress
from termino.text.hashing import HashTable, hash_words

MAX_EDITS = 2
PREFIX_LETTERS = 7
MIN_LETTERS, MAX_LETTERS = 4, 32
MAX_WORDS = 150_000  # a lexicon's rarer words are still never corrected, but nothing is corrected to them


def is_spellable(word: str) -> bool:
    return MIN_LETTERS <= len(word) <= MAX_LETTERS and word.isascii() and word.isalpha()


def compile_spelling(words: Iterable[str]) -> dict[str, Column]:
    """The words come commonest first."""
    numbers = {word: number for number, word in zip(range(MAX_WORDS), filter(is_spellable, words), strict=False)}
    deletes: dict[str, list[str]] = {}
    if numbers:
        from symspellpy import SymSpell

        index = SymSpell(MAX_EDITS, PREFIX_LETTERS)
        for word in progress(numbers, "Indexing spellings", "words"):
            index.create_dictionary_entry(word, 1)
        deletes = index.deletes
    return {
        **HashTable.pack(hash_words(list(deletes)), np.arange(len(deletes)), "deletes"),
        "delete_offsets": offsets_of(np.fromiter(map(len, deletes.values()), np.int64)).astype(np.int32),
        "delete_words": np.fromiter(map(numbers.__getitem__, chain.from_iterable(deletes.values())), np.int32),
        "spellings": np.array(list(numbers), f"S{MAX_LETTERS}"),
        "spelling_lengths": np.fromiter(map(len, numbers), np.int8),
    }
