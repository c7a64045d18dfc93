"""A file of word classes, macros and patterns, and matching it against a batch.

The batch becomes a string with one character for each mention, listed phrase, number or other word. The regular
expression engine then does the matching, and Python sees only the matches.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from termino.batch import Batch, Types
from termino.columns import Column, expand, filled, first_of_runs, indices
from termino.errors import InputError
from termino.patterns.search import END, Spelt
from termino.patterns.syntax import LITERAL, Pattern, Translator
from termino.resources import data_toml
from termino.rule_files import RuleFile
from termino.schema import ROLES
from termino.text.english import FUNCTION_WORDS
from termino.text.phrase_compiler import CodedPhrases, compile_phrases
from termino.text.phrases import Found, PhraseIndex
from termino.text.ranges import longest
from termino.text.tokens import DIGIT, LETTER, Tokens

# Symbol 0 stands between paragraphs and notes. It is in no class, so no pattern crosses it.
_ITEMS = ("end", "word", "number", "year", "date", "mark", "term", *(role for role in ROLES if role != "event"))
_SYMBOL = {name: number for number, name in enumerate(_ITEMS, END)}
_BY_KIND = np.full(4, _SYMBOL["mark"], np.uint32)
_BY_KIND[[LETTER, DIGIT]] = _SYMBOL["word"], _SYMBOL["number"]
_IN_NUMBER = np.array([byte in b",/:" for byte in range(256)])
_IGNORED = "ignored"  # the class of words that patterns never see


class Items(NamedTuple):
    """What patterns run over, in text order."""

    symbol: Column
    first: Column  # its first token; for a break, the number of tokens
    stop_at: Column  # by first token: where the item stops,
    row_at: Column  # and the row of its mention, or -1

    def take(self, places: Column) -> Items:
        return self._replace(symbol=self.symbol[places], first=self.first[places])

    def tokens(self, first: Column, stop: Column) -> tuple[Column, Column]:
        """The token ranges of item ranges."""
        return self.first[first], self.stop_at[self.first[stop - 1]]

    def spelt(self) -> Spelt:
        return Spelt(self.symbol)


class Grammar:
    """The shipped `{name}s.toml`, extended by the user's tables `{name}_words`, `{name}_macros`, `{name}_patterns`."""

    def __init__(self, name: str, rules: RuleFile, labels: Callable[[str], Sequence[str]], keys: Sequence[str]) -> None:
        """Only the patterns under `keys` are compiled, and `labels` names the parts that those of a key yield."""
        shipped = data_toml(f"{name}s.toml")
        words, macros, patterns = (
            _merged(shipped[table], rules.phrases(f"{name}_{table}", allowed))
            for table, allowed in (("words", None), ("macros", None), ("patterns", [*shipped["patterns"], *keys]))
        )
        self._refuse_unused(name, rules, set(words) - set(shipped["words"]), [*macros.values(), *patterns.values()])
        words["function"] = sorted(FUNCTION_WORDS)
        for source in itertools.chain(*macros.values(), *patterns.values()):
            words.update({literal[0]: [literal[1]] for literal in LITERAL.finditer(source)})
        self._compile_words(words)
        translator = Translator(self._symbols, macros)
        self._labels = {key: labels(key) for key in keys}
        self._patterns: dict[str, list[Pattern]] = {key: [] for key in keys}
        for key in keys:
            for source in patterns.get(key, ()):
                try:
                    self._patterns[key].append(translator.pattern(source, self._labels[key]))
                except ValueError as error:
                    raise InputError(rules.path, f"in the {key} pattern {source!r}: {error}") from error

    @staticmethod
    def _refuse_unused(name: str, rules: RuleFile, new_classes: set[str], sources: list[list[str]]) -> None:
        """A new class that no pattern names is most likely a misspelt one."""
        for unused in sorted(new_classes):
            if not any(unused in source for source in itertools.chain(*sources)):
                raise InputError(rules.path, f"unknown {unused!r} in [{name}_words]: no pattern uses this class")

    def _compile_words(self, words: dict[str, list[str]]) -> None:
        """Phrases that are in the same classes share a symbol."""
        arrays, entries = compile_phrases(CodedPhrases(itertools.chain(*words.values())))
        self._index = PhraseIndex(arrays)
        classes: list[list[str]] = [[] for _ in range(entries.max() + 1)]
        owners = [name for name in words for _ in words[name]]
        for entry, name in zip(entries.tolist(), owners, strict=True):
            if name not in classes[entry]:
                classes[entry].append(name)
        numbers = {names: number for number, names in enumerate(dict.fromkeys(map(tuple, classes)), len(_ITEMS) + 1)}
        self._entry_symbols = np.array([numbers[tuple(names)] for names in classes], np.uint32)
        self._symbols = defaultdict(str, {name: chr(number) for name, number in _SYMBOL.items()})
        for names, number in numbers.items():
            for name in names:
                self._symbols[name] += chr(number)
        self._symbols.update({name: "" for name in words if name not in self._symbols})
        self._size = len(_ITEMS) + 1 + len(numbers)
        self._seen = ~self.in_class(_IGNORED)

    def in_class(self, *names: str) -> Column:
        """A mask over symbols."""
        mask = np.zeros(self._size, bool)
        mask[[ord(symbol) for name in names for symbol in self._symbols.get(name, "")]] = True
        return mask

    def phrases(self, batch: Batch) -> Found:
        """Every listed phrase, with its symbol as its `entry`."""
        first, stop, entry = batch.find(self._index)
        return Found(first, stop, self._entry_symbols[entry])

    def items(self, batch: Batch, phrases: Found, rows: Column) -> Items:
        """The batch with the mentions of `rows`, which do not overlap, as one item each."""
        tokens, mentions = batch.tokens, batch.mentions
        symbol, stop = _BY_KIND.take(tokens.kind), np.arange(1, len(tokens) + 2)
        single = phrases.stop - phrases.first == 1
        symbol[phrases.first[single]] = phrases.entry[single]
        roles = _role_symbols(batch.types, len(batch.types.names))[mentions.type[rows]]
        spans = Found(*map(np.concatenate, zip(_numbers(tokens), (part[~single] for part in phrases), strict=True)))
        following = np.append(mentions.first[rows], len(tokens))
        free = indices(following[mentions.stop[rows].searchsorted(spans.first, "right")] >= spans.stop)
        free = free[longest(spans.first[free], spans.stop[free])]
        firsts = np.concatenate([spans.first[free], mentions.first[rows]])
        stops = np.concatenate([spans.stop[free], mentions.stop[rows]])
        symbol[firsts], stop[firsts] = np.concatenate([spans.entry[free], roles]), stops
        row = filled(len(tokens) + 1, -1)
        row[mentions.first[rows]] = rows
        kept = self._seen.take(symbol)
        kept[expand(firsts + 1, stops - firsts - 1)[1]] = False
        first = indices(kept)
        return _with_breaks(batch, Items(symbol[first], first, stop, row))

    def find(self, key: str, spelt: Spelt) -> Column:
        """A row for each match: its pattern's number, then the item ranges of two labels (-1 to -1 if absent)."""
        return spelt.find(self._patterns[key], self._labels[key][0], self._labels[key][-1])


def _merged(shipped: dict[str, str | list[str]], added: dict[str, tuple[str, ...]]) -> dict[str, list[str]]:
    """The user's entries come first, since an earlier pattern wins."""
    lists = {key: [value] if isinstance(value, str) else value for key, value in shipped.items()}
    return {key: [*added.get(key, ()), *lists.get(key, ())] for key in {**lists, **added}}


@lru_cache(16)
def _role_symbols(types: Types, count: int) -> Column:
    roles = map(types.schema.roles_of, types.names[:count])
    return np.array([next(_SYMBOL[role] for role in (*own, "term") if role in _SYMBOL) for own in roles], np.uint32)


def _numbers(tokens: Tokens) -> Found:
    """Numbers of several tokens, such as "1,200", "128/76" and "3-5", and those that are dates or years."""
    digits = indices(tokens.kind == DIGIT)
    if not len(digits):
        return Found(digits, digits, _BY_KIND[digits])
    start, end = tokens.start[digits], tokens.end[digits]
    joiner = tokens.bytes[start - 1]
    goes_on = np.zeros(len(digits) + 1, bool)
    goes_on[1:-1] = (start[1:] == end[:-1] + 1) & (_IN_NUMBER[joiner[1:]] | (joiner[1:] == ord("-")))
    goes_on[:-1] &= (joiner != ord(",")) | (end - start == 3)
    heads, tails = indices(~goes_on[:-1]), indices(~goes_on[1:])
    symbol = np.full(len(heads), _SYMBOL["number"], np.uint32)
    at = start[heads]
    century = tokens.bytes[at].astype(np.intp) * 10 + tokens.bytes[at + 1] - 11 * ord("0")
    is_year = (end[tails] - at == 4) & (heads == tails) & (tokens.bytes[at + 2] != ord("."))
    symbol[is_year & ((century == 19) | (century == 20))] = _SYMBOL["year"]
    separator = joiner[tails]
    symbol[(tails - heads == 2) & (separator == joiner[tails - 1]) & (separator != ord(","))] = _SYMBOL["date"]
    return Found(digits[heads], digits[tails] + 1, symbol)


def _with_breaks(batch: Batch, items: Items) -> Items:
    """Adds `end` between sentences, and the symbol that nothing crosses before each paragraph."""
    breaks = indices(first_of_runs(batch.sentence[items.first]))
    hard = first_of_runs(batch.paragraph[items.first[breaks]])
    copies = filled(len(items.first), 1)
    copies[breaks] = 2
    symbol, first, added = items.symbol.repeat(copies), items.first.repeat(copies), breaks + np.arange(len(breaks))
    symbol[added], first[added] = END * ~hard, len(batch.tokens)
    return items._replace(symbol=symbol, first=first)
