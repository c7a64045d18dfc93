"""The proofreading stage: the words that a batch's tokens are read as."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from termino.batch import Batch
from termino.columns import Column, covered, expand, filled, indices, objects, offsets_of
from termino.lexicon.index import Link, Stream
from termino.lexicon.own_terms import OwnTerms
from termino.lexicon.store import TermStore
from termino.proofreading.everyday import EverydayWords
from termino.proofreading.senses import Context
from termino.proofreading.short_forms import Expansion, ShortForms
from termino.proofreading.spelling import Speller
from termino.text.characters import fold
from termino.text.english import TITLES
from termino.text.hashing import hash_words
from termino.text.tokens import words_of

SPELLING_SCORE = 0.9


@dataclass
class Reading:
    """Columns with a row for each word read. A short form of several tokens may be read as several words."""

    word: Column  # numbers in the batch's vocabulary
    first: Column  # the tokens that the word comes from
    stop: Column
    score: Column  # 1 where the token is read as it is written
    expansions: Sequence[Expansion] = ()
    everyday: dict[int, Link | None] = field(default_factory=dict)  # by token

    @classmethod
    def as_written(cls, batch: Batch) -> Reading:
        places = np.arange(len(batch.word))
        return cls(batch.word, places, places + 1, filled(len(places), 1, float))

    def stream(self, batch: Batch) -> Stream:
        tokens = batch.tokens
        joins = tokens.joins[self.first]
        joins[1:] |= self.first[1:] == self.first[:-1]
        hashes = batch.vocabulary.column(_folded_hashes)[self.word]
        return Stream(tokens, hashes, joins, tokens.start[self.first], tokens.end[self.stop - 1])


def _folded_hashes(words: Sequence[str]) -> Column:
    return hash_words(list(map(fold, words)))


def _is_title(words: Sequence[str]) -> Column:
    return np.array([word.lower() in TITLES for word in words], bool)


class Proofreader:
    def __init__(self, lexicon: TermStore, own: OwnTerms) -> None:
        self.speller, self.short_forms = Speller(lexicon), ShortForms(lexicon, own)
        self._everyday = EverydayWords(lexicon, own)

    def __call__(self, batch: Batch) -> Reading:
        """Also sets `batch.corrected` and `batch.expansion`."""
        context = Context(batch)
        expansions = self.short_forms(batch, context)
        plain_words = ~covered(*_ranges(expansions), len(batch.word))
        misspelt, corrections = self._corrections(batch, plain_words)
        decided = [expansion for expansion in expansions if expansion.term]
        reading = _read(batch, misspelt, corrections, decided) if corrections or decided else Reading.as_written(batch)
        reading.expansions = expansions
        reading.everyday = dict(self._everyday(batch, context, plain_words))
        return reading

    def _corrections(self, batch: Batch, allowed: Column) -> tuple[Column, list[tuple[str, ...]]]:
        readings = batch.vocabulary.column(self.speller.readings)
        is_read = (
            readings.astype(bool)[batch.word] if len(readings) < len(allowed) else readings[batch.word].astype(bool)
        )
        if not len(places := indices(is_read & allowed)):
            return places, []
        titles = batch.vocabulary.column(_is_title)
        is_name = np.zeros(len(places), bool)  # "Dr. Lipiton", "Mrs Jo Ativen"
        for back in (1, 2):
            before = np.maximum(places - back, 0)
            is_name |= titles[batch.word[before]] & (batch.doc[before] == batch.doc[places])
        tokens, end = batch.tokens, batch.tokens.end[places]
        is_contracted = (tokens.bytes[end] == ord("'")) & (tokens.bytes[end + 1] | 32 == ord("t"))  # "doesn't"
        places = places[~(is_contracted | (is_name & tokens.capital_at(tokens.start[places])))]
        return places, readings[batch.word[places]].tolist()


def _read(batch: Batch, misspelt: Column, corrections: list[tuple[str, ...]], decided: list[Expansion]) -> Reading:
    terms = [expansion.term or "" for expansion in decided]
    first, stop = _ranges(decided)
    batch.corrected = batch.word.copy()
    batch.corrected[misspelt] = batch.vocabulary.numbers([words[-1] for words in corrections])
    owner, inside = expand(first, stop - first)
    batch.expansion[inside] = objects(terms)[owner]
    return _replaced(
        batch,
        np.concatenate([misspelt, first]),
        np.concatenate([misspelt + 1, stop]),
        corrections + list(map(words_of, terms)),
        [SPELLING_SCORE] * len(misspelt) + [expansion.score for expansion in decided],
    )


def _ranges(expansions: Sequence[Expansion]) -> tuple[Column, Column]:
    return np.array([e.first for e in expansions], np.intp), np.array([e.stop for e in expansions], np.intp)


def _replaced(batch: Batch, first: Column, stop: Column, words: list[tuple[str, ...]], scores: list[float]) -> Reading:
    """The tokens, with each of the given ranges replaced by its words."""
    sizes = np.fromiter(map(len, words), np.intp, len(words))
    counts = (~covered(first, stop, len(batch.word))).astype(np.intp)
    counts[first] = sizes
    origin = np.arange(len(counts)).repeat(counts)
    reading = Reading(batch.word[origin], origin, origin + 1, np.ones(len(origin)))
    owner, places = expand(offsets_of(counts)[first], sizes)
    reading.word[places] = batch.vocabulary.numbers([word for group in words for word in group])
    reading.stop[places] = stop[owner]
    reading.score[places] = np.array(scores)[owner]
    return reading
