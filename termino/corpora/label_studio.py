"""Label Studio's tasks, exported as JSON or JSON-MIN."""

import re
from typing import Any

from termino.corpora.draft import Draft, Link, Mention
from termino.errors import InputError

_ADDRESS = re.compile(r"(?:[a-z0-9-]+://|/data/)\S+")


def is_label_studio(record: dict[str, Any]) -> bool:
    return isinstance(record.get("data"), dict) or bool(_minimal_spans(record))


def read_label_studio(draft: Draft, task: dict[str, Any]) -> None:
    data = task["data"] if isinstance(task.get("data"), dict) else task
    results = _results(draft, task) or [{"value": span} for span in _minimal_spans(task)]
    draft.text = _text(draft, data, results)
    if results and _ADDRESS.fullmatch(draft.text):
        cause = "this Label Studio task has the address of its text, not the text; put the text in its place"
        raise InputError(draft.path, cause, draft.line)
    regions: dict[str | None, Mention] = {}
    for result in results:
        value = result.get("value", {})
        for place, label in enumerate(value.get("labels", []) if "start" in value else []):
            key = None if place else result.get("id")
            span = int(value["start"]), int(value["end"])
            # A line end in the quoted text is written as a backslash and an n.
            quoted = (value.get("text") or "").replace("\\n", " ")
            draft.mentions.append(Mention(str(label), [span], draft.line, key, quoted))
            if key:
                regions[key] = draft.mentions[-1]
    for result in results:
        value = result.get("value", {})
        if result.get("type") == "relation":
            ends = [str(result["from_id"]), str(result["to_id"])]
            arg1, arg2 = reversed(ends) if result.get("direction") == "left" else ends
            draft.links += [Link(label, arg1, arg2, draft.line) for label in result.get("labels") or ["related"]]
        elif "choices" in value and result.get("id") in regions:
            regions[result["id"]].attributes[result["from_name"]] = " ".join(value["choices"])
        elif not (value.get("labels") and "start" in value):
            draft.drop("attribute", "it is not a labelled span of text", str(result.get("type", "")), draft.line)


def _results(draft: Draft, task: dict[str, Any]) -> list[dict[str, Any]]:
    """The results of the annotation marked as ground truth, or else of the last one."""
    annotations = task.get("annotations") or task.get("completions") or []
    ranked = sorted((each for each in annotations if not each.get("was_cancelled")), key=_is_ground_truth)
    for other in ranked[:-1]:
        for result in other["result"]:
            kind = "relation" if result.get("type") == "relation" else "entity"
            draft.drop(kind, "another annotation of the task was read", "", draft.line)
    return list(ranked[-1]["result"]) if ranked else []


def _is_ground_truth(annotation: dict[str, Any]) -> bool:
    return bool(annotation.get("ground_truth"))


def _text(draft: Draft, data: dict[str, Any], results: list[dict[str, Any]]) -> str:
    """The export does not say which field was shown: take "text", or the longest that holds what is quoted."""
    if isinstance(data.get("text"), str):
        return str(data["text"])
    quotes = [result["value"]["text"] for result in results if isinstance(result.get("value", {}).get("text"), str)]
    texts = [value for value in data.values() if isinstance(value, str)]
    if not texts:
        raise InputError(draft.path, "this Label Studio task has no text", draft.line)
    return max(texts, key=lambda text: (sum(quote in text for quote in quotes), len(text)))


def _minimal_spans(record: dict[str, Any]) -> list[dict[str, Any]]:
    items = (item for value in record.values() if isinstance(value, list) for item in value)
    return [item for item in items if isinstance(item, dict) and {"start", "end", "labels"} <= item.keys()]
