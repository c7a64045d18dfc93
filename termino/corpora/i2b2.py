"""i2b2 2010: NAME.con with NAME.txt, and NAME.ast and NAME.rel where they exist. Places are line:word."""

import re
from collections.abc import Iterator
from pathlib import Path

from termino.corpora.draft import Draft, Link, Mention
from termino.corpora.report import Loss
from termino.corpora.sources import companion, numbered_lines, text_file_for
from termino.files import read_text

_CONCEPT = r'c="(.*?)" (\d+:\d+ \d+:\d+)'
_TYPED = re.compile(rf'{_CONCEPT}\|\|t="([^"]+)"')
_ASSERTED = re.compile(rf'{_TYPED.pattern}\|\|a="([^"]+)"')
_RELATED = re.compile(rf'{_CONCEPT}\|\|r="([^"]+)"\|\|{_CONCEPT}')
_ASSERTION_FLAGS = {
    "absent": "negated",
    "possible": "uncertain",
    "hypothetical": "hypothetical",
    "conditional": "hypothetical",
    "associated_with_someone_else": "family",
}


def read_i2b2(path: Path, name: str) -> Draft:
    draft = Draft(name, read_text(text_file_for(path)), path)
    words = _word_spans(draft.text)
    by_place: dict[str, Mention] = {}
    for number, (quoted, place, label) in _rows(draft, path, _TYPED):
        first, last = (words.get(word, (-1, -1)) for word in place.split())
        mention = Mention(label, [(first[0], last[1])], number, f"T{len(draft.mentions) + 1}", quoted)
        draft.mentions.append(mention)
        by_place.setdefault(place, mention)
    if assertions := companion(path, ".ast", "ast"):
        for number, (_, place, _, value) in _rows(draft, assertions, _ASSERTED):
            if place not in by_place:
                draft.losses.append(Loss("attribute", "it is not on an entity", value, assertions, number, True))
                continue
            by_place[place].attributes["assertion"] = value
            if flag := _ASSERTION_FLAGS.get(value):
                by_place[place].fields[flag] = True
    if relations := companion(path, ".rel", "rel"):
        keys = {place: str(mention.key) for place, mention in by_place.items()}
        for number, (_, arg1, label, _, arg2) in _rows(draft, relations, _RELATED):
            draft.links.append(Link(label, keys.get(arg1, ""), keys.get(arg2, ""), number, path=relations))
    return draft


def _word_spans(text: str) -> dict[str, tuple[int, int]]:
    spans, line, place = {}, 1, 0
    for match in re.finditer(r"\S+|\r{0,2}\n|\r", text):
        if match[0].isspace():
            line, place = line + 1, 0
        else:
            spans[f"{line}:{place}"] = match.span()
            place += 1
    return spans


def _rows(draft: Draft, path: Path, pattern: re.Pattern[str]) -> Iterator[tuple[int, tuple[str, ...]]]:
    for number, line in numbered_lines(read_text(path)):
        if match := pattern.fullmatch(line.strip()):
            yield number, match.groups()
        elif line.strip():
            draft.losses.append(Loss("line", "it is not in the i2b2 format", "", path, number, True))
