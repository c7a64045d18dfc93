"""Every candidate mention of a batch: exact, proofread and partial, overlapping freely."""

import re
from collections.abc import Iterator
from functools import lru_cache
from operator import itemgetter

import numpy as np

from termino.batch import Batch, Mentions
from termino.columns import Column, covered, expand, first_of_runs, indices, objects, offsets_of
from termino.lexicon.index import Link, Stream
from termino.lexicon.store import TermStore
from termino.matching.partial import PartialMatcher, Partials, Words
from termino.matching.wordings import Wordings
from termino.matching.words import SITE, word_classes
from termino.proofreading.reading import SPELLING_SCORE, Reading
from termino.proofreading.short_forms import DEFINED, INFERRED, words_or_before_values
from termino.text.acronyms import is_acronym

AMBIGUOUS, UNDECIDED, END_OF_DEFINITION = 0.9, 0.5, 0.8  # scores
OTHER_WORDING, UNSUPPORTED_ACRONYM, QUALIFIED = 0.9, 0.7, 0.72
_NO_FINDINGS = ("site", "drug", "test", "procedure", "result")
_TYPE = itemgetter(Link._fields.index("type"))
_REACH = 8  # words on either side of a correction that a term through it may have


def linked_mentions(batch: Batch, first: Column, stop: Column, links: Column, method: str, **given: object) -> Mentions:
    types = batch.types.numbers(map(_TYPE, links.tolist()))
    return Mentions.of(batch.tokens, first, stop, types, method, link=links, **given)


def exact_candidates(batch: Batch, lexicon: TermStore, allow_values: bool = False) -> Mentions:
    found = lexicon.find(Stream.of(batch.tokens))
    if allow_values:
        whole = words_or_before_values(batch, found.first, found.stop, found.start, found.end)
    else:
        whole = batch.tokens.whole_words(found.start, found.end)
    found = found.take(indices(whole))
    mentions = linked_mentions(batch, found.first, found.stop, lexicon.links(found), "exact", end=found.end)
    unsettled = indices(found.strings.astype(bool))
    mentions.score[unsettled] = [AMBIGUOUS if len(link.candidates) > 1 else 1 for link in mentions.link[unsettled]]
    return mentions


class Lattice:
    def __init__(self, lexicon: TermStore, partial: bool, with_open_lists: bool) -> None:
        self._lexicon = lexicon
        self._partial_matchers = [PartialMatcher(index) for index in lexicon.indexes] if partial else []
        self._wordings = Wordings(lexicon, with_open_lists) if partial else None
        self._links = lru_cache(100_000)(self._links_of_expansion)

    def __call__(self, batch: Batch, reading: Reading) -> Mentions:
        stream = reading.stream(batch)
        exact = _overruled(exact_candidates(batch, self._lexicon, allow_values=True), reading, len(batch.word))
        exact = _acronyms_weighed(batch, exact)
        parts = [exact, *self._decided(batch, reading)]
        parts += self._corrected(batch, reading, stream)
        if not self._wordings:
            return _joined(parts)
        first, stop, links = self._wordings(batch)
        if len(first):
            worded = linked_mentions(batch, first, stop, links, "synonym", score=OTHER_WORDING)
            parts.append(_overruled(worded, reading, len(batch.word)))
        found = _joined(parts)
        found = _joined([found, *self._partial(batch, reading, stream, found)])
        return _joined([found, *_with_qualifier(batch, found)])

    def _links_of_expansion(self, term: str) -> tuple[Link, ...]:
        """The term's link or, for one such as "nausea and vomiting" that the lexicon lacks, those of its parts."""
        if link := self._lexicon.lookup(term):
            return (link,)
        parts = [self._lexicon.lookup(part) for part in re.split(", | and ", term)] if " and " in term else []
        sites = self._lexicon.schema.types_with("site")  # "ear, nose and throat" is a clinic or a heading
        links = tuple(link for link in parts if link and link.type not in sites)
        return links if len(links) == len(parts) else ()

    def _decided(self, batch: Batch, reading: Reading) -> Iterator[Mentions]:
        """Short forms and everyday words that stand for a whole term."""
        self._lexicon.prefetch({expansion.term for expansion in reading.expansions if expansion.term})
        expanded = [
            (e.first, e.stop, link, e.score) for e in reading.expansions if e.term for link in self._links(e.term)
        ]
        everyday = [(token, token + 1, link, INFERRED) for token, link in reading.everyday.items() if link]
        for method, rows in (("abbreviation", expanded), ("context", everyday)):
            if rows:
                first, stop, links, scores = zip(*rows, strict=True)
                yield linked_mentions(batch, np.array(first), np.array(stop), objects(links), method, score=scores)

    def _corrected(self, batch: Batch, reading: Reading, stream: Stream) -> Iterator[Mentions]:
        """Terms that run through a corrected or expanded word."""
        if not len(changed := indices(reading.score < 1)):
            return
        size = len(reading.word)
        near = indices(covered(np.maximum(changed - _REACH, 0), np.minimum(changed + _REACH + 1, size), size))
        hashes, joins, start, end = (column[near] for column in stream[1:])
        joins[1:] &= near[1:] == near[:-1] + 1
        found = self._lexicon.find(Stream(stream.tokens, hashes, joins, start, end))
        first, stop = near[found.first], near[found.stop - 1] + 1
        touched = indices(changed.searchsorted(stop) > changed.searchsorted(first))
        if not len(touched):
            return
        none = np.zeros(len(touched), np.intp)
        links = self._lexicon.links(found.take(touched))
        mentions = _in_tokens(batch, reading, Partials(first[touched], stop[touched], links, none + 1.0, none, none))
        mentions.method[:] = objects(["abbreviation", "spelling"])[(mentions.score == SPELLING_SCORE).astype(int)]
        yield mentions

    def _partial(self, batch: Batch, reading: Reading, stream: Stream, whole: Mentions) -> Iterator[Mentions]:
        words = Words.of(batch, reading.word, stream.joins)
        place = offsets_of(np.bincount(reading.first, minlength=len(batch.word)))  # of each token, among the words read
        first, stop = place[whole.first], place[whole.stop]
        # The words of a term that context has ruled out are no partial match of it either.
        ruled_out = place[[token for token, link in reading.everyday.items() if not link]]
        until = np.zeros(len(reading.word) + 1, np.intp)
        np.maximum.at(until, first, stop)
        np.maximum.at(until, ruled_out, ruled_out + 1)
        until = np.maximum.accumulate(until)
        for matcher in self._partial_matchers:
            windows = matcher.windows(words, until)
            matched = np.concatenate([first, windows.first]), np.concatenate([stop, windows.stop])
            lists = matcher.in_lists(words, *matched)
            if not len(windows.first) + len(lists.first):
                continue
            found = Partials(*map(np.concatenate, zip(windows, lists, strict=True)))
            allowed = ~self._lexicon.inside_blocked(stream, found.first, found.stop)
            if self._lexicon.additions.blocked:
                allowed &= np.array([not self._lexicon.is_blocked(link.term) for link in found.link], bool)
            yield _in_tokens(batch, reading, Partials(*(column[allowed] for column in found)))


def _joined(parts: list[Mentions]) -> Mentions:
    return Mentions.join(parts) if parts[1:] else parts[0]


def _overruled(exact: Mentions, reading: Reading, size: int) -> Mentions:
    """Exact matches, less those that proofreading reads otherwise. One of an undecided short form loses its link."""
    if not reading.expansions and not reading.everyday:
        return exact
    until, undecided = np.zeros(size, np.intp), np.zeros(size, bool)
    for first, stop, term, _, overrules in reading.expansions:
        if overrules:
            until[first:stop], undecided[first] = stop, term is None
    everyday = np.fromiter(reading.everyday, np.intp)
    until[everyday] = everyday + 1
    within = exact.stop <= until[exact.first]
    for row in indices(within & undecided[exact.first]).tolist():
        exact.link[row] = exact.link[row]._replace(concept=None, name=None)
        exact.score[row], within[row] = UNDECIDED, False
    return exact.take(indices(~within))


def _acronyms_weighed(batch: Batch, exact: Mentions) -> Mentions:
    """Exact matches, less the acronyms that are part of a symbol, as in "5-HT" or "MK-801"."""
    tokens = batch.tokens
    rows = indices((exact.end - exact.start <= 4) & tokens.capital_at(exact.start + 1))
    if not len(rows):
        return exact
    start, end, dash = exact.start[rows], exact.end[rows], ord("-")
    is_digit = (tokens.bytes[[start - 2, end + 1]] - ord("0")) < 10
    in_symbol = ((tokens.bytes[start - 1] == dash) & is_digit[0]) | ((tokens.bytes[end] == dash) & is_digit[1])
    unknown = rows[~batch.expansion[exact.first[rows]].astype(bool)]
    unknown = unknown[np.array([is_acronym(link.term) for link in exact.link[unknown]], bool)]
    exact.score[unknown] = np.minimum(exact.score[unknown], UNSUPPORTED_ACRONYM)
    return exact.take(np.delete(np.arange(len(exact)), rows[in_symbol])) if in_symbol.any() else exact


def _with_qualifier(batch: Batch, found: Mentions) -> Iterator[Mentions]:
    """A finding with the word before it, where the lexicon has no term for the two: "gastric hemorrhage".

    The word is a site that the lexicon lacks, or another finding's adjective. The whole takes the finding's concept.
    """
    is_finding = ~batch.types.with_role(*_NO_FINDINGS)[found.type]
    single, is_partial = found.stop - found.first == 1, found.method == "partial"
    qualifies = batch.per_token(word_classes) & SITE > 0
    qualifies[found.first[single & is_partial & is_finding]] = True
    qualifies[found.first[single & ~(is_partial & is_finding)]] = False
    rows = indices(qualifies[found.first - 1] & batch.tokens.joins[found.first] & is_finding & ~(single & is_partial))
    if len(rows):
        whole = found.take(rows[~found.details[rows].astype(bool)])
        whole.first -= 1
        whole.start, whole.score, whole.method[:] = batch.tokens.start[whole.first], whole.score * QUALIFIED, "composed"
        yield whole


def _in_tokens(batch: Batch, reading: Reading, found: Partials) -> Mentions:
    """From ranges of the words read to ranges of tokens. A match takes a token's whole reading or none of it."""
    tokens = batch.tokens
    opens = np.append(first_of_runs(reading.first), True)
    # The exception is the end of a definition: "acute liver injury (ALI)" makes ALI a liver injury at least.
    usable = opens[found.stop] & (opens[found.first] | (reading.score[found.first] == DEFINED))
    first, stop = reading.first[found.first], reading.stop[found.stop - 1]
    rows = indices(usable & tokens.whole_words(tokens.start[first], tokens.end[stop - 1]))
    found = Partials(*(column[rows] for column in found))
    least = np.ones(len(rows))
    owner, places = expand(found.first, found.stop - found.first)
    np.minimum.at(least, owner, reading.score[places])
    kept = (found.stop - found.first) / (found.stop - reading.first.searchsorted(first[rows]))
    score = found.score * least * np.where(opens[found.first], 1, END_OF_DEFINITION + 0.01 * kept)
    mentions = linked_mentions(batch, first[rows], stop[rows], found.link, "partial", score=score)
    for row in indices(found.cut_stop).tolist():
        offset = tokens.text_starts[batch.doc[mentions.first[row]]]
        cut, resume = (
            tokens.end[reading.stop[found.cut_first[row] - 1] - 1],
            tokens.start[reading.first[found.cut_stop[row]]],
        )
        edges = (np.array([mentions.start[row], cut, resume, mentions.end[row]]) - offset).tolist()
        mentions.set_detail(row, "fragments", [tuple(edges[:2]), tuple(edges[2:])])
    return mentions
