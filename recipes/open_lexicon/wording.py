"""Which strings of a terminology someone might write in a note, and in what order of words."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from itertools import islice

from build_lexicon.wording import LONGEST_QUALIFIER, direct_wordings, uninverted, word_bag
from recipes.open_lexicon.inputs import SETTINGS
from termino.text.english import english_words

_LONGEST_TERM = 10  # words
_COMMON_WORDS = 30_000


@cache
def pattern(name: str) -> re.Pattern[str]:
    return re.compile("|".join(SETTINGS["patterns"][name]), re.IGNORECASE)


@cache
def common_words() -> frozenset[str]:
    return frozenset(islice(english_words(), _COMMON_WORDS))


def is_abbreviation(text: str) -> bool:
    return " " not in text and (sum(map(str.isupper, text)) > sum(map(str.islower, text)) or len(text) < 3)


def is_writable(text: str) -> bool:
    return len(text.split()) <= _LONGEST_TERM and not pattern("unwritten").search(text)


def rewordings(text: str, is_site: Callable[[str], bool]) -> list[str]:
    """ "Fracture of femur" as notes also put it: "Fracture of the femur" and "femur fracture"."""
    head, _, site = text.partition(" of ")
    site = site.removeprefix("the ")
    if not site or not is_site(site):
        return []
    *qualifiers, noun = head.split()
    compound = " ".join([*qualifiers, site, noun.lower()])
    plain = len(qualifiers) <= 1 and " of " not in site and not pattern("needs_of").fullmatch(noun)
    return [f"{head} of the {site}", f"{head} of {site}", *([compound] if plain else [])]


def natural_terms(strings: Iterable[str]) -> list[str]:
    """Left inverted, a string would match across a list: "hypertension, renal failure"."""
    strings = list(strings)
    direct = direct_wordings(strings)
    return [text if ", " not in text else direct.get(word_bag(text)) or _unless_phrase(text) for text in strings]


def _unless_phrase(text: str) -> str:
    if any(part.startswith(("and ", "or ")) or len(part.split()) > LONGEST_QUALIFIER for part in text.split(", ")[1:]):
        return text
    return uninverted(text, pattern("follows_the_head"))
