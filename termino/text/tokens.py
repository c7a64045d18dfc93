"""Cutting a batch of texts into tokens, as columns.

A token is a run of letters, a number, or one punctuation mark. A hyphen inside a compound and a possessive ending
count as white space, which is how matching sees through them.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache

import numpy as np

from termino.columns import Column, first_of_runs, indices, offsets_of
from termino.errors import TerminoError
from termino.text.characters import OTHER_LETTER, fold, plain_bytes
from termino.text.hashing import PADDING, hash_spans, hash_words

SPACE, LETTER, DIGIT, MARK = range(4)  # kinds of character, and of token
BATCH_CHARACTERS = 200_000  # a batch's columns then fit the processor's cache
MAX_NOTE_CHARACTERS = 10_000_000

_SEPARATOR = "\n\n"
_PLAIN_WORDS = re.compile(r"(?:(?:[A-Za-z]++|[0-9]++)(?:,? |-(?!$)|$))*")  # too simple to need columns


def _kind_of(byte: int) -> int:
    character = chr(byte)
    if byte == OTHER_LETTER or (byte < 128 and character.isalpha()):
        return LETTER
    if byte <= 32:
        return SPACE
    return DIGIT if character in "0123456789" else MARK


_KINDS = bytes(map(_kind_of, range(256)))
_IN_WORD = np.array([False, True, True, False])
_UPPER = np.array([65 <= byte <= 90 for byte in range(256)])
_LOWER = np.array([97 <= byte <= 122 for byte in range(256)])
_LINE_END = np.array([byte in b"\n\r\f\v" for byte in range(256)])


class Tokens:
    """The tokens of several texts. Offsets point into `text`, which is all of them with blank lines around each."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.text = _SEPARATOR.join(["", *texts, PADDING.decode()])
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        self.text_starts = offsets_of(lengths + len(_SEPARATOR)) + len(_SEPARATOR)
        self.plain = plain_bytes(self.text)  # one byte a character: see `plain_bytes`
        self.bytes = np.frombuffer(self.plain, np.uint8)
        self._kinds = kinds = self._character_kinds()
        is_ink, edge = kinds != SPACE, kinds == MARK
        edge[1:] |= kinds[1:] != kinds[:-1]
        self.start = (edge & is_ink).nonzero()[0]
        edge[1:] &= is_ink[:-1]
        self.end = edge.nonzero()[0]

    def __len__(self) -> int:
        return len(self.start)

    def _character_kinds(self) -> Column:
        kinds = np.frombuffer(bytearray(self.plain).translate(_KINDS), np.uint8)
        at = indices(kinds == MARK)
        mark, following = self.bytes[at], self.bytes[at + 1]
        before, after = kinds[at - 1], kinds[at + 1]
        kinds[at[(mark == ord("-")) & _IN_WORD[before] & (_IN_WORD[after] | _LINE_END[following])]] = SPACE
        kinds[at[(mark == ord(".")) & (before == DIGIT) & (after == DIGIT)]] = DIGIT
        at = at[((mark == ord("'")) | (mark == ord("`"))) & (before == LETTER)]
        if len(at):
            bare = at[(self.bytes[at - 1] | 32 == ord("s")) & (self.bytes[at + 1] <= 32)]
            with_s = at[(self.bytes[at + 1] | 32 == ord("s")) & ~_IN_WORD[kinds[at + 2]]]
            kinds[bare] = kinds[with_s] = kinds[with_s + 1] = SPACE
        return kinds

    @cached_property
    def kind(self) -> Column:
        kinds: Column = self._kinds[self.start]
        return kinds

    @cached_property
    def text_firsts(self) -> Column:
        """The first token of each text, and the number of tokens."""
        firsts: Column = self.start.searchsorted(self.text_starts)
        return firsts

    @cached_property
    def hashes(self) -> Column:
        """The hash of each token's folded form."""
        hashes = hash_spans(self.plain.lower(), self.start, self.end - self.start)
        if not self.plain.isascii():
            wide = self.start.searchsorted(indices(self.bytes > 127), "right") - 1
            wide = wide[first_of_runs(wide)]
            hashes[wide] = hash_words(list(map(fold, self.slices(self.start[wide], self.end[wide]))))
        return hashes

    @cached_property
    def line_ends(self) -> Column:
        """How many line ends stand between each token and the one before."""
        at = indices(self.bytes[: -len(PADDING)] < 14)
        at = at[_LINE_END[self.bytes[at]] & ((self.bytes[at] != ord("\r")) | (self.bytes[at + 1] != ord("\n")))]
        return np.bincount(self.start.searchsorted(at), minlength=len(self) + 1)[:-1]

    @cached_property
    def joins(self) -> Column:
        """Whether a term may run from the token before into this one: a line wraps, but a new item does not."""
        joins: Column = self.line_ends < 2
        wrapped = indices(self.line_ends == 1)
        if len(wrapped):
            start, end, previous = self.start[wrapped], self.end[wrapped], wrapped - 1
            capitalised = _UPPER[self.bytes[start]] & _LOWER[self.bytes[start + 1]]
            after_lower_case = _LOWER[self.bytes[self.start[previous]]] & (self.bytes[self.end[previous]] != ord("-"))
            short = end - start <= np.where(self._kinds[start] == DIGIT, 2, 1)
            numbered = short & ((self.bytes[end] == ord(".")) | (self.bytes[end] == ord(")")))
            numbered &= (self.bytes[end + 1] == ord(" ")) | (self.bytes[end + 1] == ord("\t"))
            joins[wrapped[(capitalised & after_lower_case) | numbered | (self._kinds[start] == MARK)]] = False
        return joins

    def whole_words(self, start: Column, end: Column) -> Column:
        """Which spans neither start nor end inside a word such as "CD40"."""
        cut_before = _IN_WORD[self._kinds[start - 1]] & _IN_WORD[self._kinds[start]]
        whole: Column = ~(cut_before | (_IN_WORD[self._kinds[end]] & _IN_WORD[self._kinds[end - 1]]))
        return whole

    def capital_at(self, places: Column) -> Column:
        return _UPPER[self.bytes[places]]

    def slices(self, start: Column, end: Column) -> list[str]:
        text = self.text
        return [text[left:right] for left, right in zip(start.tolist(), end.tolist(), strict=True)]


@lru_cache(100_000)
def words_of(phrase: str) -> tuple[str, ...]:
    """The tokens of one short phrase."""
    if _PLAIN_WORDS.fullmatch(phrase):
        return tuple(phrase.replace("-", " ").replace(",", " , ").split())
    tokens = Tokens([phrase])
    return tuple(tokens.slices(tokens.start, tokens.end))


def check_note(text: object) -> str:
    if not isinstance(text, str):
        raise TerminoError(f"a note must be a string, not {type(text).__name__}")
    if len(text) > MAX_NOTE_CHARACTERS:
        raise TerminoError(f"a note has {len(text):,} characters, past the limit of {MAX_NOTE_CHARACTERS:,}; split it")
    return text


def check_several(notes: object) -> None:
    if isinstance(notes, Mapping) or hasattr(notes, "columns"):  # iterating over it would give its names
        raise TerminoError(f"this takes notes, not a {type(notes).__name__}; give its column or its values")


def batches[T](sized: Iterable[tuple[T, int]], characters: int = BATCH_CHARACTERS) -> Iterator[list[T]]:
    """Group (item, length) pairs into lists of about `characters` in all."""
    batch: list[T] = []
    room = characters
    for item, length in sized:
        batch.append(item)
        room -= length + len(_SEPARATOR)
        if room <= 0:
            yield batch
            batch, room = [], characters
    if batch:
        yield batch
