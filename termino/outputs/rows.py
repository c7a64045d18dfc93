"""Results as flat columns, for every format that has one row to an entity or relation."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from itertools import chain, repeat
from operator import attrgetter
from typing import Any

import orjson

from termino.document import FLAGS, Document, Entity
from termino.outputs.chunks import Chunk

Table = dict[str, Sequence[Any]]

_FIELDS = {field.name: field.type if field.type in (int, float, bool) else str for field in fields(Entity)}
_NAMES = list(_FIELDS)
_AFTER_FLAGS = _NAMES.index(FLAGS[-1]) + 1
_NESTED = ("cues", "codes", "fragments", "attributes")
_ENTITY_ID_COLUMNS = {"entities": ("id", "parent"), "relations": ("arg1", "arg2")}
_ARGUMENT_FIELDS = ("text", "concept", "affirmed")

ENTITY_COLUMNS: dict[str, Any] = {
    name: _FIELDS.get(name, bool) for name in (*_NAMES[:_AFTER_FLAGS], "affirmed", *_NAMES[_AFTER_FLAGS:])
}
RELATION_COLUMNS: dict[str, Any] = {"type": str, "arg1": str, "arg2": str, "score": float}
ARGUMENT_COLUMNS = {f"{arg}_{name}": ENTITY_COLUMNS[name] for arg in ("arg1", "arg2") for name in _ARGUMENT_FIELDS}
COLUMNS = {"entities": ENTITY_COLUMNS, "relations": RELATION_COLUMNS | ARGUMENT_COLUMNS}


def _entity_columns(documents: Sequence[Document]) -> Table:
    """Candidates are joined by "|", and other nested values become JSON."""
    table = _columns_of([entity for document in documents for entity in document.entities], ENTITY_COLUMNS)
    table["candidates"] = list(map("|".join, table["candidates"]))
    for name in _NESTED:
        table[name] = [None if value is None else as_json(value) for value in table[name]]
    return table


def _relation_columns(documents: Sequence[Document]) -> Table:
    return _columns_of([relation for document in documents for relation in document.relations], RELATION_COLUMNS)


def _argument_columns(documents: Sequence[Document]) -> Table:
    arguments: dict[str, list[Entity]] = {"arg1": [], "arg2": []}
    for document in documents:
        by_id = {entity.id: entity for entity in document.entities} if document.relations else {}
        arguments["arg1"] += [by_id[relation.arg1] for relation in document.relations]
        arguments["arg2"] += [by_id[relation.arg2] for relation in document.relations]
    return {
        f"{arg}_{name}": column
        for arg, entities in arguments.items()
        for name, column in _columns_of(entities, _ARGUMENT_FIELDS).items()
    }


def _columns_of(items: Sequence[object], names: Iterable[str]) -> Table:
    return {name: list(map(attrgetter(name), items)) for name in names}


def column_types(kind: str, carried: Sequence[str]) -> dict[str, Any]:
    """The columns of the flat table of "entities" or "relations"."""
    metadata_names = carried_names(carried, {"note_id", "note", *ENTITY_COLUMNS, *COLUMNS["relations"]})
    return dict.fromkeys(["note_id", *metadata_names], str) | COLUMNS[kind] | {"note": int}


def is_flat_table(kind: str, column_names: Sequence[str]) -> bool:
    """Return whether these are exactly the columns of a flat table, with any metadata columns."""
    *names, last_name = column_names or [""]
    if last_name != "note":  # which termino 0.2.0 did not write
        names.append(last_name)
    return names[:1] == ["note_id"] and names[-len(COLUMNS[kind]) :] == list(COLUMNS[kind])


def flat_table(kind: str, chunk: Chunk) -> Table:
    """The "entities" or "relations", each with its note's id, metadata columns and number."""
    documents = chunk.notes
    own = (
        _entity_columns(documents)
        if kind == "entities"
        else _relation_columns(documents) | _argument_columns(documents)
    )
    counts = [len(getattr(document, kind)) for document in documents]
    numbers = _spread(range(chunk.first_number, chunk.first_number + len(documents)), counts)
    if chunk.repeated_numbers:  # so that note_id with an entity id stays a unique key too
        suffixes = [f"~{number}" if number in chunk.repeated_numbers else "" for number in numbers]
        for name in _ENTITY_ID_COLUMNS[kind]:
            own[name] = [id_ and id_ + suffix for id_, suffix in zip(own[name], suffixes, strict=True)]
    by_note: list[list[Any]] = [
        [str(document.id) for document in documents],
        *([as_text(document.metadata.get(name)) for document in documents] for name in chunk.metadata_columns),
    ]
    columns = [*(_spread(column, counts) for column in by_note), *own.values(), numbers]
    return dict(zip(column_types(kind, chunk.metadata_columns), columns, strict=True))


def _spread(values: Iterable[Any], counts: Iterable[int]) -> list[Any]:
    return list(chain.from_iterable(map(repeat, values, counts, strict=True)))


def carried_names(carried: Iterable[str], taken: Iterable[str]) -> list[str]:
    """An input column whose name the output needs, such as "type", becomes "note_type"."""
    used, names = set(map(str.lower, taken)), []
    for name in carried:
        while not name or name.lower() in used:
            name = f"note_{name}"
        used.add(name.lower())
        names.append(name)
    return names


def as_text(value: object) -> str | None:
    if isinstance(value, dict | list | bool):
        return as_json(value)
    return None if value is None else str(value)


def as_json(value: object) -> str:
    return orjson.dumps(value, default=str).decode()
