"""What annotating returns, and the JSON shape that serves as input, output and gold standard."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any

from termino.errors import TerminoError

FLAGS = ("negated", "uncertain", "historical", "hypothetical", "family", "allergy")


@dataclass(slots=True)
class Entity:
    """A mention. Offsets count code points of the untouched text, and the end is exclusive."""

    id: str
    start: int
    end: int
    text: str
    type: str
    concept: str | None = None
    name: str | None = None  # the concept's preferred name
    term: str | None = None  # the lexicon string that was matched
    candidates: tuple[str, ...] = ()  # every concept that the mention could be, best first
    parent: str | None = None  # the id of the enclosing entity
    section: str | None = None
    method: str | None = None
    score: float = 1.0
    negated: bool = False
    uncertain: bool = False
    historical: bool = False
    hypothetical: bool = False
    family: bool = False
    allergy: bool = False
    # The rest is written out only where it is set.
    cues: dict[str, str] | None = None  # by flag, the words that set it
    codes: dict[str, list[str]] | None = None  # by code system
    value: str | None = None
    unit: str | None = None
    dose: str | None = None
    route: str | None = None
    frequency: str | None = None
    fragments: list[tuple[int, int]] | None = None  # the parts of a discontinuous mention
    attributes: dict[str, Any] | None = None  # whatever else a corpus says of it

    @property
    def affirmed(self) -> bool:
        """Whether the patient really has or had this."""
        return not (self.negated or self.uncertain or self.hypothetical or self.family or self.allergy)

    def to_dict(self) -> dict[str, Any]:
        # Spelt out, since a loop over the fields takes three times as long.
        row = {
            "id": self.id, "start": self.start, "end": self.end, "text": self.text, "type": self.type,
            "concept": self.concept, "name": self.name, "term": self.term, "candidates": list(self.candidates),
            "parent": self.parent, "section": self.section, "method": self.method, "score": self.score,
            "negated": self.negated, "uncertain": self.uncertain, "historical": self.historical,
            "hypothetical": self.hypothetical, "family": self.family, "allergy": self.allergy,
            "affirmed": self.affirmed,
        }  # fmt: skip
        if (optional := _written_if_set(self)) != _NONE_SET:
            row |= {name: value for name, value in zip(_WRITTEN_IF_SET, optional, strict=True) if value is not None}
        return row

    @classmethod
    def from_dict(cls, row: Any, text: str) -> Entity:
        _require(row, "an entity", id=(str, int), start=int, end=int, type=str)
        start, end = row["start"], row["end"]
        if not 0 <= start < end <= len(text):
            raise TerminoError(f"entity {row['id']} has offsets {start} to {end}, in a text of {len(text)} characters")
        known = {name: row[name] for name in _ENTITY_FIELDS if row.get(name) is not None}
        entity = cls(**{**known, "id": str(row["id"]), "text": text[start:end]})
        try:
            entity.candidates = tuple(entity.candidates)
            entity.fragments = entity.fragments and [(int(left), int(right)) for left, right in entity.fragments]
        except (TypeError, ValueError) as error:
            raise TerminoError(f"entity {entity.id} has malformed candidates or fragments") from error
        return entity


_ENTITY_FIELDS = [item.name for item in fields(Entity)]
_WRITTEN_IF_SET = _ENTITY_FIELDS[_ENTITY_FIELDS.index("cues") :]
_written_if_set = attrgetter(*_WRITTEN_IF_SET)
_NONE_SET = (None,) * len(_WRITTEN_IF_SET)


@dataclass(slots=True)
class Relation:
    """A link between two entities of a document, which the arguments name by id."""

    type: str
    arg1: str
    arg2: str
    score: float = 1.0

    def to_dict(self) -> dict[str, Any]:
        return {"type": self.type, "arg1": self.arg1, "arg2": self.arg2, "score": self.score}

    @classmethod
    def from_dict(cls, row: Any) -> Relation:
        _require(row, "a relation", type=str, arg1=(str, int), arg2=(str, int))
        return cls(row["type"], str(row["arg1"]), str(row["arg2"]), row.get("score", 1.0))


@dataclass(slots=True)
class Document:
    id: str
    text: str
    entities: list[Entity] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)  # the input's other columns, such as patient and date

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "text": self.text,
            **self.metadata,
            "entities": [entity.to_dict() for entity in self.entities],
            "relations": [relation.to_dict() for relation in self.relations],
        }

    def _repr_html_(self) -> str:
        from termino.report.notebook import notebook_html

        return notebook_html(self)

    @classmethod
    def from_dict(cls, row: Any, default_id: str = "") -> Document:
        """Raises `TerminoError` for a row of the wrong shape."""
        _require(row, "a note", text=str)
        text, entities, relations = row["text"], row.get("entities") or [], row.get("relations") or []
        if not isinstance(entities, list) or not isinstance(relations, list):
            raise TerminoError("'entities' and 'relations' must be lists")
        document = cls(
            default_id if row.get("id") is None else str(row["id"]),
            text,
            [Entity.from_dict(entity, text) for entity in entities],
            [Relation.from_dict(relation) for relation in relations],
            {key: value for key, value in row.items() if key not in ("id", "text", "entities", "relations")},
        )
        ids = {entity.id for entity in document.entities}
        if len(ids) < len(entities):
            raise TerminoError("two entities have the same id")
        for relation in document.relations:
            if missing := {relation.arg1, relation.arg2} - ids:
                raise TerminoError(f"a {relation.type} relation names {min(missing)}, which is not an entity")
        return document


def _require(row: Any, what: str, **kinds: type | tuple[type, ...]) -> None:
    if not isinstance(row, Mapping):
        raise TerminoError(f"{what} must be a JSON object")
    for key, kind in kinds.items():
        if key not in row:
            raise TerminoError(f"{what} has no {key!r}")
        if not isinstance(row[key], kind):
            raise TerminoError(f"the {key!r} of {what} must be {'a whole number' if kind is int else 'a string'}")
