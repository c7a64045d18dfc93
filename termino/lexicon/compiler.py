"""Compiling a lexicon's strings into the arrays that matching reads."""

import re
from array import array
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from zlib import crc32

import numpy as np

from termino.columns import Column, StringTable, first_of_runs, offsets_of
from termino.lexicon.compile_bags import compile_bags
from termino.lexicon.compile_spelling import compile_spelling
from termino.progress import progress
from termino.resources import data_lines
from termino.text.acronyms import squeezed
from termino.text.characters import fold
from termino.text.english import FUNCTION_WORDS, english_words, is_listed
from termino.text.phrase_compiler import CodedPhrases, compile_phrases

# Of a string.
CASE_SENSITIVE, HELD_BACK, ENGLISH_WORD, POSSESSIVE, STARTS_WITH_CAPITAL, IS_NAME = 1, 2, 4, 8, 16, 32
# Of an entry: whether its first string settles any match, or the matched text must be looked at.
SETTLED, NEEDS_TEXT, NEEDS_CAPITAL, ALL_HELD_BACK = range(4)

_INNER_HYPHEN = re.compile(r"(?<=[^\W\d])-(?=[^\W\d])")
_PREFIX = re.compile(rf"\b({'|'.join(data_lines('words/prefixes.txt'))})(?=[a-z]{{5}})")
_INITIAL_STOP = re.compile(r"(?<=\b[A-Za-z])\.(?= ?[a-z]{2})")


class ConceptRow(NamedTuple):
    id: str
    name: str
    type: str
    semantic_types: str  # separated by spaces


class StringRow(NamedTuple):
    concept: int  # a row number among the concepts
    text: str
    case_sensitive: bool
    held_back: bool
    is_name: bool


def spelling_key(text: str) -> int:
    """Equal for texts that differ only in case and accents."""
    return crc32(fold(text).encode(errors="surrogatepass"))


def _variants(term: str) -> Iterator[str]:
    """Other ways to cut the term into words: "xray", "gastro-enteritis", "E coli"."""
    if "-" in term and term.count("-") <= 2 and (joined := _INNER_HYPHEN.sub("", term)) != term:
        yield joined
    if len(term) <= 50 and (split := _PREFIX.subn(r"\1 ", term.lower(), 1))[1]:
        yield split[0]
    if "." in term and (unstopped := _INITIAL_STOP.subn(" ", term))[1]:
        yield unstopped[0]


def _string_flags(row: StringRow) -> int:
    text = row.text
    flags = IS_NAME * row.is_name + POSSESSIVE * text.endswith(("'s", "’s", "'S"))
    if row.held_back or (len(text) <= 7 and not (len(text) > 1 and text.isupper()) and text.lower() in FUNCTION_WORDS):
        flags |= HELD_BACK
    if row.case_sensitive:
        flags |= CASE_SENSITIVE + STARTS_WITH_CAPITAL * ("A" <= text[:1] <= "Z")
        flags |= ENGLISH_WORD * (squeezed(text).lower() in english_words())
    return flags


def compile_terms(concepts: Iterable[ConceptRow], strings: Iterable[StringRow]) -> dict[str, Column]:
    arrays = StringTable.pack(("\t".join(concept) for concept in concepts), "concepts")
    concept_column, flag_column, spelling_column, phrase_strings = array("i"), array("B"), array("I"), array("i")

    def texts() -> Iterator[str]:
        for row in strings:
            concept_column.append(row.concept)
            flag_column.append(_string_flags(row))
            spelling_column.append(spelling_key(row.text))
            yield row.text

    arrays |= StringTable.pack(texts(), "strings")
    table = StringTable(arrays, "strings")

    def phrase_texts() -> Iterator[str]:
        for number in progress(range(len(table)), "Compiling the lexicon", "strings"):
            text = " ".join(table[number].split())
            for phrase in (text, *_variants(text)):
                phrase_strings.append(number)
                yield phrase

    phrases = CodedPhrases(phrase_texts())
    index, entries = compile_phrases(phrases)
    arrays |= index
    arrays["string_concepts"], arrays["string_flags"] = np.array(concept_column), np.array(flag_column)
    sources, flags = np.array(phrase_strings), arrays["string_flags"]
    arrays |= _senses(entries, sources, arrays["string_concepts"], flags)
    # Beside the entry's strings, since the strings themselves lie far apart on disk.
    arrays["entry_spellings"] = np.array(spelling_column)[arrays["entry_strings"]]
    arrays |= compile_bags(
        phrases, sources, first_of_runs(sources) & (flags[sources] & (CASE_SENSITIVE | HELD_BACK) == 0)
    )
    by_frequency = (phrases.spellings[place] for place in np.argsort(phrases.spelling_codes, kind="stable").tolist())
    return arrays | compile_spelling(word for word in by_frequency if not is_listed(word))


def _senses(entries: Column, strings: Column, concepts: Column, flags: Column) -> dict[str, Column]:
    """Each entry's strings, best first: as written before a variant, a name before a synonym, then in given order."""
    is_variant = ~first_of_runs(strings)
    order = np.lexsort((flags[strings] & IS_NAME == 0, is_variant, flags[strings] & HELD_BACK, entries))
    entries, strings = entries[order], strings[order]
    offsets = offsets_of(np.bincount(entries))
    kinds = np.full(len(offsets) - 1, SETTLED, np.uint8)
    if len(strings):
        firsts = offsets[:-1]
        in_any, in_all = np.bitwise_or.reduceat(flags[strings], firsts), np.bitwise_and.reduceat(flags[strings], firsts)
        ambiguous = np.logical_or.reduceat(concepts[strings] != concepts[strings[firsts]][entries], firsts)
        kinds[ambiguous | (in_any & (CASE_SENSITIVE | POSSESSIVE) > 0)] = NEEDS_TEXT
        kinds[in_all & STARTS_WITH_CAPITAL > 0] = NEEDS_CAPITAL
        kinds[in_all & HELD_BACK > 0] = ALL_HELD_BACK
    return {"entry_offsets": offsets, "entry_strings": strings, "entry_kinds": kinds}
