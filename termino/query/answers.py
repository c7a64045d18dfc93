"""What a question returns, and how nested mentions are counted."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from termino.document import FLAGS

_MAX_CONTEXT = 300  # characters on each side, for notes with no punctuation
_PLAIN_COLUMNS = ("id", "start", "end", "text", "type", "concept", "name", "sentence_start", "sentence_end")


class Mention(NamedTuple):
    id: str
    start: int
    end: int
    text: str
    type: str
    concept: str | None
    name: str | None
    sentence_start: int
    sentence_end: int
    flags: tuple[str, ...]

    @staticmethod
    def columns(table: str) -> str:
        """The SQL that selects what `from_row` takes."""
        return ", ".join(f'{table}."{name}"' for name in (*_PLAIN_COLUMNS, *FLAGS))

    @classmethod
    def from_row(cls, row: Sequence[Any]) -> Mention:
        flags = tuple(flag for flag, is_set in zip(FLAGS, row[len(_PLAIN_COLUMNS) :], strict=True) if is_set)
        return cls._make([*row[: len(_PLAIN_COLUMNS)], flags])

    def covers(self, other: Mention) -> bool:
        return self.start <= other.start and other.end <= self.end

    def to_dict(self, prefix: str = "") -> dict[str, Any]:
        row = {name: getattr(self, name) for name in ("text", "type", "concept", "name", "start", "end")}
        return {prefix + name: value for name, value in (row | {"flags": " ".join(self.flags)}).items()}


@dataclass(frozen=True, slots=True)
class Answer:
    """A mention of what was asked about, and for a question about a relation, the mention at its other end."""

    note_id: str
    columns: dict[str, str | None]  # carried from the input, such as patient and date
    mention: Mention
    related: Mention | None
    sentence: str

    def to_dict(self) -> dict[str, Any]:
        related = self.related.to_dict("related_") if self.related else {}
        own = {**self.mention.to_dict(), **related, "sentence": self.sentence}
        carried = {f"note_{name}" if name in own else name: value for name, value in self.columns.items()}
        return {"note_id": self.note_id, **{name: carried[name] for name in carried if name != "note_id"}, **own}


def outermost(mentions: Iterable[Mention]) -> Iterator[Mention]:
    """Of one note's mentions, those inside no other. "Lung cancer" is one cancer, though it holds "cancer"."""
    reach = 0
    for mention in sorted(mentions, key=lambda each: (each.start, -each.end)):
        if mention.end > reach:
            reach = mention.end
            yield mention


def sentence_of(text: str, *mentions: Mention) -> str:
    """The sentence of the mentions, or the several from the first's to the last's."""
    start, end = min(each.sentence_start for each in mentions), max(each.sentence_end for each in mentions)
    left = max(start, min(each.start for each in mentions) - _MAX_CONTEXT)
    right = min(end, max(each.end for each in mentions) + _MAX_CONTEXT)
    return "…" * (left > start) + text[left:right] + "…" * (right < end)
