"""Abbreviations that a text defines, as in "atrial fibrillation (AF)" or "AF (atrial fibrillation)".

A short form's letters must occur in the long form in order, the first at the start of a word (Schwartz and Hearst
2003). A long form whose initials spell the short form is preferred to the shortest one that fits.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from termino.text.characters import fold
from termino.text.english import FUNCTION_WORDS, english_words

_BRACKETED = re.compile(r"[(\[](?<=\s[(\[]) ?((?:[^()\[\]\n]|\([^()\n]{1,12}\)){1,120})[)\]]")
_ASIDE = re.compile(r"[;,:] ")
_CLAUSE_START = re.compile(r"[.;:!?],|[.;:!?]\s(?![a-z])|\n\s*\n|\s[(\[](?![^ ]*[)\]])|[)\]]\s")
_WORD = re.compile(r"\S+")
_PART = re.compile(r"[^\W_]+")
_LOOK_BACK = 200
_MAX_SHORT_FORM = 15


class Definition(NamedTuple):
    short: tuple[int, int]  # offsets
    long: tuple[int, int]


def definitions(text: str) -> Iterator[Definition]:
    if "(" not in text and "[" not in text:  # far quicker than the search
        return
    for bracketed in _BRACKETED.finditer(text):
        inside = _ASIDE.split(bracketed[1])[0].rstrip()
        span = (bracketed.start(1), bracketed.start(1) + len(inside))
        end = bracketed.start()
        start = max(0, end - _LOOK_BACK)
        for boundary in _CLAUSE_START.finditer(text, start, end - 1):
            start = boundary.end()
        words = [word.span() for word in _WORD.finditer(text, start, end)]
        if not words:
            continue
        end = words[-1][1]
        if len(inside) == 1 and inside.isupper() and text[words[-1][0]].upper() == inside and end - words[-1][0] > 3:
            yield Definition(span, words[-1])
        elif _is_short_form(inside):
            letters = sum(map(str.isalnum, inside))
            start = words[-min(letters + 5, 2 * letters + 1, len(words))][0]
            if (found := _long_form_start(inside, text, start, end)) is not None:
                yield Definition(span, (found, end))
                continue
        before = text[words[-1][0] : end]
        if (
            _is_short_form(before)
            and sum(map(str.isupper, before)) > 1
            and _long_form_start(before, text, *span) == span[0]
        ):
            yield Definition(words[-1], span)


def _is_short_form(text: str) -> bool:
    if not (2 <= len(text) <= _MAX_SHORT_FORM and text[0].isalnum() and text.count(" ") <= 1):
        return False
    if any(mark in text for mark in "=<>%") or not any(map(str.isalpha, text)):
        return False
    return any(map(str.isupper, text[1:])) or not all(word in english_words() for word in text.lower().split())


def _long_form_start(short: str, text: str, start: int, end: int) -> int | None:
    letters = [letter for letter in fold(short) if letter.isalnum()]
    found = _by_initials(short, text, start, end)
    if found is None:
        found = _by_letters(letters, text, start, end)
    if found is None:
        return None
    while found > start and not text[found - 1].isspace() and text[found - 1] not in '/"“':  # "N-methyl", whole
        found -= 1
    words = text[found:end].split()
    if end - found <= len(short) + 1 or short in words or words[0].lower() in FUNCTION_WORDS - {"a", "no"}:
        return None
    return found


def _by_initials(short: str, text: str, start: int, end: int) -> int | None:
    wanted = [letter for letter in fold(short.removesuffix("s")) if letter.isalnum()]
    parts = [part for part in _PART.finditer(text, start, end) if part[0] != "s"]
    for words in (parts, [part for part in parts if part[0] not in FUNCTION_WORDS]):
        last = words[-len(wanted) :]
        if len(wanted) > 1 and [fold(part[0])[:1] for part in last] == wanted and last[0][0] not in FUNCTION_WORDS:
            return last[0].start()
    return None


def _by_letters(letters: list[str], text: str, start: int, end: int) -> int | None:
    place = end
    for number in range(len(letters) - 1, -1, -1):
        place -= 1
        while place >= start and (
            fold(text[place])[:1] != letters[number] or (number == 0 and place > start and text[place - 1].isalpha())
        ):
            place -= 1
        if place < start:
            return None
    return place
