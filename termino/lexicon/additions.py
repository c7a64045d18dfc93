"""The user's additions file: terms, blocked terms, abbreviations and known words that apply on top of any lexicon."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from termino.errors import InputError, TerminoError
from termino.files import read_text, replacing

_EXAMPLES = {
    "terms": "sugar sickness = MESH:D003920",
    "blocked": "cold",
    "abbreviations": "SOBOE = shortness of breath on exertion",
    "words": "apixaban",
}
_HEADINGS = ", ".join(f"[{section}]" for section in _EXAMPLES)
_HEADING = re.compile(r"\[\s*([A-Za-z ]+?)\s*\]:?")
_COMMENT = re.compile(r"(?:^|\s)#+(?:\s|$)")  # "#NOF" is no comment
_EQUALS = re.compile(r"(?<!\\)=")
_ESCAPED = re.compile(r"\\([\\=|#\[])")
_TO_ESCAPE = re.compile(r"[\\=|]|#(?= |$)|^\[")


@dataclass(frozen=True)
class AddedTerm:
    text: str
    concept: str  # an id, or a term that the lexicon has
    type: str | None = None  # needed for a concept that the lexicon lacks
    line: int | None = field(default=None, compare=False)


@dataclass
class Additions:
    terms: list[AddedTerm] = field(default_factory=list)
    blocked: list[str] = field(default_factory=list)
    abbreviations: dict[str, str] = field(default_factory=dict)  # short form to full term
    words: dict[str, int] = field(default_factory=dict)  # in lower case, with counts
    path: Path | None = field(default=None, compare=False)

    @classmethod
    def read(cls, path: str | PathLike[str]) -> Additions:
        additions, section = cls(path=Path(path)), None
        for number, line in enumerate(unicodedata.normalize("NFC", read_text(Path(path))).splitlines(), 1):
            line = " ".join(_COMMENT.split(line.replace("\ufeff", ""), 1)[0].split())
            try:
                if heading := _HEADING.fullmatch(line):
                    if (section := heading[1].lower()) not in _EXAMPLES:
                        raise TerminoError(f"no heading {line}; the choices are {_HEADINGS}")
                elif line:
                    additions._add(section, line, number)
            except TerminoError as error:
                raise InputError(path, str(error), number) from error
        return additions

    def _add(self, section: str | None, line: str, number: int) -> None:
        if section is None:
            raise TerminoError(f"this line needs a heading above it: one of {_HEADINGS}")
        left, *right = _EQUALS.split(line)
        text, given = _unescaped(left), [_unescaped(cell) for side in right for cell in re.split(r"(?<!\\)\|", side)]
        if len(right) <= 1 and text and all(given):
            if section == "terms" and 1 <= len(given) <= 2:
                return self.terms.append(AddedTerm(text, given[0], given[1] if given[1:] else None, number))
            if section == "blocked" and not given:
                return self.blocked.append(text)
            if section == "abbreviations" and len(given) == 1:
                if (meaning := self.abbreviations.setdefault(text, given[0])) != given[0]:
                    raise TerminoError(f"{text} already stands for {meaning!r}; keep one meaning")
                return None
            count = "".join(given).replace(",", "") or "1"
            if section == "words" and " " not in text and len(given) <= 1 and count.isdecimal():
                self.words[text.lower()] = self.words.get(text.lower(), 0) + int(count)
                return None
        raise TerminoError(f"a line under [{section}] looks like this: {_EXAMPLES[section]}")

    def lines(self, comments: Mapping[str, str] | None = None) -> Iterator[str]:
        """The file's lines. `comments` go beside the terms, short forms and words that are its keys."""
        sections: dict[str, list[tuple[str, ...]]] = {
            "terms": [(term.text, term.concept, *filter(None, [term.type])) for term in self.terms],
            "blocked": [(text,) for text in self.blocked],
            "abbreviations": list(self.abbreviations.items()),
            "words": [(word,) if count == 1 else (word, str(count)) for word, count in self.words.items()],
        }
        for place, section in enumerate(filter(sections.get, sections)):
            yield from [""] * bool(place) + [f"[{section}]"]
            for text, *cells in sections[section]:
                line = " = ".join(filter(None, [_escaped(text), " | ".join(map(_escaped, cells))]))
                yield f"{line}  # {' '.join(comments[text].split())}" if comments and text in comments else line

    def to_text(self, comments: Mapping[str, str] | None = None) -> str:
        return "".join(f"{line}\n" for line in self.lines(comments))

    def write(self, path: str | PathLike[str], comments: Mapping[str, str] | None = None) -> None:
        with replacing(Path(path)) as draft:
            draft.write_text(self.to_text(comments), "utf-8")


def _escaped(text: str) -> str:
    return _TO_ESCAPE.sub(r"\\\g<0>", " ".join(text.split()))


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(r"\1", text.strip())
