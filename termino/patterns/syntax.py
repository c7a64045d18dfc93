"""The pattern language, and its translation to regular expressions over one character for each item of a note.

name        a word class, a macro or a role      'some words'   these words
(a | b)     either                               a?  a{0,3}     optional; repeated
[label a]   the part that the pattern yields     &(a)  !(a)     followed by; not followed by
~(a | b)    not preceded by (only at the start)

Every repeat has a bound, so that the cost is linear in the text.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

LITERAL = re.compile(r"'([^']+)'")
MAX_REPEAT = 12

_PIECE = re.compile(r"'[^']+'|\[\w+|\w+|\{\d+,\d+\}|[&!]\(|\S")
_NOT_AFTER = re.compile(r"\s*~\(((?:'[^']+'|[^()'])+)\)")
_OPERATORS = {"(": "(?:", "&(": "(?=", "!(": "(?!", ")": ")", "]": ")", "|": "|", "?": "?"}


class Pattern(NamedTuple):
    expression: re.Pattern[str]
    not_after: str  # the symbols that may not stand before a match
    needs: tuple[frozenset[str], ...]  # a match, or what it looks ahead at, holds a symbol of each


class Translator:
    """Raises `ValueError` for a faulty pattern."""

    def __init__(self, symbols: Mapping[str, str], macros: Mapping[str, Sequence[str]]) -> None:
        self._symbols, self._macros = symbols, macros
        self._expanding: list[str] = []
        self._expanded: dict[str, str] = {}
        self._macro_needs = cache(lambda name: self._needs(iter(_PIECE.findall("|".join(macros[name])))))

    def pattern(self, source: str, labels: Sequence[str]) -> Pattern:
        """The first label must be used. One that is not gets a group that never matches."""
        not_after = ""
        if before := _NOT_AFTER.match(source):
            not_after = "".join(self._class(name) for name in _PIECE.findall(before[1]) if name != "|")
            source = source[before.end() :]
        try:
            text = self._translate(source, labels)
            if f"(?P<{labels[0]}>" not in text:
                raise ValueError(f"it has no [{labels[0]} ...]")
            text += "".join(f"(?P<{label}>(?!))?" for label in labels if f"(?P<{label}>" not in text)
            return Pattern(re.compile(text), not_after, tuple(self._needs(iter(_PIECE.findall(source)))))
        except re.error as error:
            raise ValueError(error.msg) from error

    def _translate(self, source: str, labels: Sequence[str] = ()) -> str:
        return "".join(self._piece(piece, labels) for piece in _PIECE.findall(source))

    def _piece(self, piece: str, labels: Sequence[str]) -> str:
        if piece in _OPERATORS:
            return _OPERATORS[piece]
        if piece[0] == "[":
            if piece[1:] not in labels:
                raise ValueError(f"no label {piece[1:]!r} here; the choices are {', '.join(labels) or 'none'}")
            return f"(?P<{piece[1:]}>"
        if piece[0] == "{" and len(piece) > 1:
            if int(piece[1:-1].split(",")[1]) > MAX_REPEAT:
                raise ValueError(f"{piece} repeats more than {MAX_REPEAT} times")
            return piece
        if piece in self._macros:
            return self._macro(piece)
        symbols = self._class(piece)
        return f"[{re.escape(symbols)}]" if symbols else "(?:(?!))"

    def _macro(self, name: str) -> str:
        if name in self._expanding:
            raise ValueError(f"the macro {name!r} contains itself")
        if name not in self._expanded:
            self._expanding.append(name)
            self._expanded[name] = f"(?:{'|'.join(map(self._translate, self._macros[name]))})"
            self._expanding.pop()
        return self._expanded[name]

    def _needs(self, pieces: Iterator[str]) -> list[frozenset[str]]:
        """Of a sound pattern's pieces, up to the end of their group."""
        branches: list[list[list[frozenset[str]]]] = [[]]  # each a sequence of elements, with the needs of each
        for piece in pieces:
            elements = branches[-1]
            if piece in (")", "]"):
                break
            if piece == "|":
                branches.append([])
            elif piece == "?" or piece[0] == "{":
                if piece == "?" or not int(piece[1:].partition(",")[0]):
                    elements[-1:] = [[]]
            elif piece[0] == "[" or piece in _OPERATORS:
                inner = self._needs(pieces)
                elements.append([] if piece == "!(" else inner)
            else:
                elements.append(self._macro_needs(piece) if piece in self._macros else [frozenset(self._class(piece))])
        first, *others = needs = [list(chain.from_iterable(elements)) for elements in branches]
        if not others:
            return list(dict.fromkeys(first))
        return [frozenset().union(*(branch[0] for branch in needs))] if all(needs) else []

    def _class(self, name: str) -> str:
        if name in self._symbols:
            return self._symbols[name]
        if name[0].isalpha():
            raise ValueError(f"{name!r} is no word class, macro or role; put plain words in single quotes")
        raise ValueError(f"{name!r} is out of place; repeat with ? or {{0,3}}, and put marks in single quotes")
