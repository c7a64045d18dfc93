"""brat standoff: NAME.ann beside NAME.txt."""

import re
from itertools import pairwise
from pathlib import Path
from string import digits

from termino.corpora.draft import Draft, Link, Mention
from termino.corpora.sources import numbered_lines, text_file_for
from termino.files import read_text

NO_DATABASE = "termino:"  # brat wants every id to name its database
_ENTITY = re.compile(r"(T\S*)\s+(\S+)\s+(-?\d+\s+-?\d+(?:\s*;\s*\d+\s+\d+)*)(?:\s(.*))?")
_ID = re.compile(r"(?:[TERAMN#]\d\S*|[*#])\s")
_ATTRIBUTE_FLAGS = {"Negation": "negated", "Speculation": "uncertain"}  # as brat's own configurations name them


def read_brat(path: Path, name: str) -> Draft:
    draft = Draft(name, read_text(text_file_for(path)), path)
    others = []
    for number, line in numbered_lines(read_text(path)):
        if match := _ENTITY.fullmatch(line.strip()):
            key, label, offsets, quoted = match.groups()
            spans = [(int(start), int(end)) for start, end in map(str.split, offsets.split(";"))]
            draft.mentions.append(Mention(label, spans, number, key, quoted))
        elif line.strip() and not _continues_quote(draft, line):
            others.append((number, line.split()))
    mentions = {mention.key: mention for mention in reversed(draft.mentions)}
    # An event stands for its trigger, wherever another line names it.
    triggers = {words[0]: words[1].rpartition(":")[2] for _, words in others if words[0][0] == "E" and words[1:]}
    for number, words in others:
        _read_line(draft, number, words, mentions, triggers)
    return draft


def _continues_quote(draft: Draft, line: str) -> bool:
    """Some tools write a mention that runs over a line end with that line end in it."""
    if not draft.mentions or _ID.match(line):
        return False
    last = draft.mentions[-1]
    if line.strip() not in draft.text[last.spans[0][0] : last.spans[-1][1]]:
        return False
    last.quoted = f"{last.quoted or ''} {line}"
    return True


def _read_line(
    draft: Draft, number: int, words: list[str], mentions: dict[str | None, Mention], triggers: dict[str, str]
) -> None:
    def entity(argument: str) -> str:
        key = argument.rpartition(":")[2]
        return triggers.get(key, key)

    match [words[0][0], *words[1:]]:
        case ["R", label, first, second, *_]:
            if first.lower().startswith("arg2:"):
                first, second = second, first
            draft.links.append(Link(label, entity(first), entity(second), number))
        case ["E", trigger, *arguments] if ":" in trigger:
            for argument in arguments:
                role = argument.partition(":")[0].rstrip(digits)
                draft.links.append(Link(role, entity(trigger), entity(argument), number))
        case ["*", label, *members] if len(members) > 1:
            draft.links += [Link(label, entity(one), entity(other), number) for one, other in pairwise(members)]
        case ["A" | "M" | "N" | "#" as kind, label, target, *value] if _ID.match(f"{words[0]} "):
            if mention := mentions.get(entity(target)):
                _describe(mention, kind, label, value)
            else:
                noun = "concept id" if kind == "N" else "attribute"
                draft.drop(noun, "it is not on an entity", label, number, fault=not target.startswith("R"))
        case _:
            draft.drop("line", "it is not brat standoff", "", number, fault=True)


def _describe(mention: Mention, kind: str, label: str, value: list[str]) -> None:
    if kind == "N":
        mention.concepts += [id_.removeprefix(NO_DATABASE) for id_ in value[:1]]
    elif not value and label in _ATTRIBUTE_FLAGS:
        mention.fields[_ATTRIBUTE_FLAGS[label]] = True
    else:
        mention.attributes[label] = " ".join(value) or "true"
