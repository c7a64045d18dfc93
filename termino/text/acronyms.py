"""Letter case in terms: which are acronyms, and whether a piece of text has their case."""

import re

from termino.text.characters import plain
from termino.text.english import FUNCTION_WORDS, english_words

_ACRONYM_LETTERS = 5
_NOT_ALPHANUMERIC = re.compile(r"'[sS]\b|[\W_]+")
_LOWER_CASE_RUN = re.compile("[a-z]{2}")
_CONTEXT = 40
_UNIT_LETTERS = 3  # "mg" and "bpm" stay in lower case among capitals
_WORD = re.compile(r"[A-Za-z]{2,}")
_CLAUSE_END = re.compile(r"[:\n()]|[.?!;] ")


def squeezed(text: str) -> str:
    """Letters and digits alone, in their own case."""
    return _NOT_ALPHANUMERIC.sub("", plain(text))


def is_acronym(term: str) -> bool:
    """Whether a term is short enough for its capitals to matter: "ALL", "Hb" and "mRNA", but not "Flu" or "B12"."""
    if len(term) > 2 * _ACRONYM_LETTERS or " " in term or _LOWER_CASE_RUN.search(term := plain(term)):
        return False
    letters, capitals = sum(map(str.isalpha, term)), sum(map(str.isupper, term))
    if len(term) > 2 and any(map(str.isdigit, term)) and term.rstrip("0123456789-").lower() not in FUNCTION_WORDS:
        return False
    return letters <= _ACRONYM_LETTERS and capitals >= (1 if letters <= 2 else 2)


def has_case_of(term: str, surface: str) -> bool:
    wanted = squeezed(term)
    return squeezed(surface) in (wanted, wanted + "s", wanted.upper())


def amid_capitals(text: str, start: int, end: int) -> bool:
    """Whether the ordinary words of a span's clause are in capitals too, so that its own capitals say nothing."""
    before = _CLAUSE_END.split(text[max(0, start - _CONTEXT) : start])[-1]
    after = _CLAUSE_END.split(text[end : end + _CONTEXT])[0]
    words = _WORD.findall(f"{before} {after}")
    if any(word.islower() for word in words if len(word) > _UNIT_LETTERS or word in FUNCTION_WORDS):
        return False
    # In a list such as "CAD, AIDS, MI" the other short words are acronyms too.
    unlisted = _WORD.findall(f"{before.rpartition(',')[2]} {after.partition(',')[0]}")
    shouted = (word for word in words if word.isupper() and word.lower() in english_words())
    return any(len(word) >= _ACRONYM_LETTERS or word in unlisted for word in shouted)
