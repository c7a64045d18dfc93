"""The `outline` feature set: a sentence as its mentions, verbs and linking words, with brackets and lists as wholes.

"The ECG (Fig. 2) showed marked tachycardia and some ectopy" reads "<test> shows <condition> joiner <condition>".
"""

from collections.abc import Sequence

import numpy as np

from relext.features.values import NOTHING, Features, Strip, bucket, joint
from relext.features.view import PairView
from termino.columns import Column, covered, first_of_runs, indices, offsets_of
from termino.resources import data_toml
from termino.text.hashing import hash_words
from termino.text.tokens import DIGIT

_WORDS = data_toml("words/outline.toml")
_CLASS = {word: word if name == "own" else name for name, words in _WORDS.items() for word in words}
_JOINER, _RESPECTIVELY, _FILLER, _OPENING = hash_words(["joiner", "respectively", "filler", "opening"])
_STEPS = np.array([-2, -1, 1, 2])[:, None, None]
_DEPTH_STEP = {"(": 1, "[": 1, ")": -1, "]": -1}


def _classes(words: Sequence[str]) -> Column:
    """`NOTHING` for a word that the outline leaves out. An unlisted verb is known by its ending."""
    names = [
        _CLASS.get(word) or ("-ed" if word.endswith("ed") else "-ing" if word.endswith("ing") else "filler")
        for word in map(str.lower, words)
    ]
    classes = hash_words(names)
    return np.where(classes == _FILLER, NOTHING, classes)


def _depth_steps(words: Sequence[str]) -> Column:
    return np.array([_DEPTH_STEP.get(word, 0) for word in words], np.int64)


def _capitals(words: Sequence[str]) -> Column:
    return np.array([word.isupper() for word in words], bool)


def _in_brackets(steps: Column, sentence: Column) -> Column:
    """By token. A bracket that is never closed ends with its sentence, and one that was never opened does nothing."""
    # Each sentence starts below all before it, so the running minimum is the level of the text outside brackets.
    before = steps.cumsum() - steps - sentence * np.int64(len(steps))
    return np.asarray((before > np.minimum.accumulate(before)) | (steps > 0))


class _Runs:
    """Some of an outline's units, with each run of equal ones as one."""

    def __init__(self, units: Strip, kept: Column, at: Column) -> None:
        """The columns tell of the units `at`."""
        places = indices(kept)
        new = first_of_runs(units.values[places], units.group[places])
        bounds = np.concatenate([indices(new), [len(places)]])
        heads = places[bounds[:-1]]
        self.strip = Strip(units.values[heads], units.group[heads])
        member = (kept.cumsum() - 1)[at]
        self.run = (new.cumsum() - 1)[member]
        first, last = bounds[self.run], bounds[self.run + 1] - 1
        self.head, self.tail = places[first], places[last]
        self.before, self.after = member - first, last - member  # how many members of the run


class _Outline:
    """The units of the sentences that some pairs span, twice over: first all of them, then those outside brackets.

    The columns have a row for the pairs' left mentions, and one for their right ones.
    """

    def __init__(self, view: PairView) -> None:
        batch, nesting = view.scene.batch, view.scene.nesting
        terms = nesting.outer[~nesting.is_signal[nesting.outer]]
        first, stop = view.first[terms], view.stop[terms]
        symbol, in_term = batch.per_token(_classes), covered(first, stop, len(batch.tokens))
        symbol[in_term] = NOTHING
        symbol[first] = view.scene.type[terms]
        self.rows = np.array([view.left, view.right])
        opens, closes = batch.sentence[view.first[self.rows]]
        tokens = indices(covered(opens, closes + 1, int(batch.sentence[-1]) + 1)[batch.sentence])
        symbol, sentence = symbol[tokens], batch.sentence[tokens]
        bracketed = _in_brackets(batch.vocabulary.column(_depth_steps)[batch.word[tokens]], sentence)
        # A token has two slots. The first is for a unit that opens each sentence, and shields it from the one before.
        used = np.empty((2, len(tokens), 2), bool)
        used[:, :, 0], used[:, :, 1] = first_of_runs(sentence), symbol != NOTHING
        used[1, bracketed, 1] = False
        slots = indices(used.ravel())
        (copy, token), is_word = np.divmod(slots >> 1, len(tokens)), slots & 1 == 1
        self.units = Strip(np.where(is_word, symbol[token], _OPENING), 2 * sentence[token] + copy)
        self.is_term = ~is_word | in_term[tokens[token]]
        own = tokens.searchsorted(view.first[self.rows])
        count = used.ravel().cumsum()
        self.bracketed = bracketed[own]
        # A mention's unit among all, and the last unit outside brackets that is not past it.
        self.unit, self.main = count[2 * own + 1] - 1, count[2 * (own + len(tokens)) + 1] - 1
        self.respectively = np.bincount(sentence, symbol == _RESPECTIVELY)[closes] > 0
        digits = offsets_of(batch.tokens.kind == DIGIT)
        self.has_number = digits[view.stop[view.arg2]] > digits[view.first[view.arg2]]


def outline(view: PairView) -> Features:
    made = _Outline(view)
    aside = made.bracketed[0] | made.bracketed[1]
    brackets = joint(*made.bracketed, aside & (made.main[0] == made.main[1]))
    is_alias = made.bracketed & (made.units.values[made.main] == view.scene.type[made.rows])  # "tomography (CT)"
    batch = view.scene.batch
    yield "brackets", brackets
    yield "aliases", joint(*is_alias)
    yield "capitals", joint(batch.vocabulary.column(_capitals)[batch.word[view.stop[view.arg1] - 1]], brackets)
    yield from _neighbours(view, made)
    # Between two mentions outside brackets, whatever is in brackets is read past.
    yield from _between(made, np.where(aside, made.unit, made.main))


def _neighbours(view: PairView, made: _Outline) -> Features:
    own = np.where(made.bracketed, made.unit, made.main)
    two_back, back, ahead, two_ahead = made.units.at(own + _STEPS, made.units.group[own])
    before, after = back[0], ahead[1]
    yield "before", before
    yield "after", after
    yield "two before", joint(before, two_back[0])
    yield "two after", joint(after, two_ahead[1])
    yield "around left", joint(before, ahead[0])
    yield "around right", joint(after, back[1])
    yield "around", joint(before, after)
    yield "number after", joint(made.has_number, np.where(view.forward, ahead[1], ahead[0]))


def _between(made: _Outline, ends: Column) -> Features:
    """`ends` are the units of the left and the right mentions."""
    units = made.units
    lists, terms = _Runs(units, units.values != _JOINER, ends), _Runs(units, made.is_term, ends)
    first, stop = lists.run[0] + 1, lists.run[1]
    runs, length = lists.strip.span(first, stop), bucket(stop - first)
    yield "runs", runs
    yield "length", length
    yield "terms", terms.strip.span(terms.run[0] + (terms.after[0] == 0), terms.run[1] + (terms.before[1] > 0))
    standing = (lists.before > 0) + 2 * (lists.after > 0)  # alone, last, first or amid a list
    places = 4 * standing[0] + standing[1]
    gap = units.span(lists.tail[0] + 1, lists.head[1])
    yield "gap", gap
    yield "gap places", joint(gap, places)
    yield "length places", joint(length, places)
    yield "gap before", joint(gap, units.at(lists.head[0] - 1, units.group[ends[0]]))
    yield "number runs", joint(made.has_number, runs, places)
    aligned = lists.before[0] == lists.before[1], lists.after[0] == lists.after[1]
    yield "respectively", joint(made.respectively, (standing[0] > 0) & (standing[1] > 0), *aligned)
