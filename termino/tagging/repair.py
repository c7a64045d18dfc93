"""Putting right what a tagger that sees only a few words cannot: brackets, short forms and repeated strings."""

from collections.abc import Iterator

import numpy as np

from termino.batch import Batch
from termino.columns import Column, covered, expand, first_of_runs, indices, offsets_of, rows_of
from termino.tagging.spans import Spans, owners, rolled
from termino.tagging.words import combined
from termino.text.ranges import longest

SURE = 0.5  # the confidence from which a span is repeated through its note

_LONGEST_REPEAT = 6  # tokens
_DEPTH = np.array([(byte in b"([{") - (byte in b")]}") for byte in range(256)], np.int8)


def balanced(batch: Batch, spans: Spans) -> Spans:
    """A span takes in the bracket next to it that it lacks, and is dropped if there is none."""
    tokens, size = batch.tokens, len(batch.tokens)
    change = np.append(_DEPTH[tokens.bytes[tokens.start]], np.int64(0))
    depth = offsets_of(change)
    excess = depth[spans.stop] - depth[spans.first]
    if not excess.any():
        return spans
    free = ~covered(spans.first, spans.stop, size + 1)
    sentence = np.append(batch.sentence, -1)
    after, before = spans.stop, spans.first - 1
    closed = (excess == 1) & (change[after] == -1) & free[after] & (sentence[after] == sentence[after - 1])
    opened = (excess == -1) & (change[before] == 1) & free[before] & (sentence[before] == sentence[before + 1])
    return spans._replace(first=spans.first - opened, stop=spans.stop + closed).take((excess == 0) | closed | opened)


def defined_short_forms(batch: Batch) -> tuple[Column, Column, Column]:
    """The token range of each use of a short form that its note defines, and the last token of its long form."""
    places = indices(batch.expansion.astype(bool))
    terms = batch.expansion[places]
    starts = first_of_runs(places - np.arange(len(places)), terms, batch.doc[places])
    first, stop = places[starts], places[rolled(starts, -1)] + 1
    keys = list(zip(batch.doc[first].tolist(), terms[starts].tolist(), strict=True))
    ends = dict(_long_form_ends(batch, first, keys))
    long_end = np.array([ends.get(key, -1) for key in keys], np.intp)
    rows = long_end >= 0
    return first[rows], stop[rows], long_end[rows]


def _long_form_ends(batch: Batch, first: Column, keys: list[tuple[int, str]]) -> Iterator[tuple[tuple[int, str], int]]:
    tokens = batch.tokens
    for row in indices((first > 1) & (_DEPTH[tokens.bytes[tokens.start[first - 1]]] == 1)).tolist():
        last = int(first[row]) - 2
        if batch.doc[last] == keys[row][0] and keys[row][1].endswith(batch.vocabulary.words[batch.word[last]]):
            yield keys[row], last


def long_forms(batch: Batch, spans: Spans) -> tuple[Column, Column, Column]:
    """Each use of a defined short form, and the span in which its long form ends, or -1."""
    first, stop, long_end = defined_short_forms(batch)
    return first, stop, rows_of(long_end + 1, spans.stop)


def with_short_forms(batch: Batch, spans: Spans) -> Spans:
    """A short form is whatever its long form is: an entity of the same type, or none."""
    first, stop, long_form = long_forms(batch, spans)
    if not len(first):
        return spans
    inside = np.zeros(len(batch.tokens), np.intp)
    owner, places = expand(first, stop - first)
    inside[places] = stop[owner]
    is_short = inside[spans.first] >= spans.stop
    is_named = covered(first[long_form >= 0], stop[long_form >= 0], len(inside))[spans.first]
    kept = spans.take(~is_short | (~is_named & (spans.score >= 0.9)))
    named = spans.take(long_form[long_form >= 0])._replace(first=first[long_form >= 0], stop=stop[long_form >= 0])
    return _filled_in(kept, named, len(inside))


def repeats(batch: Batch, spans: Spans) -> Spans:
    """Every whole-word occurrence, in the same note, of a span's words, with the type and score of the surest."""
    spans = spans.take(np.argsort(-spans.score, kind="stable"))
    tokens, lengths = batch.tokens, spans.stop - spans.first
    # Only the case of a word's last letter counts: "Gout" is "gout", but "NO" is not "no".
    identity = np.pad(tokens.hashes + tokens.capital_at(tokens.end - 1), (0, _LONGEST_REPEAT))
    keys = combined(batch.doc, identity[: len(tokens)])
    first = indices(rows_of(keys, keys[spans.first]) >= 0)
    keys, found = keys[first], []
    for length in range(1, _LONGEST_REPEAT + 1):
        own = indices(lengths == length)
        source = rows_of(keys, keys[first.searchsorted(spans.first[own])])
        at = first[source >= 0]
        found.append(spans.take(own[source[source >= 0]])._replace(first=at, stop=at + length))
        keys = combined(keys, identity[first + length])
    same = Spans.join(found)
    same = same.take(same.stop <= len(tokens))
    whole = tokens.whole_words(tokens.start[same.first], tokens.end[same.stop - 1])
    return same.take(whole & (batch.sentence[same.first] == batch.sentence[same.stop - 1]))


def with_repeats(batch: Batch, spans: Spans) -> Spans:
    """A string that is surely an entity once is one throughout its note."""
    same = repeats(batch, spans.take(spans.score >= SURE))
    owner = owners(spans.first, spans.stop, len(batch.tokens))[same.first]
    equal = (owner >= 0) & (spans.first[owner] == same.first) & (spans.stop[owner] == same.stop)
    types = spans.type.copy()
    types[owner[equal]] = same.type[equal]
    return _filled_in(spans._replace(type=types), same, len(batch.tokens))


def _filled_in(spans: Spans, others: Spans, size: int) -> Spans:
    taken = offsets_of(covered(spans.first, spans.stop, size))
    joined = Spans.join([spans, others.take(taken[others.stop] == taken[others.first])])
    return joined.take(longest(joined.first, joined.stop))
