"""The cue phrases, built in and the user's, and the kinds of cue that each is."""

import itertools
import re
from collections.abc import Iterator, Sequence

import numpy as np

from termino.columns import Column
from termino.document import FLAGS
from termino.errors import InputError
from termino.resources import data_toml
from termino.rule_files import RuleFile
from termino.text.phrases import PhraseList
from termino.toml_files import check_keys

_CHOICE = re.compile(r"\{([^{}]*)\}")
_RANGE = re.compile(r"(\d{1,4})\.\.(\d{1,4})")
_MOST_SPELLINGS = 10_000
_OVERRULING = ("false_cues", "ignored")  # a user's phrase of these kinds switches the same built-in cue off


def spellings(pattern: str) -> Iterator[str]:
    """The phrases of a pattern such as "no {sign|evidence} of" or "in {1990..1999}"."""
    parts = [_choices(part) if place % 2 else [part] for place, part in enumerate(_CHOICE.split(pattern))]
    return map("".join, itertools.product(*parts))


def _choices(text: str) -> list[str]:
    if numbers := _RANGE.fullmatch(text):
        return list(map(str, range(int(numbers[1]), int(numbers[2]) + 1)))
    return text.split("|")


class CueList:
    """A kind is a key of lexicons/cues.toml. A set of kinds is held as the bits of a number."""

    def __init__(self, rule_file: RuleFile, section_names: Sequence[str | None]) -> None:
        data = data_toml("cues.toml")
        tables = data.pop("section_flags"), rule_file.phrases("section_flags", FLAGS)
        self.section_flags = {name: flag for table in tables for flag, names in table.items() for name in names}
        check_keys(self.section_flags, list(filter(None, section_names)), rule_file.path, "[section_flags]")
        blank_answers = data.pop("blank_answers")  # no kind of their own: their place makes them answers
        self._bits = {kind: 1 << place for place, kind in enumerate(data)}
        self._masks: dict[str, Column] = {}
        listed: dict[str, int] = dict.fromkeys(blank_answers, 0)
        for kind, patterns in data.items():
            for phrase in itertools.chain.from_iterable(map(spellings, patterns)):
                listed[phrase] = listed.get(phrase, 0) | self._bits[kind]
        for kind, patterns in rule_file.phrases("cues", data).items():
            for pattern in patterns:
                phrases = list(itertools.islice(spellings(pattern.lower()), _MOST_SPELLINGS + 1))
                if len(phrases) > _MOST_SPELLINGS:
                    raise InputError(rule_file.path, f"a phrase of {kind} has over {_MOST_SPELLINGS:,} spellings")
                for phrase in phrases:
                    listed[phrase] = self._bits[kind] | (0 if kind in _OVERRULING else listed.get(phrase, 0))
        self.phrases = PhraseList(list(listed))
        self.kinds: Column = np.array(list(listed.values()), np.uint64)
        self.is_blank_answer: Column = np.arange(len(listed)) < len(blank_answers)

    def mask(self, kinds: str) -> Column:
        """The bits of the kinds named, with spaces between them."""
        if kinds not in self._masks:
            self._masks[kinds] = np.array(sum({self._bits[kind] for kind in kinds.split()}), np.uint64)
        return self._masks[kinds]
