"""The base form that a word shares with its plural and its UK or US spelling."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from termino.columns import Column, objects
from termino.resources import data_rows
from termino.text.characters import fold

_SINGULAR_ENDINGS = {plural: singular for plural, singular in data_rows("words/plurals.tsv")}  # noqa: C416
_SPELLINGS = data_rows("words/spellings.tsv")
_US_LETTERS = {uk.strip("^$"): us for uk, us in _SPELLINGS}
_UK = re.compile("|".join(uk for uk, _ in _SPELLINGS))
_US = re.compile("|".join(us for _, us in _SPELLINGS))
_LAST_LETTERS = frozenset(plural[-1] for plural in _SINGULAR_ENDINGS)

_PLURAL_ENDINGS = defaultdict(list)
for _plural, _singular in _SINGULAR_ENDINGS.items():
    _PLURAL_ENDINGS[_singular].append(_plural.lstrip("^"))
_LONGEST_ENDING = max(map(len, _PLURAL_ENDINGS))
_LENGTHS_BY_LAST_TWO = {
    last: sorted({len(ending) for ending in _SINGULAR_ENDINGS if last.endswith(ending[-2:])}, reverse=True)
    for last in {ending[-2:] for ending in _SINGULAR_ENDINGS}
}


def singular(word: str) -> str:
    if word[-1:] not in _LAST_LETTERS:
        return word
    if (whole := _SINGULAR_ENDINGS.get("^" + word)) is not None:
        return whole
    if len(word) > 3:
        for length in _LENGTHS_BY_LAST_TWO.get(word[-2:]) or _LENGTHS_BY_LAST_TWO.get(word[-1]) or []:
            if (ending := _SINGULAR_ENDINGS.get(word[-length:])) is not None:
                return word[:-length] + ending
    return word


def base_form(word: str) -> str:
    """Of a folded word: "tumours" and "tumor" both give "tumor"."""
    return _UK.sub(lambda found: _US_LETTERS[found[0]], singular(word))


@lru_cache(400_000)
def base_of(word: str) -> str:
    """Of a word as written."""
    return base_form(fold(word))


def base_forms(words: Sequence[str]) -> Column:
    return objects(list(map(base_of, words)))


def forms_of(base: str) -> set[str]:
    """The words whose `base_form` this is. A lexicon stores them, so that matching needs no work for each word."""
    if not base.isalpha():
        return {base}
    spellings = {base}
    if _US.search(base):
        for uk, us in _US_LETTERS.items():
            if us in base:
                spellings |= {variant for word in spellings for variant in _replacements(word, us, uk)}
    forms = set(spellings)
    for word in spellings:
        for cut in range(max(0, len(word) - _LONGEST_ENDING), len(word) + 1):
            for plural in _PLURAL_ENDINGS.get(word[cut:], ()):
                forms.add(word[:cut] + plural)
    return {form for form in forms if base_form(form) == base}


def _replacements(word: str, old: str, new: str) -> set[str]:
    return {word.replace(old, new, 1), word.replace(old, new), new.join(word.rsplit(old, 1))}
