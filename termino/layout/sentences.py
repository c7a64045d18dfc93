"""Where lines and sentences start. Masks here have a few spare places, so that rules can look past the last token."""

import numpy as np

from termino.columns import NO_ROWS, Column, first_of_runs, indices
from termino.layout import shapes as s
from termino.layout.shapes import Shapes
from termino.text.tokens import Tokens

_SHORTEST_WRAPPED_LINE = 40
_WIDEST_PAGE = 100
_FULL_LINE = 0.7  # of the note's longest
_STOPS = s.FULL_STOP | s.QUESTION | s.EXCLAMATION


class Breaks:
    """Masks of the tokens that start a paragraph, a line, a list item and a sentence."""

    def __init__(self, tokens: Tokens, doc: Column, shapes: Shapes) -> None:
        self._tokens, self._doc, self._shapes = tokens, doc, shapes
        self.paragraph, self.line, self.item, self.sentence = np.zeros((4, len(tokens) + 3), bool)
        lines = indices(tokens.line_ends > 0)
        self.paragraph[lines[tokens.line_ends[lines] > 1]] = True
        self.paragraph[len(tokens)] = True
        self.line |= self.paragraph
        self.line[lines] = True
        self.line[self._after_line_commas()] = True
        starts = indices(self.line[: len(tokens)])
        self.item[starts[self._is_numbered(starts) | shapes.has(starts, s.BULLET)]] = True
        self.sentence |= self.line
        self.sentence[self._wrapped(lines)] = False
        self.sentence[self._after_stops()] = True

    def _spaced_after(self, places: Column) -> Column:
        spaced: Column = self._tokens.bytes[self._tokens.end[places]] <= ord(" ")
        return spaced

    def _is_numbered(self, places: Column) -> Column:
        """True of "1." and "b)", but not of "E. coli" or "b.i.d." """
        has = self._shapes.has
        closed = has(places + 1, s.BRACKET) | (has(places + 1, s.FULL_STOP) & has(places, s.NUMBER | s.LOWER))
        spaced = self._tokens.bytes[self._tokens.end[places] + 1] <= ord(" ")
        numbered: Column = (
            has(places, s.LIST_NUMBER) & closed & ~self.line[places + 1] & (spaced | has(places, s.NUMBER))
        )
        return numbered

    def _is_label(self, places: Column) -> Column:
        """One or two words and a colon."""
        has = self._shapes.has
        label: Column = ~self.line[places + 1] & (
            has(places + 1, s.COLON) | (has(places + 2, s.COLON) & ~self.line[places + 2])
        )
        return label

    def _after_line_commas(self) -> Column:
        """Some exports put a comma for each line end: "ALLERGIES:,  None.,PLAN:,1. Rest,2. Fluids"."""
        has = self._shapes.has
        at = self._shapes.where(s.COMMA)
        at = at[~self.line[at] & ~self.line[at + 1] & (has(at - 1, _STOPS | s.COLON) | ~self._spaced_after(at))]
        if not len(at):
            return NO_ROWS
        tight = ~self._spaced_after(at)
        shortened = has(at - 2, s.SHORTENED | s.TITLE) & ~self.line[at - 1]
        after_stop = has(at - 1, _STOPS) & ~has(at + 1, s.LOWER) & (tight | ~shortened)
        before_item = tight & ~has(at - 1, s.NUMBER) & has(at + 1, s.NUMBER) & self._is_numbered(at + 1)
        before_label = tight & has(at + 1, s.CAPITALS) & self._is_label(at + 1)
        found: Column = at[(has(at - 1, s.COLON) | after_stop | before_item | before_label) & ~has(at + 1, s.COMMA)] + 1
        return found

    def _wrapped(self, lines: Column) -> Column:
        """The lines that carry on the sentence of the line before."""
        if len(lines) < 2:
            return lines[:0]
        tokens, has = self._tokens, self._shapes.has
        width = tokens.end[np.append(lines[1:], len(tokens)) - 1] - tokens.start[lines]
        new_note = first_of_runs(self._doc[lines])
        widest = np.maximum.reduceat(width, indices(new_note))[np.cumsum(new_note) - 1]
        at, last = lines[1:], lines[1:] - 1
        needed = width[:-1] + tokens.end[at] - tokens.start[at]
        full = needed >= np.maximum(_FULL_LINE * np.minimum(widest[1:], _WIDEST_PAGE), _SHORTEST_WRAPPED_LINE)
        lower = has(at, s.LOWER)
        answer = has(last, s.WORD) & has(last - 1, s.COLON | s.DASH | s.QUESTION) & ~self.line[last]
        hanging = has(last, s.MAYBE_UNFINISHED) & ~answer
        wrapped = has(last, s.UNFINISHED) | (lower & (hanging | has(at, s.CONTINUING)))
        wrapped |= full & (lower | hanging | (has(last, s.CAPITALS) & has(last - 1, s.CAPITALS) & has(at, s.CAPITALS)))
        wrapped |= has(last, s.FULL_STOP) & has(last - 1, s.TITLE)
        wrapped |= has(last, s.WORD) & (tokens.bytes[tokens.end[last]] == ord("-")) & lower
        found: Column = at[wrapped & ~(self.paragraph[at] | self.item[at] | self._is_label(at) | has(last, s.COLON))]
        return found

    def _after_stops(self) -> Column:
        tokens, has = self._tokens, self._shapes.has
        if not len(at := self._shapes.where(_STOPS)):
            return NO_ROWS
        spaced = self._spaced_after(at)
        attached = tokens.bytes[tokens.start[at] - 1] > ord(" ")
        before, after = at - 1, at + 1
        shortened = attached & has(before, s.SHORTENED)
        shortened &= tokens.bytes[tokens.start[before] - 1] != ord("/")  # the last letter of "n/v" is no initial
        goes_on = shortened & (has(after, s.LOWER | s.NUMBER | s.SPECIES) | ~has(after, s.WORD))
        goes_on |= shortened & ~spaced & has(before, s.LIST_NUMBER) & has(after, s.LIST_NUMBER)  # "B.I.D."
        goes_on |= attached & (has(before, s.TITLE) | self.item[before])
        goes_on |= ~spaced & has(after, s.NUMBER) & ~(attached & has(before, s.WORD))  # ".5 mg"
        asks = attached & has(before, s.WORD | s.NUMBER | s.BRACKET) & spaced  # not "?appendicitis"
        at = at[np.where(has(at, s.QUESTION), asks, ~goes_on)]
        for _ in range(2):
            closes = has(at + 1, s.BRACKET | s.QUOTE) & ~self._spaced_after(at)
            at = at + closes
        found: Column = at[~has(at + 1, s.COMMA | s.FULL_STOP | s.EXCLAMATION | s.COLON)] + 1
        return found
