"""doccano's JSON Lines, from sequence labelling and relation projects."""

from typing import Any

from termino.corpora.draft import Draft, Link, Mention
from termino.corpora.offsets import convert_from_utf16

_TEXT_KEYS = ("text", "data", "column_data")
_SPAN_KEYS = ("label", "labels", "column_label", "entities")


def is_doccano(record: dict[str, Any]) -> bool:
    if "text" in record and not _spans(record):
        return False
    return any(isinstance(record.get(key), str) for key in _TEXT_KEYS) and all(
        isinstance(span, list) or "start_offset" in span for span in _spans(record)
    )


def read_doccano(draft: Draft, record: dict[str, Any]) -> None:
    draft.text = next(record[key] for key in _TEXT_KEYS if isinstance(record.get(key), str))
    for span in _spans(record):
        if isinstance(span, list):
            start, end, label = span
            key = None
        else:
            start, end, label = span["start_offset"], span["end_offset"], span["label"]
            key = str(span["id"]) if "id" in span else None
        draft.mentions.append(Mention(str(label), [(int(start), int(end))], draft.line, key))
    convert_from_utf16(draft)
    for relation in record.get("relations") or []:
        draft.links.append(Link(str(relation["type"]), str(relation["from_id"]), str(relation["to_id"]), draft.line))


def _spans(record: dict[str, Any]) -> list[Any]:
    """A list of plain strings holds a document's classes, not spans."""
    lists = (record[key] for key in _SPAN_KEYS if isinstance(record.get(key), list))
    return [span for spans in lists for span in spans if not isinstance(span, str)]
