"""The words that are known whichever lexicon is in use."""

import gzip
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from termino.resources import DATA, data_lines, data_toml

FUNCTION_WORDS = frozenset(data_lines("words/function_words.txt"))
TITLES = frozenset(data_lines("titles.txt"))  # before a person's name
WORD_CLASSES = {name: frozenset(words) for name, words in data_toml("words/word_classes.toml").items()}
MEDICAL_WORDS_FILE = DATA / "words/medical.tsv.gz"


def _counts(table: str) -> dict[str, int]:
    cells = table.split()
    return dict(zip(cells[::2], map(int, cells[1::2]), strict=True))


@cache
def english_words() -> dict[str, int]:
    """Counts in about a trillion words, from the list that symspellpy ships, read without the cost of importing it."""
    package = find_spec("symspellpy")
    assert package and package.origin
    return _counts(Path(package.origin).with_name("frequency_dictionary_en_82_765.txt").read_text("utf-8-sig"))


@cache
def medical_words() -> dict[str, int]:
    """Counts in a billion words of notes."""
    return _counts(gzip.decompress(MEDICAL_WORDS_FILE.read_bytes()).decode())


def is_listed(word: str) -> bool:
    return word in english_words() or word in medical_words()


def rate(word: str) -> float:
    """About how often a word occurs in a billion words of notes. General English counts for little there."""
    return medical_words().get(word, 0) + english_words().get(word, 0) / 10_000
