"""Choosing the sense of an ambiguous short form or an everyday word from the words around it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from termino.batch import Batch
from termino.columns import Column, objects
from termino.resources import data_rows
from termino.text.inflection import base_forms, base_of
from termino.text.tokens import words_of

# What each kind of cue is worth. A cue in the sentence is in the note as well, and counts for both.
NEIGHBOUR, NEARBY, IN_NOTE, SECTION, DOMINANT = 8, 3, 2, 2, 4
_MOST_CUES = 2  # of one kind, so that a long note cannot outvote a neighbour
_NEARBY_TOKENS = 15
_NUMBER = "0"
_CUE = re.compile(r"([<>@*]?)([^|]*)\|?")

# The tokens nearby and those of the word itself (left, first, stop, right), then its document and section.
Place = tuple[int, int, int, int, int, str | None]


class _Cues(NamedTuple):
    marked: dict[tuple[str, str | None], set[int]]  # by mark and text, the senses that a neighbour or section supports
    unmarked: dict[str, list[tuple[int, str]]]  # by first word: the sense, and the whole cue between spaces
    dominant: list[int]  # by sense


class Senses:
    """The terms that one form may stand for, each with its cues as the data files give them."""

    def __init__(self, terms: list[str], cues: list[str]) -> None:
        self.terms, self._written = terms, cues
        self.needs_context = any(cues)

    @cached_property
    def cues(self) -> _Cues:
        cues = _Cues(defaultdict(set), defaultdict(list), [0] * len(self.terms))
        for sense, (term, written) in enumerate(zip(self.terms, self._written, strict=True)):
            for mark, text in _CUE.findall(written) + [("", term)] * (" " in term):
                words = list(map(base_of, words_of(text)))
                if mark == "*":
                    cues.dominant[sense] = DOMINANT
                elif mark:
                    nearest = words[-2:] if mark == "<" else words[:2]
                    cues.marked[mark, text if mark == "@" else " ".join(nearest)].add(sense)
                elif words and (cue := (sense, f" {' '.join(words)} ")) not in cues.unmarked[words[0]]:
                    cues.unmarked[words[0]].append(cue)
        return cues

    def count(self, words: Collection[str], spelt: str) -> list[int]:
        """By sense, how many of its cues are among the words, which `spelt` gives in order between spaces."""
        counts, unmarked = [0] * len(self.terms), self.cues.unmarked
        for word in unmarked.keys() & words:
            for sense, cue in unmarked[word]:
                if counts[sense] < _MOST_CUES and cue in spelt:
                    counts[sense] += 1
        return counts


def read_senses(name: str) -> dict[str, Senses]:
    rows = defaultdict(list)
    for form, term, *cues in data_rows(name):
        rows[form].append((term, "".join(cues)))
    return {form: Senses(*map(list, zip(*senses, strict=True))) for form, senses in rows.items()}


def _is_settled(evidence: list[int], least: int, to_come: int) -> bool:
    """Whether the leading sense wins whatever further evidence there is."""
    most = max(evidence)
    return most >= least and (len(evidence) == 1 or most - sorted(evidence)[-2] > to_come)


class Context:
    """The words of a batch, as evidence for senses."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._notes: dict[int, tuple[set[str], str]] = {}
        self._in_note: dict[tuple[int, Senses], list[int]] = {}

    @cached_property
    def _words(self) -> list[str]:
        words: list[str] = self._batch.per_token(base_forms).tolist()
        return words

    def places(self, first: Column, stop: Column) -> Iterator[Place]:
        batch = self._batch
        left = np.maximum(batch.sentence.searchsorted(batch.sentence[first]), first - _NEARBY_TOKENS)
        right = np.minimum(batch.sentence.searchsorted(batch.sentence[stop - 1], "right"), stop + _NEARBY_TOKENS)
        sections = objects(batch.section_names)[batch.section[first]]
        return zip(*(column.tolist() for column in (left, first, stop, right, batch.doc[first], sections)), strict=True)

    def choose(self, senses: Senses, place: Place, least: int, use_note: bool = True) -> str | None:
        """The term with the most evidence, if it has at least `least` and more than any other."""
        left, first, stop, right, doc, section = place
        words, (marked, unmarked, dominant) = self._words, senses.cues
        evidence = dominant.copy()
        neighbours: list[tuple[str, str]] = []
        if left < first:
            word = words[first - 1]
            neighbours += ("<", _NUMBER if word[:1].isdigit() else word), ("<", f"{words[first - 2]} {word}")
        if stop < right:
            word = words[stop]
            neighbours += (">", _NUMBER if word[:1].isdigit() else word), (">", " ".join(words[stop : stop + 2]))
        if found := marked.keys() & neighbours:
            for sense in set().union(*map(marked.__getitem__, found)):
                evidence[sense] += NEIGHBOUR
        for sense in marked.get(("@", section), ()):
            evidence[sense] += SECTION
        from_note = IN_NOTE * _MOST_CUES * use_note
        if unmarked and not _is_settled(evidence, least, NEARBY * _MOST_CUES + from_note):
            nearby = words[left:first] + words[stop:right]
            if not unmarked.keys().isdisjoint(nearby):
                for sense, count in enumerate(senses.count(nearby, f" {' '.join(nearby)} ")):
                    evidence[sense] += NEARBY * count
            if use_note and not _is_settled(evidence, least, from_note):
                for sense, count in enumerate(self._counts_in_note(doc, senses)):
                    evidence[sense] += IN_NOTE * count
        most = max(evidence)
        return senses.terms[evidence.index(most)] if most >= least and evidence.count(most) == 1 else None

    def _counts_in_note(self, doc: int, senses: Senses) -> list[int]:
        if (counts := self._in_note.get((doc, senses))) is None:
            if doc not in self._notes:
                words = self._words[slice(*self._batch.tokens.text_firsts[doc : doc + 2])]
                self._notes[doc] = set(words), f" {' '.join(words)} "
            counts = self._in_note[doc, senses] = senses.count(*self._notes[doc])
        return counts
