"""Which of the built-in model's spans are added to the mentions of the rules.

The model learnt from case reports, and notes are terser and full of names. So a span must be sure, read as one term,
and leave the rules' mentions, and their decisions against a mention, as they are.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from termino.batch import Batch
from termino.columns import Column, covered, expand, indices, rows_of
from termino.lexicon.store import TermStore
from termino.matching.words import CONJUNCTION, CONTENT, NEGATION, NUMBER, SIDE, word_classes
from termino.tagging.linking import whole_terms
from termino.tagging.spans import Spans
from termino.text.english import FUNCTION_WORDS, TITLES, english_words
from termino.text.inflection import base_of
from termino.text.ranges import range_keys
from termino.text.tokens import LETTER

_LONGEST = 6  # tokens
_SHORT_FORM = 3  # letters
_TEST_REACH = 4  # tokens from a test to its result
_TITLE_REACH = 4  # tokens from a title to the last word of a name
_COMMON = 2_000_000  # uses in a trillion words of English
_TITLE, _BREAK, _EVERYDAY, _SLASH = 1, 2, 4, 8


def _kind(word: str) -> int:
    """A break is a word or mark that no single term or value runs through."""
    is_break = word in FUNCTION_WORDS or word in ',;:()[]"'
    counts = english_words()
    is_everyday = counts.get(word, 0) + counts.get(base_of(word), 0) > _COMMON
    return _TITLE * (word in TITLES) + _BREAK * is_break + _EVERYDAY * is_everyday + _SLASH * (word == "/")


def _kinds(words: Sequence[str]) -> Column:
    return np.fromiter(map(_kind, map(str.lower, words)), np.uint8, len(words))


class Additions:
    def __init__(self, least_scores: Mapping[str, float], types: Sequence[str], lexicon: TermStore) -> None:
        self._least = np.array([least_scores[name] for name in types])
        self._is_result = np.isin(types, lexicon.schema.types_with("result"))
        self._is_test = np.isin(types, lexicon.schema.types_with("test"))
        self._lexicon = lexicon

    def wanted(self, batch: Batch, spans: Spans) -> Column:
        """All that can be told without a span's confidence."""
        mentions, tokens = batch.mentions, batch.tokens
        first, stop = spans.first, spans.stop
        goes_on = covered(mentions.first + 1, mentions.stop, len(tokens) + 1)
        wanted: Column = ~goes_on[first] & ~goes_on[stop] & ~batch.in_heading[first] & (stop - first <= _LONGEST)
        wanted &= rows_of(range_keys(first, stop), range_keys(mentions.first, mentions.stop)) < 0
        if np.count_nonzero(is_result := wanted & self._is_result[spans.type]):
            wanted &= ~is_result | self._by_a_test(batch, spans)
        if len(rows := indices(wanted)):
            wanted[rows] = self._reads_as_term(batch, spans.take(rows)) & ~_is_name(batch, first[rows])
        if len(rows := indices(wanted)):
            # Where the lexicon has the term, the rules had a reason to pass it over.
            wanted[rows] = ~whole_terms(batch, self._lexicon, first[rows], stop[rows])
        return wanted

    def _by_a_test(self, batch: Batch, spans: Spans) -> Column:
        """Which spans stand soon after a test, or straight before one."""
        mentions, is_test, tagged = batch.mentions, batch.has_role("test"), self._is_test[spans.type]
        ends = np.sort(np.concatenate([[0], mentions.stop[is_test], spans.stop[tagged]]))
        end = ends[ends.searchsorted(spans.first, "right") - 1]
        sentence = np.append(batch.sentence, -1)
        follows = (spans.first - end < _TEST_REACH) & (sentence[end - 1] == sentence[spans.first])
        leads = rows_of(spans.stop, np.append(mentions.first[is_test], spans.first[tagged])) >= 0
        near: Column = follows | (leads & (sentence[spans.stop] == sentence[spans.first]))
        return near

    def _reads_as_term(self, batch: Batch, spans: Spans) -> Column:
        tokens, first, stop = batch.tokens, spans.first, spans.stop
        owner, places = expand(first, stop - first)
        classes, kinds = (batch.vocabulary.column(each)[batch.word[places]] for each in (word_classes, _kinds))
        starts_result = np.zeros(len(tokens), bool)
        starts_result[batch.mentions.first[batch.has_role("result")]] = True

        def count(mask: Column) -> Column:
            return np.bincount(owner[mask], minlength=len(first))

        fits: Column = tokens.whole_words(tokens.start[first], tokens.end[stop - 1])
        fits &= count((kinds & _BREAK > 0) | (classes & NEGATION > 0) | starts_result[places]) == 0
        new_item = ~tokens.joins[places] | ((tokens.line_ends[places] > 0) & tokens.capital_at(tokens.start[places]))
        fits &= count(new_item & (places > first[owner])) == 0
        # In "left hand and wrist" the side is the wrist's too.
        following = batch.word.take(stop, mode="clip")
        is_listed = (batch.vocabulary.column(word_classes)[following] & CONJUNCTION > 0) & (
            tokens.kind.take(stop, mode="clip") == LETTER
        )
        fits &= ~is_listed | (count(classes & SIDE > 0) == 0) | (stop == tokens.text_firsts[batch.doc[first] + 1])
        is_value = count(kinds & _SLASH > 0) < 2  # and no date
        is_wording = (count(classes & CONTENT == 0) == 0) & (count(classes & NUMBER == 0) > 0)
        is_rare = (count(kinds & _EVERYDAY > 0) == 0) & (tokens.end[stop - 1] - tokens.start[first] > _SHORT_FORM)
        is_wording &= is_rare | (count(classes & NUMBER == 0) > 1)  # not "closed" or "FH"
        fits &= np.where(self._is_result[spans.type], is_value, is_wording)
        return fits

    def sure(self, spans: Spans) -> Spans:
        return spans.take(spans.score >= self._least[spans.type])


def _is_name(batch: Batch, first: Column) -> Column:
    """As in "Dr. Lipiton" and "Mrs Jo Ativen"."""
    before = np.maximum(first - np.arange(_TITLE_REACH)[:, None], 0)
    titled = (batch.vocabulary.column(_kinds)[batch.word[before]] & _TITLE > 0) & (
        batch.doc[before] == batch.doc[first]
    )
    is_name: Column = titled.any(axis=0) & batch.tokens.capital_at(batch.tokens.start[first])
    return is_name
