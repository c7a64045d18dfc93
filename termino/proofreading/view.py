"""What proofreading makes of each word of a note, for people to read."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from termino.batch import Batch
from termino.columns import Column, objects
from termino.proofreading.reading import Proofreader
from termino.proofreading.short_forms import Expansion
from termino.resources import data_rows
from termino.text.characters import fold
from termino.text.english import english_words, is_listed, medical_words
from termino.text.inflection import base_form
from termino.text.tokens import DIGIT

_ORDINARY_COUNT = 3_000_000  # in the English list; "pneumonia" is just under it

_Read = tuple[str, str | None, str | None]  # the last fields of a `Word`


class Word(NamedTuple):
    start: int
    end: int
    text: str
    kind: str  # english, medical, abbreviation, number or unknown
    resolution: str | None  # how the reading was reached
    reading: str | None


@cache
def _patterns() -> list[tuple[re.Pattern[str], str, str]]:
    rows = data_rows("readings.tsv")
    return [(re.compile(rf"(?<![\w/.]){pattern}(?![\w/])", re.I), kind, reading) for pattern, kind, reading in rows]


class WordView:
    def __init__(self, proofreader: Proofreader) -> None:
        self._proofreader = proofreader

    def __call__(self, batch: Batch) -> list[list[Word]]:
        """Each document's words, with offsets in its own text."""
        tokens, text = batch.tokens, batch.tokens.text
        expansions = {expansion.first: expansion for expansion in self._proofreader(batch).expansions}
        as_written = batch.per_token(self._as_written).tolist()
        spelt = batch.per_token(self._proofreader.speller.readings).tolist()
        corrected = (batch.corrected != batch.word).tolist()
        near_number = tokens.kind == DIGIT
        near_number[:-1] |= near_number[1:] & (tokens.end[:-1] == tokens.start[1:])
        starts, ends, docs, offsets = (c.tolist() for c in (tokens.start, tokens.end, batch.doc, tokens.text_starts))
        words: list[list[Word]] = [[] for _ in batch.documents]
        done = 0
        for token, (start, end, may_be_pattern) in enumerate(zip(starts, ends, near_number.tolist(), strict=True)):
            if start < done:
                continue
            if may_be_pattern and (found := _pattern_at(text, start)):
                end, read = found
            elif token in expansions:
                end = ends[expansions[token].stop - 1]
                read = ("abbreviation", *_of_short_form(text[start:end], expansions[token]))
            elif corrected[token]:
                read = ("unknown", "missing space" if len(spelt[token]) > 1 else "spelling", " ".join(spelt[token]))
            elif not (read := as_written[token]):
                continue
            kind, resolution, meaning = read
            if resolution is None and kind != "abbreviation" and "/" in (text[start - 1], text[end]):
                resolution, meaning = "slash word", text[start:end]
            done, offset = end, offsets[docs[token]]
            words[docs[token]].append(Word(start - offset, end - offset, text[start:end], kind, resolution, meaning))
        return words

    def _as_written(self, words: Sequence[str]) -> Column:
        known = self._proofreader.speller.known(list(map(fold, words))).tolist()
        return objects([_of_word(*pair) if _is_word(pair[0]) else None for pair in zip(words, known, strict=True)])


def _is_word(token: str) -> bool:
    return any(map(str.isalpha, token))


def _pattern_at(text: str, start: int) -> tuple[int, _Read] | None:
    """Where the first pattern that fits here ends, and its reading."""
    for pattern, kind, template in _patterns():
        if found := pattern.match(text, start):
            return found.end(), ("number", kind, found.expand(template))
    return None


def _of_short_form(text: str, expansion: Expansion) -> tuple[str | None, str | None]:
    if expansion.term is None:
        return None, None
    if text.isalpha() and text.isupper():
        return "acronym", expansion.term
    return "abbreviation" if text.isalpha() or text.isupper() else "shorthand", expansion.term


def _of_word(text: str, known: bool) -> _Read:
    word = fold(text)
    counts = english_words()
    if max(counts.get(word, 0), counts.get(base_form(word), 0)) >= _ORDINARY_COUNT:
        return "english", None, None
    if len(text) <= 5 and text[1:].isupper() and word not in counts:
        return "abbreviation", None, None
    if not known:
        return "unknown", None, None
    if is_listed(word) or is_listed(base_form(word)):
        return "english" if word in counts and word not in medical_words() else "medical", None, None
    return "medical", "correct word", text
