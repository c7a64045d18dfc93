"""Readings for words that no list has: a spelling correction, a missing space, or none."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, combinations

import numpy as np
from rapidfuzz.distance import OSA, Prefix
from rapidfuzz.process import cpdist

from termino.columns import Arrays, Column, distinct_rows, expand, objects
from termino.lexicon.cache import compiled
from termino.lexicon.compile_spelling import MAX_EDITS, PREFIX_LETTERS, compile_spelling, is_spellable
from termino.lexicon.store import TermStore
from termino.resources import data_rows, data_toml
from termino.text.characters import fold
from termino.text.english import FUNCTION_WORDS, MEDICAL_WORDS_FILE, english_words, is_listed, medical_words, rate
from termino.text.hashing import HashTable, hash_words
from termino.text.inflection import base_form, singular

Words = tuple[str, ...]

_MIN_LETTERS = 5  # shorter words are too often one edit from several others
_LETTERS_FOR_TWO_EDITS = 8
_LETTERS_FOR_ANY_EDITS = 10  # two edits that are no slip
_COMMON_RATE = 2000  # twice in a million words
_LETTERS_FOR_CAPITALS = 7  # a shorter word in capitals is more likely an acronym
_LETTERS_OF_NAMES = 6  # a capitalised word this short is corrected only for a slip
_DOMINANCE = 4  # how many times likelier than its rival a correction must be
_SLIP = 30  # how much likelier a swap, a doubling or a sound-alike is than another edit
_LEXICON_RATE = 20  # for a lexicon's word that has no count
_WORDS_AT_ONCE = 2000  # each has thousands of proposals, and an encoded image in a note is all unknown words

_AFFIXES = {name: frozenset(parts) for name, parts in data_toml("words/affixes.toml").items()}
_OPPOSITES = data_rows("words/opposites.tsv")
_SAME_SOUND = str.maketrans("kzy", "csi", "h")
_DOUBLE = re.compile(r"(.)\1")
_VOWEL = re.compile("[aeiou]+")


@cache
def _general_index() -> Arrays:
    return compiled([MEDICAL_WORDS_FILE], lambda: compile_spelling(medical_words() | english_words()), beside=False)


class Speller:
    def __init__(self, lexicon: TermStore) -> None:
        self._lexicon = lexicon
        self._counts = lexicon.additions.words
        self._per_billion = 1e9 / max(sum(self._counts.values()), 1_000_000)
        self._drug_types = lexicon.schema.types_with("drug")
        self._listed = english_words(), medical_words()
        self._indexes = [_general_index(), *(index.arrays for index in lexicon.indexes)]

    def known(self, words: Sequence[str]) -> Column:
        """Which folded words are real: listed, in the lexicon, or regularly made from such a word."""
        in_lexicon = self._lexicon.has_words(hash_words(words)).tolist()
        return np.array([found or self._is_word(word) for word, found in zip(words, in_lexicon, strict=True)], bool)

    def readings(self, words: Sequence[str]) -> Column:
        """For each word as written: None, or the words that it is read as."""
        readings = np.empty(len(words), object)
        english, medical = self._listed
        folded = {
            place: word
            for place, written in enumerate(words)
            if (word := fold(written)) not in english
            and word not in medical
            and len(written) >= (_LETTERS_FOR_CAPITALS if written[1:2].isupper() else _MIN_LETTERS)
            and is_spellable(word)
        }
        if not (distinct := list(dict.fromkeys(folded.values()))):
            return readings
        unknown = objects(distinct)[~self.known(distinct)].tolist()
        read = dict(zip(unknown, self._read_all(unknown), strict=True))
        # The lists lack many plurals.
        plurals = [
            word for word in unknown if not read[word] and len(word) > len(singular(word)) >= _LETTERS_FOR_TWO_EDITS
        ]
        read.update(zip(plurals, self._read_all(list(map(singular, plurals))), strict=True))
        for place, word in folded.items():
            reading = read.get(word)
            may_be_name = words[place].istitle() and len(word) <= _LETTERS_OF_NAMES
            readings[place] = None if reading and may_be_name and not _is_slip(word, "".join(reading)) else reading
        return readings

    def _is_word(self, word: str) -> bool:
        if is_listed(word) or word in self._counts or is_listed(base_form(word)):
            return True
        stems = [word[cut:] for cut in range(2, len(word) - 4) if word[:cut] in _AFFIXES["prefixes"]]
        stems += [word[: -len(suffix)] for suffix in _AFFIXES["suffixes"] if word.endswith(suffix)]
        return any(len(stem) >= _MIN_LETTERS and is_listed(stem) for stem in stems)

    def _proposals(self, words: list[str]) -> list[dict[str, int]]:
        """For each word, the known words within reach and their edit distances."""
        proposals: list[dict[str, int]] = [{} for _ in words]
        deletes = [list(_deletes(word)) for word in words]
        hashes = hash_words([delete for group in deletes for delete in group])
        owner = np.repeat(np.arange(len(words)), list(map(len, deletes)))
        spelt = np.array(words, "S")
        lengths = np.strings.str_len(spelt)
        reach = np.where(lengths >= _LETTERS_FOR_TWO_EDITS, MAX_EDITS, 1)
        for arrays in self._indexes:
            rows = HashTable(arrays, "deletes").get(hashes)
            asked, rows, offsets = owner[rows >= 0], rows[rows >= 0], arrays["delete_offsets"]
            group, place = expand(offsets[rows], offsets[rows + 1] - offsets[rows])
            asked, proposed = asked[group], arrays["delete_words"][place]
            close = np.abs(arrays["spelling_lengths"][proposed] - lengths[asked]) <= reach[asked]
            asked, proposed = asked[close], proposed[close]
            once = distinct_rows((asked << 32) + proposed)[0]  # two words share many deletions
            asked, proposed = asked[once], arrays["spellings"][proposed[once]]
            edits = cpdist(spelt[asked].tolist(), proposed.tolist(), scorer=OSA.distance, score_cutoff=MAX_EDITS)
            near = edits <= reach[asked]
            for word, proposal, distance in zip(
                asked[near].tolist(), proposed[near].tolist(), edits[near].tolist(), strict=True
            ):
                proposals[word][proposal.decode()] = distance
        return proposals

    def _read_all(self, words: list[str]) -> Iterator[Words | None]:
        for start in range(0, len(words), _WORDS_AT_ONCE):
            yield from self._read_together(words[start : start + _WORDS_AT_ONCE])

    def _read_together(self, words: list[str]) -> list[Words | None]:
        proposals = self._proposals(words)
        splits = [
            sorted(_splits(word, 3), key=lambda parts: (len(parts), -min(map(rate, parts))))[:3] for word in words
        ]
        self._lexicon.prefetch([*chain.from_iterable(proposals), *map(" ".join, chain.from_iterable(splits))])
        return list(map(self._read, words, proposals, splits, strict=True))

    def _read(self, word: str, proposals: dict[str, int], splits: list[Words]) -> Words | None:
        for parts in splits:
            if self._lexicon.lookup(" ".join(parts)):
                return parts
        fewest = min(proposals.values(), default=None)
        if splits and len(splits[0]) == 2 and fewest != 1 and min(map(rate, splits[0])) > 20_000:
            return splits[0]
        correction = self._best(word, [proposal for proposal, edits in proposals.items() if edits == fewest])
        return (correction,) if correction and self._is_safe(word, correction, fewest) else None

    def _best(self, word: str, proposals: list[str]) -> str | None:
        ranked = sorted(((self._likelihood(word, proposal), proposal) for proposal in proposals), reverse=True)
        if not ranked:
            return None
        likelihood, best = ranked[0]
        for rival_likelihood, rival in ranked[1:]:
            if base_form(rival) == base_form(best) or (self._drug(best) or "") == self._drug(rival):
                continue
            if rival_likelihood * _DOMINANCE > likelihood:
                return None
            if (_opposed(best, rival) or self._different_drugs(best, rival)) and (
                not _is_slip(word, best) or _is_slip(word, rival)
            ):
                return None
        return best

    def _likelihood(self, word: str, proposal: str) -> float:
        ease = (_SLIP if _is_slip(word, proposal) else 1) / (1 if word[0] == proposal[0] else _SLIP)
        return self._frequency(proposal) * ease

    def _frequency(self, word: str) -> float:
        return rate(word) + self._counts.get(word, 0) * self._per_billion or _LEXICON_RATE

    def _is_safe(self, word: str, correction: str, edits: int | None) -> bool:
        if _opposed(word, correction):
            return False
        shorter, longer = sorted((word, correction), key=len)
        if (
            longer.endswith(shorter)
            and longer.removesuffix(shorter) in _AFFIXES["negating"]
            and longer[0] != shorter[0]
        ):
            return False
        if _is_slip(word, correction):
            return edits == 1 or word[0] == correction[0]
        if _is_derivation(word, correction):
            return False
        # Lists lack many rare words and brands, so a rare correction needs more letters in its favour.
        is_common = self._frequency(correction) >= _COMMON_RATE or not is_listed(correction)
        if edits == 1:
            return len(word) >= _LETTERS_FOR_TWO_EDITS or (is_common and word[0] == correction[0])
        if not is_common or len(word) < _LETTERS_FOR_ANY_EDITS:
            return False
        # Drugs of a class share their ending and differ near the start, often by only two letters.
        return word[:3] == correction[:3] if self._drug(correction) else word[0] == correction[0]

    def _drug(self, word: str) -> str | None:
        link = self._lexicon.lookup(word)
        return link.concept if link and link.type in self._drug_types else None

    def _different_drugs(self, word: str, other: str) -> bool:
        return bool((drug := self._drug(word)) and self._drug(other) not in (None, drug))


def _deletes(word: str) -> set[str]:
    """The keys under which SymSpell files the words near this one."""
    prefix = word[:PREFIX_LETTERS]
    edits = MAX_EDITS if len(word) >= _LETTERS_FOR_TWO_EDITS else 1
    return {"".join(kept) for dropped in range(edits + 1) for kept in combinations(prefix, len(prefix) - dropped)}


def _splits(word: str, most: int) -> Iterator[Words]:
    for cut in range(2, len(word) - 1):
        if _stands_alone(word[:cut]):
            if _stands_alone(word[cut:]):
                yield word[:cut], word[cut:]
            elif most > 2:
                yield from ((word[:cut], *rest) for rest in _splits(word[cut:], most - 1))


def _stands_alone(word: str) -> bool:
    return is_listed(word) and (len(word) > 3 or word in FUNCTION_WORDS or (len(word) == 3 and rate(word) > 20_000))


def _skeleton(word: str) -> str:
    return _VOWEL.sub("a", _DOUBLE.sub(r"\1", word.replace("ph", "f").translate(_SAME_SOUND)))


def _is_slip(word: str, proposal: str) -> bool:
    """Whether the two differ only by the order of letters, a doubling, or letters that sound alike."""
    same_end = word[-1] == proposal[-1] or _DOUBLE.sub(r"\1", word) == _DOUBLE.sub(r"\1", proposal)
    return sorted(word) == sorted(proposal) or (same_end and _skeleton(word) == _skeleton(proposal))


def _is_derivation(word: str, other: str) -> bool:
    """Whether the word is the other's stem with a well-formed ending of its own."""
    shared = Prefix.similarity(word, other)
    endings = (word[cut:] for cut in range(_MIN_LETTERS - 1, min(shared + 2, len(word))))
    return any(ending in _AFFIXES["endings"] and not other.endswith(ending) for ending in endings)


def _opposed(word: str, other: str) -> bool:
    for parts in _OPPOSITES:
        lost = any(part in word and part not in other for part in parts)
        if lost and any(part in other and part not in word for part in parts):
            return True
    return False
