"""From a terminology's strings to what someone would write in a note."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from termino.resources import data_rows, data_toml
from termino.text.acronyms import is_acronym
from termino.text.characters import fold
from termino.text.english import FUNCTION_WORDS, english_words
from termino.text.inflection import base_form

LONGEST_QUALIFIER = 3  # words after the comma of an inverted name
_LONGEST_HEAD = 5  # words before it
_MOST_COMMAS = 3
_LAST_BRACKETS = re.compile(r" \(([^()]+)\)$")
_DEFINITION = re.compile(r"([A-Z][A-Za-z]?[A-Z][A-Za-z0-9]{0,5}) - (.+)")


@cache
def pattern(name: str) -> re.Pattern[str]:
    return re.compile("|".join(data_toml("releases/artefacts.toml")[name]))


@cache
def hierarchy_of_tag() -> dict[str, str]:
    """The SNOMED CT hierarchy that each semantic tag stands for."""
    return {tag: root for root, tags in data_rows("releases/semantic_tags.tsv") for tag in tags.split("|")}


def split_tag(text: str) -> tuple[str, str]:
    """A fully specified name and its semantic tag. Earlier brackets belong to the term."""
    found = _LAST_BRACKETS.search(text)
    return (text[: found.start()], found[1]) if found else (text, "")


def without_tag(text: str) -> str:
    if not text.endswith(")"):
        return text
    bare, tag = split_tag(text)
    return bare if tag in hierarchy_of_tag() else text


def without_artefacts(text: str) -> str:
    if not pattern("suspect").search(text):
        return text
    return " ".join(pattern("artefacts").sub(" ", without_tag(text)).split()).replace(" ,", ",").strip(",")


def natural_order(text: str) -> str:
    """ "Cancer, Lung" as "Lung Cancer". A list, a phrase or a chemical name stays as it is."""
    head, *rest = text.split(", ")
    if not rest or len(rest) > _MOST_COMMAS or head.count(" ") >= _LONGEST_HEAD or pattern("not_inverted").search(text):
        return text
    follows = pattern("follows_the_head")
    is_phrase = any(len(part.split()) > LONGEST_QUALIFIER and not follows.match(part) for part in rest)
    return text if is_phrase else uninverted(text, follows)


def uninverted(text: str, follows_the_head: re.Pattern[str]) -> str:
    head, *rest = text.split(", ")
    after = [part for part in rest if follows_the_head.match(part)]
    return " ".join([*(part for part in reversed(rest) if part not in after), head, *after])


def direct_wordings(strings: Sequence[str]) -> dict[tuple[str, ...], str]:
    """By `word_bag`, the first string with no comma: the source's own natural order for an inverted name."""
    return {word_bag(text): text for text in reversed(strings) if ", " not in text}


def split_definition(text: str) -> tuple[str, str] | None:
    """The two terms in "MI - Myocardial infarction", but not in "CT - abdomen"."""
    found = _DEFINITION.fullmatch(text)
    if not found or found[1][0] != found[2][0].upper():
        return None
    letters = iter(found[2].lower())
    return (found[1], found[2]) if all(letter in letters for letter in found[1].lower()) else None


@cache
def _short_forms() -> frozenset[str]:
    return frozenset(row[0] for row in data_rows("abbreviations.tsv"))


def needs_capitals(text: str, synonyms: Iterable[str]) -> bool:
    """Whether a string in capitals is an acronym that lower case would turn into another word: "AIDS", not "GOUT"."""
    word = text.lower()
    if len(text) <= 2 or word in FUNCTION_WORDS:
        return True
    return word in english_words() and (text in _short_forms() or any(_initials(s) == word for s in synonyms))


def case_in_capitals(text: str, synonyms: Iterable[str]) -> bool | None:
    """`Term.case_sensitive` for a string from a source whose capitals say nothing."""
    return False if " " not in text and text.isupper() and not needs_capitals(text, synonyms) else None


def _initials(text: str) -> str:
    return "".join(word[0] for word in text.lower().replace("-", " ").split() if word not in FUNCTION_WORDS)


def word_bag(text: str) -> tuple[str, ...]:
    return tuple(sorted(text.lower().replace(",", "").replace("-", " ").split()))


def term_key(text: str) -> str:
    """What the matcher sees of a string: no case, accents, hyphens, plurals or UK spelling. Acronyms stay whole."""
    if is_acronym(text):
        return text
    return " ".join(map(_word_key, text.replace("-", " ").split()))


@cache
def _word_key(word: str) -> str:
    return base_form(fold(word).removesuffix("'s").removesuffix("'"))
