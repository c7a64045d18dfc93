"""Finding headings, and how far the section under each runs."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from termino.columns import Column, covered, first_of_runs, indices
from termino.layout import shapes as s
from termino.layout.sentences import Breaks
from termino.layout.shapes import Shapes
from termino.text.phrases import PhraseList
from termino.text.ranges import longest
from termino.text.tokens import Tokens

_LONGEST_HEADING = 8  # tokens
_LONGEST_ACRONYM = 4  # "COPD:" in a list is an item, not a heading


class Headings(NamedTuple):
    first: Column
    stop: Column  # past the colon, if there is one
    section: Column


class SectionFinder:
    def __init__(
        self,
        headings: Mapping[str, str],
        bare: Collection[str],
        subheadings: Sequence[str],
        long_sections: Collection[str],
    ) -> None:
        """`headings` gives each phrase's section. Of two spellings of one phrase, the earlier wins."""
        self.names: list[str | None] = [None, *dict.fromkeys(headings.values())]
        self._phrases = PhraseList([*headings, *subheadings])
        self._section = np.array([*map(self.names.index, headings.values()), *[0] * len(subheadings)])
        self._bare = np.array([phrase in bare for phrase in [*headings, *subheadings]])
        self._long = np.array([name in long_sections for name in self.names])

    def __call__(self, tokens: Tokens, shapes: Shapes, breaks: Breaks) -> tuple[Headings, Column]:
        """The known headings, and each token's section."""
        colons, lines = shapes.where(s.COLON), indices(breaks.line[: len(tokens)])
        first, stop, entry = self._phrases_near(tokens, colons, lines)
        if not len(first):
            return Headings(first, stop, entry), np.zeros(len(tokens), np.intp)
        is_subheading = np.zeros(len(breaks.line), bool)
        is_subheading[first[self._section[entry] == 0]] = True
        headings = self._headings(tokens, shapes, breaks, first, stop, entry)
        ends = self._early_ends(tokens, shapes, breaks, headings, colons, lines, is_subheading)
        ends = np.concatenate([tokens.text_firsts[:-1], ends])
        places = np.concatenate([ends, headings.first, tokens.text_firsts[-1:]])
        order = places.argsort(kind="stable")
        sections = np.concatenate([np.zeros(len(ends), np.intp), headings.section])[order[:-1]]
        return headings, sections.repeat(places[order[1:]] - places[order[:-1]])

    def _phrases_near(self, tokens: Tokens, colons: Column, lines: Column) -> tuple[Column, Column, Column]:
        """Only the starts of lines and the words before a colon are searched."""
        starts = np.concatenate([lines, np.maximum(colons - _LONGEST_HEADING, 0)])
        stops = np.concatenate([np.minimum(lines + _LONGEST_HEADING, len(tokens)), colons])
        near = indices(covered(starts, stops, len(tokens)))
        joins = tokens.line_ends[near] == 0
        joins[1:] &= near[1:] == near[:-1] + 1
        first, stop, entry = self._phrases.find(tokens.hashes[near], joins)
        return near[first], near[stop - 1] + 1, entry

    def _headings(
        self, tokens: Tokens, shapes: Shapes, breaks: Breaks, first: Column, stop: Column, entry: Column
    ) -> Headings:
        has = shapes.has
        starts_line = breaks.line[first]
        for marks in (1, 2, 3):  # "## Plan", "**Plan**", "2. Plan:"
            opening = np.maximum(first - marks, 0)
            starts_line |= (
                breaks.item[opening] & ~has(first - 1, s.WORD | s.COLON) & (marks < 3 or has(first - 2, s.BULLET))
            )
        for _ in range(2):
            stop = stop + (has(stop, s.BULLET) & ~has(stop, s.DASH) & ~breaks.line[stop])
        colon = has(stop, s.COLON) & ~breaks.line[stop]
        dash = has(stop, s.DASH) & ~breaks.line[stop]
        letter = (stop - first == 1) & has(first, s.LIST_NUMBER)
        capitals = has(first, s.CAPITALS)
        # Inside a sentence only the case tells "settled PLAN: home" from "the following plan: home".
        stands_out = ~has(first, s.LOWER) & (~has(first - 1, s.WORD) | has(first - 1, s.LOWER)) & ~letter
        stands_out |= (stop - first > 1) & capitals
        with_colon = colon & (starts_line | breaks.sentence[first] | stands_out | self._bare[entry])
        with_colon &= ~letter | (~has(first, s.LOWER) & ~(has(stop + 1, s.NUMBER) & ~has(stop + 2, s.FULL_STOP)))
        listed = ~breaks.line[first] & (tokens.bytes[tokens.start[first - 1]] != ord("#"))
        listed &= tokens.end[first - 1] != tokens.start[first]
        alone = breaks.line[stop] & (breaks.sentence[first] | ~breaks.line[first])
        alone &= ~listed | capitals
        bare = self._bare[entry] & ~has(stop, s.UNFINISHED | s.FULL_STOP)
        bare |= capitals & (stop - first > 1) & has(stop, s.WORD) & ~has(stop, s.CAPITALS | s.LOWER)
        without_colon = starts_line & ~letter & (alone | (breaks.sentence[first] & (dash | bare)))
        rows = indices((with_colon | without_colon) & (self._section[entry] > 0))
        stop = stop + (colon | dash)
        rows = rows[longest(first[rows], stop[rows])]
        return Headings(first[rows], stop[rows], self._section[entry[rows]])

    def _early_ends(
        self,
        tokens: Tokens,
        shapes: Shapes,
        breaks: Breaks,
        headings: Headings,
        colons: Column,
        lines: Column,
        is_subheading: Column,
    ) -> Column:
        """A short section, such as allergies, also ends at an unknown heading, at a new paragraph or after "none"."""
        if not len(headings.first):
            return headings.first
        has = shapes.has
        line = lines[lines.searchsorted(colons, "right") - 1]
        label = first_of_runs(line) & (colons - line < _LONGEST_HEADING) & has(line, s.WORD) & ~has(line, s.LOWER)
        line, colons = line[label], colons[label]
        loud = has(line, s.CAPITALS) & (tokens.end[colons - 1] - tokens.start[line] > _LONGEST_ACRONYM)
        loud |= has(colons + 1, s.COMMA) & ~breaks.line[colons + 1]
        after_nothing = lines.searchsorted(headings.stop[has(headings.stop, s.NOTHING)], "right")
        places = np.concatenate(
            [line, lines[breaks.paragraph[lines]], lines[after_nothing[after_nothing < len(lines)]]]
        )
        certain = np.append(loud, np.ones(len(places) - len(line), bool))
        above = headings.first.searchsorted(places, "right") - 1
        content = headings.stop[above]
        inline = ~breaks.line[content] & ~has(content, s.COMMA)
        ends = (above >= 0) & ~self._long[headings.section[above]] & (places > content + has(content, s.COMMA))
        found: Column = places[ends & (certain | inline) & ~is_subheading[places] & ~breaks.item[places]]
        return found
