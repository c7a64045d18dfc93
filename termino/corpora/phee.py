"""PHEE's JSON: drug events, whose arguments become entities named for their role, as in "Treatment.Drug"."""

from itertools import product
from typing import Any

from termino.corpora.draft import Draft, Link, Mention


def is_phee(record: dict[str, Any]) -> bool:
    return "context" in record and "annotations" in record


def read_phee(draft: Draft, record: dict[str, Any]) -> None:
    draft.text = record["context"]
    for annotation in record["annotations"]:
        for event in annotation["events"]:
            _read_event(draft, event)


def _read_event(draft: Draft, event: dict[str, Any]) -> None:
    """The trigger takes the event's type, and is linked to each argument by its role."""
    triggers = _add_mentions(draft, event["event_type"], event["Trigger"])
    roles: dict[str, list[str]] = {}
    for role, argument in event.items():
        if role == "Trigger" or not isinstance(argument, dict):
            continue
        roles[role] = _add_mentions(draft, role, argument)
        for name, part in argument.items():
            if isinstance(part, dict):
                roles[f"{role}.{name}"] = _add_mentions(draft, f"{role}.{name}", part)
        for combination in argument.get("Combination", []):
            _read_event(draft, combination)
    for role, keys in roles.items():
        draft.links += [Link(role, *pair, draft.line) for pair in product(triggers, keys)]
    treated = product(roles.get("Treatment.Drug", []), roles.get("Treatment.Disorder", []))
    draft.links += [Link("same_treatment", *pair, draft.line) for pair in treated]


def _add_mentions(draft: Draft, label: str, argument: dict[str, Any]) -> list[str]:
    keys = []
    for texts, starts in zip(argument.get("text", []), argument.get("start", []), strict=True):
        spans = [(start, start + len(text)) for text, start in zip(texts, starts, strict=True)]
        keys.append(f"T{len(draft.mentions) + 1}")
        draft.mentions.append(Mention(label, spans, draft.line, keys[-1], " ".join(texts)))
    return keys
