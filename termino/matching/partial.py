"""Partial matches: a term's words in another order or form, with a descriptor dropped, across a gap or a list.

Windows of the text are looked up as bags of word roots, so the cost does not grow with the lexicon. A bag holds every
side, number and negation of its term, which is why a match can neither add nor lose one.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from termino.batch import Batch
from termino.columns import NO_ROWS, Column, indices, objects, offsets_of
from termino.lexicon.compile_bags import MAX_BAG_WORDS, SILENT_IN_TERMS
from termino.lexicon.index import Link, TermIndex
from termino.matching.words import (
    COMMA,
    CONJUNCTION,
    CONTENT,
    GAP,
    KIND_OF_DISEASE,
    LINKING,
    SITE,
    word_classes,
    word_roots,
)
from termino.text.english import WORD_CLASSES
from termino.text.hashing import HashTable
from termino.text.inflection import base_of
from termino.text.roots import LINKING_WORDS, SITE_ROOTS, root_of
from termino.text.tokens import words_of

# A partial match's similarity is the product of those that apply.
REWORDED, OTHER_ORDER, OTHER_FORM, DROPPED_DESCRIPTOR, ACROSS_GAP, ACROSS_LIST = 0.95, 0.88, 0.9, 0.88, 0.85, 0.85
BROADER = 0.85

(_DISEASE,) = WORD_CLASSES["disease"]
_DISEASE_ROOT = word_roots([_DISEASE])
_MAX_SKIPPED = 3  # words between two of the term's
_MAX_LIST = 5
_MOST_STRINGS = 12  # of one bag


class Partials(NamedTuple):
    """Ranges of the words read."""

    first: Column = NO_ROWS
    stop: Column = NO_ROWS
    link: Column = objects([])
    score: Column = np.zeros(0)
    cut_first: Column = NO_ROWS  # in a list, the words in the middle that belong to other items; else 0 and 0
    cut_stop: Column = NO_ROWS


class Words(NamedTuple):
    """The words read, as columns."""

    number: Column
    vocabulary: list[str]
    root: Column
    classes: Column
    joins: Column

    @classmethod
    def of(cls, batch: Batch, numbers: Column, joins: Column) -> Words:
        column = batch.vocabulary.column
        return cls(numbers, batch.vocabulary.words, column(word_roots)[numbers], column(word_classes)[numbers], joins)


class PartialMatcher:
    def __init__(self, index: TermIndex) -> None:
        self._index = index
        self._bags, self._roots = HashTable(index.arrays, "bags"), HashTable(index.arrays, "roots")
        self._compare = lru_cache(200_000)(self._most_similar)

    def windows(self, words: Words, exact_until: Column) -> Partials:
        """`exact_until` is, by word, how far the exact matches that cover it reach: nothing within them is sought."""
        known = (self._roots.get(words.root) >= 0) & (words.classes & CONTENT > 0)
        linking, gaps = words.classes & LINKING > 0, words.classes & GAP > 0
        found = list(_windows(words, known, linking))
        gaps_so_far = offsets_of(gaps)
        for first, stop, key in _windows(words, known & ~gaps, linking | gaps) if gaps_so_far[-1] else ():
            crossing = gaps_so_far[stop] > gaps_so_far[first]
            found.append((first[crossing], stop[crossing], key[crossing]))
        site = indices((words.classes[:-1] & SITE > 0) & (words.classes[1:] & KIND_OF_DISEASE > 0) & words.joins[1:])
        found.append((site, site + 2, words.root[site] + _DISEASE_ROOT))
        first, stop, key = map(np.concatenate, zip(*found, strict=True))
        rows = indices(stop > exact_until[first])
        uncut = np.zeros(len(rows), np.intp)
        return self._verified(words, first[rows], stop[rows], key[rows], uncut, uncut)

    def in_lists(self, words: Words, first: Column, stop: Column) -> Partials:
        """Terms that share words with the given matches: "breast and ovarian cancer", "cancer of the lip or tongue"."""
        several = indices(stop - first > 1)
        if not len(several) or not np.count_nonzero(words.classes & CONJUNCTION):
            return Partials()
        classes = np.append(words.classes, [0, 0, 0])  # so that a step past either end finds nothing
        classes[:-3][~words.joins & (words.classes & CONJUNCTION > 0)] = 0
        joins = np.append(words.joins, [False] * 3)
        sums = np.zeros(len(words.root) + 1, np.uint64)
        np.add.accumulate(words.root * (words.classes & LINKING == 0), out=sums[1:])
        first, stop = first[several], stop[several]
        found = []

        # Earlier items take the place of the match's first word.
        listed = classes[first - 1] & (CONJUNCTION | COMMA) == CONJUNCTION
        item, shared, end = first[listed], first[listed] + 1, stop[listed]
        for _ in range(_MAX_LIST):
            if not len(item):
                break
            previous = item - 2 - (classes[item - 2] & CONJUNCTION > 0)
            rows = (classes[item - 1] & CONJUNCTION > 0) & (classes[previous] & CONTENT > 0) & joins[item]
            item, shared, end = previous[rows], shared[rows], end[rows]
            found.append((item, end, words.root[item] + sums[end] - sums[shared], item + 1, shared))

        # Later items take the place of its last word, after a preposition.
        listed = classes[stop - 2] & LINKING > 0
        start, shared, item = first[listed], stop[listed] - 1, stop[listed] - 1
        for _ in range(_MAX_LIST):
            if not len(item):
                break
            following = item + 2 + (classes[item + 2] & (CONJUNCTION | LINKING) > 0)
            rows = (classes[item + 1] & CONJUNCTION > 0) & (classes[following] & CONTENT > 0) & joins[following]
            start, shared, item = start[rows], shared[rows], following[rows]
            ends = (classes[item + 1] & CONTENT == 0) | ~joins[item + 1]
            key = sums[shared] - sums[start] + words.root[item]
            found.append((start[ends], item[ends] + 1, key[ends], shared[ends], item[ends]))
        return self._verified(words, *map(np.concatenate, zip(*found, strict=True))) if found else Partials()

    def _verified(
        self, words: Words, first: Column, stop: Column, key: Column, cut_first: Column, cut_stop: Column
    ) -> Partials:
        bags = self._bags.get(key)
        if not len(rows := indices(bags >= 0)):
            return Partials()
        number, spelt, results = words.number.data, words.vocabulary.__getitem__, []
        for bag, left, right, cut, resume in zip(
            *(column[rows].tolist() for column in (bags, first, stop, cut_first, cut_stop)), strict=True
        ):
            written = (*number[left:cut], *number[resume:right]) if resume else number[left:right]
            results.append(self._compare(bag, tuple(map(spelt, written))))
        score = np.array([similarity for similarity, _ in results], float)
        # A list's item must fit the term's own order: "neck and lower back" holds no back of the neck.
        score *= np.where(cut_stop[rows] > 0, ACROSS_LIST * (score >= REWORDED * OTHER_FORM), 1)
        links, rows = objects([link for _, link in results])[score > 0], rows[score > 0]
        return Partials(first[rows], stop[rows], links, score[score > 0], cut_first[rows], cut_stop[rows])

    def _most_similar(self, bag: int, written: tuple[str, ...]) -> tuple[float, Link | None]:
        start, end = self._index.arrays["bag_offsets"][bag : bag + 2].tolist()
        strings = self._index.arrays["bag_strings"][start:end][:_MOST_STRINGS].tolist()
        text = list(map(base_of, written))
        scores = [similarity(text, list(map(base_of, words_of(self._index.strings[string])))) for string in strings]
        best = max(scores)
        link = self._index.link(tuple(string for string, s in zip(strings, scores, strict=True) if s == best))
        return best if link.concept else 0, link


def _windows(words: Words, counted: Column, skipped: Column) -> Iterator[tuple[Column, Column, Column]]:
    """Ranges that start and end in counted words and hold only those and skipped ones, with the keys of their bags."""
    places = indices(counted)
    barriers = np.add.accumulate(~((counted | skipped) & words.joins), dtype=np.intp)[places]
    linked = np.zeros(len(places), bool)
    linked[:-1] = (barriers[1:] == barriers[:-1]) & (places[1:] - places[:-1] <= _MAX_SKIPPED + 1)
    roots = words.root[places]
    first = last = np.arange(len(places))
    keys = roots
    for _ in range(MAX_BAG_WORDS):
        yield places[first], places[last] + 1, keys
        if not len(going := indices(linked[last])):
            return
        first, last = first[going], last[going] + 1
        keys = keys[going] + roots[last]


def _head(words: Sequence[str]) -> str:
    """The root of the word that a phrase is about: the last one before any preposition or comma."""
    ends = (
        place for place, word in enumerate(words) if place and (word in WORD_CLASSES["prepositions"] or word == ",")
    )
    content = [word for word in words[: next(ends, None)] if not word.isdigit()]
    return root_of((content or words)[-1])


def similarity(text: Sequence[str], term: Sequence[str]) -> float:
    """Of two phrases with the same bag, as base forms; 0 where the text is about something else."""
    wanted = [word for word in term if word not in SILENT_IN_TERMS]
    wanted_roots = list(map(root_of, wanted))
    if text[-1] in WORD_CLASSES["kinds_of_disease"] and root_of(text[-1]) not in wanted_roots:
        return BROADER * similarity([*text[:-1], _DISEASE], term)
    written = [word for word in text if word not in LINKING_WORDS or word in wanted]
    kept = [word for word in written if root_of(word) in wanted_roots]
    roots = list(map(root_of, kept))
    in_order = roots == [root for root in wanted_roots if root in roots]
    has_preposition = not WORD_CLASSES["prepositions"].isdisjoint(text)
    if len(roots) == 2 and not in_order and any(len(root) == 1 for root in roots):
        return 0  # "3D" is not "D3"
    if not roots or (not has_preposition and not WORD_CLASSES["determiners"].isdisjoint(set(text) - set(wanted))):
        return 0  # "increases the pressure"
    # "CT head" is a head CT and "diabetes type 2" is type 2 diabetes, but "allergy drug" is no drug allergy.
    if _head(text) != _head(term) and (has_preposition or not (in_order or len(roots) > 2 or roots[-1] in SITE_ROOTS)):
        return 0
    return (
        REWORDED
        * (1 if in_order or has_preposition else OTHER_ORDER)
        * (1 if set(kept) <= set(wanted) else OTHER_FORM)
        * (1 if len(kept) >= len(wanted) else DROPPED_DESCRIPTOR)
        * ACROSS_GAP ** (len(written) - len(kept))
    )
