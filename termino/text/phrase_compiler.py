"""Compiling phrases into the arrays that a `PhraseIndex` searches."""

import itertools
from collections.abc import Iterable

import numpy as np

from termino.columns import NO_ROWS, Column, StringTable, expand, indices, offsets_of
from termino.text.characters import fold
from termino.text.hashing import HashTable, chain, hash_words, slots
from termino.text.inflection import base_form, forms_of
from termino.text.tokens import Tokens, batches

AUTOMATON_PHRASES = 30_000  # built in a few hundredths of a second, so it is never stored

AUTOMATON_LENGTH = 4
AUTOMATON_CODES = 32**3 - 1  # the last code separates runs
STARTS_AUTOMATON_PHRASE, CONTINUES_AUTOMATON_PHRASE, TAIL_PREFIX, TAIL_PHRASE = 1, 2, 4, 8  # ascending
_FILTER_SLOTS_PER_KEY = 4
_EMPTY = np.zeros(1, np.uint64)  # the hash of no words


class CodedPhrases:
    """Phrases as sequences of word codes. Codes count from 0, commonest word first."""

    def __init__(self, phrases: Iterable[str]) -> None:
        code_of_hash: dict[int, int] = {}
        code_of_base: dict[str, int] = {}
        self.spellings: list[str] = []  # each distinct folded word, as written
        codes, lengths = [np.zeros(0, np.int32)], [NO_ROWS]
        for batch in batches(((phrase, len(phrase)) for phrase in phrases), 2_000_000):
            tokens = Tokens(batch)
            distinct, example, inverse = np.unique(tokens.hashes, return_index=True, return_inverse=True)
            known = np.fromiter(map(code_of_hash.get, distinct.tolist(), itertools.repeat(-1)), np.int32)
            new = indices(known < 0)
            words = list(map(fold, tokens.slices(tokens.start[example[new]], tokens.end[example[new]])))
            known[new] = [code_of_base.setdefault(base_form(word), len(code_of_base)) for word in words]
            code_of_hash.update(zip(distinct[new].tolist(), known[new].tolist(), strict=True))
            self.spellings += words
            codes.append(known[inverse])
            lengths.append(np.diff(tokens.text_firsts))
        joined = np.concatenate(codes)
        counts = np.bincount(joined, minlength=len(code_of_base))
        order = np.argsort(-counts, kind="stable")
        rank = np.argsort(order).astype(np.int32)
        bases = list(code_of_base)
        self.words = [bases[code] for code in order.tolist()]
        self.counts = counts[order]
        self.spelling_codes = rank[np.fromiter(code_of_hash.values(), np.int64)]
        self.codes = rank[joined]
        self.lengths = np.concatenate(lengths)
        self.starts = offsets_of(self.lengths)[:-1]

    def prefixes(self, rows: Column) -> Iterable[tuple[Column, Column, Column]]:
        """For each length from 1 up: the phrases that are as long, their hashes so far, and which of them end."""
        hashes = np.zeros(len(rows), np.uint64)
        goes_on = self.lengths[rows] > 0
        for length in itertools.count(1):
            rows, hashes = rows[goes_on], hashes[goes_on]
            if not len(rows):
                return
            hashes = extend(hashes, self.codes[self.starts[rows] + length - 1])
            goes_on = self.lengths[rows] > length
            yield rows, hashes, ~goes_on


def extend(hashes: Column, codes: Column) -> Column:
    return chain(hashes, np.add(codes, 1, dtype=np.int64).view(np.uint64))


def pair_hashes(left: Column, right: Column) -> Column:
    return extend(extend(_EMPTY, left), right)


def compile_phrases(phrases: CodedPhrases) -> tuple[dict[str, Column], Column]:
    """The arrays of a `PhraseIndex`, and the entry of each phrase."""
    keys = np.zeros(len(phrases.lengths), np.uint64)
    for rows, hashes, _ in phrases.prefixes(np.arange(len(keys))):
        keys[rows] = hashes
    _, example, entries = np.unique(keys, return_index=True, return_inverse=True)
    lengths = phrases.lengths[example]

    single = example[lengths == 1]
    word_entries = np.full(len(phrases.words) + 1, -1, np.int32)  # the last is for code -1, an unknown word
    word_entries[phrases.codes[phrases.starts[single]]] = entries[single]

    head = _commonest(phrases, example[(lengths > 1) & (lengths <= AUTOMATON_LENGTH)])
    tail = np.setdiff1d(example[lengths > 1], head, assume_unique=True)
    phrase, place = expand(phrases.starts[head], phrases.lengths[head])
    flags = np.zeros(_FILTER_SLOTS_PER_KEY * (len(place) + int(phrases.lengths[tail].sum())) + 64, np.uint8)
    for _, hashes, ends in itertools.islice(phrases.prefixes(tail), 1, None):
        flags[slots(hashes[ends], len(flags))] |= TAIL_PHRASE
        flags[slots(hashes[~ends], len(flags))] |= TAIL_PREFIX
    for flag, second in (
        (STARTS_AUTOMATON_PHRASE, phrases.starts[head] + 1),
        (CONTINUES_AUTOMATON_PHRASE, place[place > phrases.starts[head][phrase] + 1]),
    ):
        flags[slots(pair_hashes(phrases.codes[second - 1], phrases.codes[second]), len(flags))] |= flag

    forms = list(map(forms_of, phrases.words))
    form_codes = np.repeat(np.arange(len(forms)), list(map(len, forms)))
    form_hashes = hash_words([*phrases.spellings, *itertools.chain.from_iterable(forms)])
    return {
        **HashTable.pack(form_hashes, np.concatenate([phrases.spelling_codes, form_codes]), "forms"),
        **HashTable.pack(keys[tail], entries[tail], "tail"),
        **StringTable.pack(phrases.words, "words"),
        "word_entries": word_entries,
        "flags": flags,
        "automaton.codes": phrases.codes[place],
        "automaton.lengths": phrases.lengths[head],
        "automaton.entries": entries[head],
    }, entries


def _commonest(phrases: CodedPhrases, rows: Column) -> Column:
    """The phrases for the automaton: those whose rarest word is least rare."""
    if not len(rows):
        return rows
    lengths = phrases.lengths[rows]
    rarest = np.maximum.reduceat(phrases.codes[expand(phrases.starts[rows], lengths)[1]], offsets_of(lengths)[:-1])
    best = np.argsort(rarest, kind="stable")[:AUTOMATON_PHRASES]
    return rows[best[rarest[best] < AUTOMATON_CODES]]
