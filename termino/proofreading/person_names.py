"""Finding the words of a corpus that are written like a person's name, to keep them out of generated files."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import lru_cache

from termino.document import Entity
from termino.resources import data_toml
from termino.text.characters import fold
from termino.text.english import FUNCTION_WORDS, TITLES, english_words, is_listed

type Span = tuple[int, int]

_MAX_ACRONYM_LENGTH = 5
_CONTEXTS = {name: frozenset(words) for name, words in data_toml("person_names.toml").items()}
_CUES = TITLES | _CONTEXTS["field_labels"] | _CONTEXTS["person_words"]

_WORD = re.compile(r"[^\W\d_]+")
_CAPITALISED = r"(?![a-zß-öø-ÿ])[^\W\d_]++"
_GAP = r"(?:[ \t]{1,2}|[-'’]|(?<=\b[A-Z])\. ?|, ?)"
_PARTICLE = r"(?:(?:al|bin|da|de|del|der|di|el|la|le|van|von) ){0,2}"
# Consecutive capitalised words, as in "Anne-Marie J. van der Berg" or "BERG, ANNE".
_CAPITALISED_RUN = re.compile(rf"(?<![^\W\d_]){_CAPITALISED}(?:{_GAP}{_PARTICLE}{_CAPITALISED})*+")
_CUE_CANDIDATE = re.compile(r"(?:[dD]/)?[A-Za-z]++")
# Each of these matches after a cue word.
_NAME = rf"{_PARTICLE}({_CAPITALISED}(?:{_GAP}{_PARTICLE}{_CAPITALISED}){{0,3}})"
_NAME_AFTER_TITLE = re.compile(rf"(?:\.\s{{0,2}}|\s{{1,2}}){_NAME}")
_NAME_AFTER_LABEL = re.compile(rf":[ \t]{{0,40}}{_NAME}")
_NEXT_WORD = re.compile(r"[.,]? ([^\W\d_]+)")
_EMAIL_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]++@[\w.-]+")
_CLINICAL_CONTEXT = re.compile(
    r"(?:['’]s? (?:{possessive_eponym_heads})| (?:{eponym_heads})| [\d.]+ ?(?i:{dose_units}))s?\b".format_map(
        {name: "|".join(sorted(words)) for name, words in _CONTEXTS.items()}
    )
)
_SENTENCE_START = re.compile(r"(?:\A|[\r\n]|[.?!:;*•)-]\s)[\s\"'(]*\Z")
_LOOK_BACK = 8  # characters

_fold_word = lru_cache(100_000)(fold)


class Usage(Enum):
    """What one occurrence of a word shows."""

    ORDINARY = auto()
    NAME = auto()
    UNCLEAR = auto()  # capitalised, but at the start of a sentence or in a heading


class NameDetector:
    """Counts how each word is written through a corpus. A word is a name if it is more often written as one."""

    def __init__(self) -> None:
        self._counts: dict[Usage, Counter[str]] = {usage: Counter() for usage in Usage}

    def add_text(self, text: str, term_spans: Iterable[Span]) -> dict[int, Usage]:
        """Count a note's words, given the spans of its clinical terms.

        Returns the usage of each word that is capitalised or follows a cue, by start offset. The rest are ordinary.
        """
        usages = classify_words(text, term_spans)
        ordinary_counts = self._counts[Usage.ORDINARY]
        ordinary_counts.update(map(_fold_word, _WORD.findall(text)))
        for start, usage in usages.items():
            if usage is not Usage.ORDINARY and (match := _WORD.match(text, start)):
                ordinary_counts[word := _fold_word(match[0])] -= 1
                self._counts[usage][word] += 1
        return usages

    def contains_name(self, phrase: str) -> bool:
        """Return whether a word of `phrase` is mostly written as a name, or none is ever an ordinary word."""
        ordinary_counts, name_counts, unclear_counts = (self._counts[usage] for usage in Usage)
        words = [fold(word) for word in _WORD.findall(phrase)]
        if any(name_counts[word] > ordinary_counts[word] for word in words):
            return True
        return bool(words) and all(unclear_counts[word] and not ordinary_counts[word] for word in words)


def list_term_spans(entities: Iterable[Entity]) -> list[Span]:
    """Return the spans that are lexicon terms as written. A corrected spelling may be a misread name."""
    return [(entity.start, entity.end) for entity in entities if entity.method in ("exact", "abbreviation")]


def classify_words(text: str, term_spans: Iterable[Span]) -> dict[int, Usage]:
    """Return the usage of each word that is capitalised or follows a cue, by start offset."""
    is_term = bytearray(len(text))
    for start, end in term_spans:
        is_term[start:end] = b"\1" * (end - start)
    usages: dict[int, Usage] = {}
    for run in _CAPITALISED_RUN.finditer(text):
        usages.update(_classify_run(text, run, is_term))
    for span in _iter_cued_spans(text, is_term):
        words = _WORD.finditer(text, *span)
        usages |= {word.start(): Usage.NAME for word in words if word[0].lower() not in FUNCTION_WORDS}
    return usages


def _iter_cued_spans(text: str, is_term: bytearray) -> Iterator[Span]:
    """Yield the names that follow a title, a field label or a word for a person, and email addresses."""
    for cue_match in _CUE_CANDIDATE.finditer(text):
        if (cue := cue_match[0].lower()) not in _CUES:
            continue
        end = cue_match.end()
        title_match = cue in TITLES and _NAME_AFTER_TITLE.match(text, end)
        if name := title_match or (cue in _CONTEXTS["field_labels"] and _NAME_AFTER_LABEL.match(text, end)):
            yield name.span(1)
        elif name := _NEXT_WORD.match(text, end):
            is_unknown = not (is_term[name.start(1)] or is_listed(fold(name[1])))
            if cue in _CONTEXTS["unambiguous_titles"] or (cue in _CONTEXTS["person_words"] and is_unknown):
                yield name.span(1)
    if "@" in text:
        yield from (address.span() for address in _EMAIL_ADDRESS.finditer(text))


def _classify_run(text: str, run: re.Match[str], is_term: bytearray) -> Iterator[tuple[int, Usage]]:
    if _CLINICAL_CONTEXT.match(text, run.end()):
        return
    words = [word for word in _WORD.finditer(text, *run.span()) if word[0].lower() not in FUNCTION_WORDS]
    unexplained_count = sum(not is_term[word.start()] for word in words)
    starts_sentence = _SENTENCE_START.search(text[max(run.start() - _LOOK_BACK, 0) : run.start()])
    is_heading = starts_sentence and text.startswith(":", run.end())
    follows_first_name = False
    for word in words:
        start = word.start()
        if is_term[start]:
            # A surname can be a term, as in "Anne Graves".
            usage = (
                Usage.NAME if follows_first_name and word[0].istitle() and text[start - 2].isalpha() else Usage.ORDINARY
            )
        elif unexplained_count > 1:
            usage = Usage.UNCLEAR if is_heading else Usage.NAME
        elif _is_acronym(word[0]):
            usage = Usage.ORDINARY
        else:
            usage = Usage.UNCLEAR if is_heading or (starts_sentence and start == run.start()) else Usage.NAME
        follows_first_name = usage is Usage.NAME and not is_term[start] and word[0].istitle()
        yield start, usage


def _is_acronym(word: str) -> bool:
    """Short names, such as SMITH, are in the English word list; so are many acronyms of up to three letters."""
    stem = word.removesuffix("s")
    return (
        stem.isupper() and len(stem) <= _MAX_ACRONYM_LENGTH and (len(stem) <= 3 or stem.lower() not in english_words())
    )
