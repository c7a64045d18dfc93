"""Folding characters: case, accents, ligatures and typographic punctuation."""

import unicodedata
from functools import cache

import numpy as np

from termino.columns import indices

OTHER_LETTER, OTHER_SYMBOL = 0x80, 0x81  # stand for characters that fold to no single ASCII one

_LETTERS = {"æ": "ae", "œ": "oe", "ß": "ss", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "µ": "u", "\xad": ""}
_MARKS = {
    **dict.fromkeys("‘’ʼ´′", "'"),
    **dict.fromkeys("“”", '"'),
    **dict.fromkeys("‐‑‒–−", "-"),
    **dict.fromkeys("\x85\u2028\u2029", "\n"),
    **dict.fromkeys("\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\ufe0e\ufe0f", " "),
}
_FOOTNOTE_MARKS = "⁰¹²³⁴⁵⁶⁷⁸⁹"  # no part of the word before, unlike the subscript of "CO₂"
_bytes_by_code_point = np.zeros(0x110000, np.uint8)  # filled as characters are met


@cache
def plain_character(character: str) -> str:
    """The character without accent or typography, in its own case. It may be several characters, or none."""
    if character.isascii():
        return character
    if character in _FOOTNOTE_MARKS:
        return character
    if character in _MARKS:
        return _MARKS[character]
    if character.isspace():
        return " "
    lower = character.lower()
    if lower in _LETTERS:
        return _LETTERS[lower] if lower == character else _LETTERS[lower].upper()
    parts = "".join(part for part in unicodedata.normalize("NFKD", character) if not unicodedata.combining(part))
    if character.isalpha() and parts != character:
        return "".join(map(plain_character, parts)) if parts.isalpha() else character
    if (name := unicodedata.name(character, "")).startswith(("GREEK SMALL LETTER", "GREEK CAPITAL LETTER")):
        return name.split()[-1].lower()
    return parts if len(parts) <= 1 else character


def plain(text: str) -> str:
    return text if text.isascii() else "".join(map(plain_character, text))


def fold(text: str) -> str:
    return plain(text).lower()


def plain_bytes(text: str) -> bytes:
    """One byte for each character, so that offsets survive."""
    if text.isascii():
        return text.encode()
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
    places = indices(points > 127)
    wide = points[places]
    for point in set(wide[_bytes_by_code_point[wide] == 0].tolist()):
        _bytes_by_code_point[point] = _byte_for(chr(point))
    narrow = points.astype(np.uint8)
    narrow[places] = _bytes_by_code_point[wide]
    return narrow.tobytes()


def _byte_for(character: str) -> int:
    folded = plain_character(character)
    if len(folded) == 1 and folded.isascii():
        return ord(folded)
    in_word = not folded or character.isalpha() or unicodedata.category(character).startswith("M")
    return OTHER_LETTER if in_word else OTHER_SYMBOL
