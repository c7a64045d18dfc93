"""Checking offsets against the text, in whichever unit the annotation tool counted them."""

import re
from collections.abc import Callable, Sequence

from termino.corpora.draft import Draft, Mention, Span


def _in_utf16(char: str, _before: str) -> int:
    """As JavaScript and Java count."""
    return 1 + (char > "\uffff")


# How far each character moves an offset, when offsets do not count code points of the text as it now stands.
_WIDTHS: tuple[Callable[[str, str], int], ...] = (
    lambda char, _: int(char != "\r"),  # line ends became CRLF after annotation
    lambda char, before: 1 + (char == "\n" and before != "\r"),  # or stopped being CRLF
    _in_utf16,
    lambda char, _: len(char.encode(errors="replace")),  # bytes, as some BioC and PubTator writers count
)
_TOKEN = re.compile(r"\w+|\S")
_NOT_WORD = re.compile(r"[\W_]+")


def check_offsets(draft: Draft) -> None:
    """Keep the mentions whose offsets give the text that they quote, and report the others."""
    text, mentions = draft.text, draft.mentions
    spans = [mention.spans for mention in mentions]
    faults = [_fault(text, mention, mention.spans) for mention in mentions]
    for width in _WIDTHS:
        if not any(faults):
            break
        moved = _moved(draft, width)
        left = [_fault(text, mention, its) for mention, its in zip(mentions, moved, strict=True)]
        if _is_better(mentions, left, faults):
            spans, faults = moved, left
    draft.mentions = []
    for mention, its, fault in zip(mentions, spans, faults, strict=True):
        if fault:
            draft.drop("entity", fault, mention.type, mention.line, fault=True)
        else:
            mention.spans = _tidy(text, its)
            draft.mentions.append(mention)


def convert_from_utf16(draft: Draft) -> None:
    """For a tool that counts UTF-16 units and quotes nothing, unless code points fit the words better."""
    if max(draft.text, default="") > "\uffff":
        words = [word.span() for word in _TOKEN.finditer(draft.text)]
        starts, ends = {start for start, _ in words}, {end for _, end in words}
        readings = _moved(draft, _in_utf16), [mention.spans for mention in draft.mentions]
        fits = [sum((its[0][0] in starts) + (its[-1][1] in ends) for its in reading) for reading in readings]
        for mention, spans in zip(draft.mentions, readings[fits.index(max(fits))], strict=True):
            mention.spans = spans


def _moved(draft: Draft, width: Callable[[str, str], int]) -> list[Sequence[Span]]:
    places = _places(draft.text, width)
    return [[(places.get(start, -1), places.get(end, -1)) for start, end in each.spans] for each in draft.mentions]


def _is_better(mentions: list[Mention], new: list[str | None], old: list[str | None]) -> bool:
    """Only quoted text can show that another unit is the right one."""
    quoted = [place for place, mention in enumerate(mentions) if mention.quoted]
    return sum(not new[place] for place in quoted) > sum(not old[place] for place in quoted)


def _places(text: str, width: Callable[[str, str], int]) -> dict[int, int]:
    places, offset, before = {0: 0}, 0, ""
    for place, char in enumerate(text, 1):
        offset += width(char, before)
        places.setdefault(offset, place)
        before = char
    return places


def _fault(text: str, mention: Mention, spans: Sequence[Span]) -> str | None:
    if not all(0 <= start <= end <= len(text) for start, end in spans):
        return "its offsets are outside the text or out of order"
    covered = "".join(text[start:end] for start, end in spans)
    if not covered.strip():
        return "its span is empty"
    whole = text[min(spans)[0] : max(end for _, end in spans)]
    if mention.quoted and _letters(mention.quoted) not in (_letters(covered), _letters(whole)):
        return "its offsets do not give the text that it quotes"
    return None


def _letters(text: str) -> str:
    """Tools change the case, spacing and punctuation of the text that they quote."""
    return _NOT_WORD.sub("", text).casefold()


def _tidy(text: str, spans: Sequence[Span]) -> list[Span]:
    """Fragments in order, with no white space at their edges, and joined where nothing else parts them."""
    tidy: list[Span] = []
    for start, end in sorted(spans):
        covered = text[start:end]
        if not covered.strip():
            continue
        start, end = end - len(covered.lstrip()), start + len(covered.rstrip())
        if tidy and not text[tidy[-1][1] : start].strip():
            tidy[-1] = (tidy[-1][0], max(end, tidy[-1][1]))
        else:
            tidy.append((start, end))
    return tidy
