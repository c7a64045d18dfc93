"""Schemas: entity types, how terminologies map to them, and which types each relation joins."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from termino.document import FLAGS
from termino.errors import InputError, TerminoError
from termino.resources import DATA, data_toml
from termino.toml_files import check_keys, read_toml, string_list, subtables

DEFAULT_SCHEMA = "clef"
ROLES = ("condition", "site", "drug", "test", "procedure", "result", "event", "negation", "side", "sublocation")
SIGNAL_ROLES = ("negation", "side", "sublocation")
_SYSTEMS = ("umls", "snomed", "mesh", "omop")


@dataclass(frozen=True)
class EntityType:
    name: str
    roles: tuple[str, ...] = ()
    semantic_types: tuple[str, ...] = ()


@dataclass(frozen=True)
class RelationType:
    name: str
    arg1: tuple[str, ...]
    arg2: tuple[str, ...]


@dataclass(frozen=True)
class RelationRenaming:
    """A corpus's relation `label` between these types becomes `name`. An argument with no types takes any."""

    label: str
    arg1: tuple[str, ...]
    arg2: tuple[str, ...]
    name: str
    swap: bool = False
    flag: str | None = None  # set on the second argument, after any swap


@dataclass(frozen=True)
class Renaming:
    """How a corpus's labels become a schema's."""

    entities: Mapping[str, str] = field(default_factory=dict)
    relations: tuple[RelationRenaming, ...] = ()
    flags: Mapping[tuple[str, str], str] = field(default_factory=dict)  # (attribute, value) to the flag that it sets


@dataclass(frozen=True)
class Schema:
    name: str
    entities: Mapping[str, EntityType]
    relations: Mapping[str, RelationType]
    dropped: tuple[str, ...] = ()  # branches left out of a mapped tree
    table: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)  # as read, for storing
    renaming: Renaming = field(default_factory=Renaming, compare=False, repr=False)

    @classmethod
    def load(cls, name_or_file: str | PathLike[str] = DEFAULT_SCHEMA) -> Schema:
        shipped = _shipped()
        path = shipped.get(str(name_or_file).lower(), Path(name_or_file))
        if not path.is_file():
            raise TerminoError(f"no schema {str(name_or_file)!r}: give a TOML file or one of {', '.join(shipped)}")
        if not (table := read_toml(path)):
            raise InputError(path, "the schema is empty; it needs a table such as [entities.Problem]")
        if "extends" in table:
            table = _extended(table, path)
        return cls.from_table({"name": path.stem} | table, path)

    @classmethod
    def infer(cls, types: Iterable[str], signatures: Iterable[tuple[str, str, str]]) -> Schema:
        """The schema of a corpus, from its entity types and its (relation, arg1 type, arg2 type) triples.

        A type that is named like one of the default schema takes that one's roles.
        """
        known = cls.load().table["entities"]
        relations: dict[str, dict[str, list[str]]] = {}
        for name, *arguments in sorted(set(signatures)):
            entry = relations.setdefault(name, {"arg1": [], "arg2": []})
            for allowed, argument in zip(entry.values(), arguments, strict=True):
                if argument not in allowed:
                    allowed.append(argument)
        entities = {name: known.get(name, {}) for name in sorted(set(types))}
        return cls.from_table({"name": "inferred", "entities": entities, "relations": relations})

    @classmethod
    def from_table(cls, table: Mapping[str, Any], origin: str | Path = "schema") -> Schema:
        check_keys(table, ("name", "entities", "relations", "drop", "corpus"), origin, "the schema")
        entities = {}
        for name, entry in subtables(table, "entities", origin).items():
            check_keys(entry, ("roles", *_SYSTEMS), origin, f"entities.{name}")
            roles = string_list(entry, "roles", origin)
            check_keys(dict.fromkeys(roles), ROLES, origin, f"the roles of {name}")
            entities[name] = EntityType(name, roles, _semantic_types(entry, origin))
        relations = {}
        for name, entry in subtables(table, "relations", origin).items():
            check_keys(entry, ("arg1", "arg2"), origin, f"relations.{name}")
            arg1, arg2 = string_list(entry, "arg1", origin), string_list(entry, "arg2", origin)
            check_keys(dict.fromkeys(arg1 + arg2), entities, origin, f"the arguments of {name}")
            relations[name] = RelationType(name, arg1, arg2)
        check_keys(table.get("drop", {}), _SYSTEMS, origin, "drop")
        dropped = _semantic_types(table.get("drop", {}), origin)
        renaming = _renaming(table.get("corpus", {}), entities, relations, origin)
        return cls(str(table["name"]), entities, relations, dropped, table, renaming)

    def types_with(self, *roles: str) -> tuple[str, ...]:
        """The types that have any of these roles, in the schema's order."""
        return tuple(name for name, entity in self.entities.items() if not set(roles).isdisjoint(entity.roles))

    def roles_of(self, name: str) -> tuple[str, ...]:
        """Of any type. One to which the schema gives none has those that its name usually means."""
        given = self.entities[name].roles if name in self.entities else ()
        return given or tuple(role for role, names in _usual_names().items() if _bare(name) in names)

    def type_for(self, semantic_types: Iterable[str]) -> str | None:
        """The type of a concept: its longest mapped tree prefix decides a branch, and the schema's order a tie."""
        found = set()
        for branch in map(str.upper, semantic_types):
            while branch and branch not in self._type_of:
                branch = branch[:-1] if branch.startswith("MESH:") else ""
            found.add(self._type_of.get(branch))
        return next((name for name in self.entities if name in found), None)

    @cached_property
    def _type_of(self) -> dict[str, str | None]:
        mapped = [(branch, name) for name, entity in self.entities.items() for branch in entity.semantic_types]
        return {branch.upper(): name for branch, name in [*mapped, *dict.fromkeys(self.dropped).items()]}


def _semantic_types(entry: Mapping[str, Any], origin: str | Path) -> tuple[str, ...]:
    codes = ((system.upper(), code) for system in _SYSTEMS for code in string_list(entry, system, origin))
    return tuple(f"{system}:{'_'.join(code.split())}" for system, code in codes)


def _shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted((DATA / "schemas").rglob("*.toml"))}


def _extended(table: dict[str, Any], origin: Path) -> dict[str, Any]:
    """The table on top of the shipped schema that it extends, whose name it keeps unless it adds types."""
    name = str(table.pop("extends"))
    check_keys({name: None}, _shipped(), origin, "extends")
    base = Schema.load(name).table
    merged = {key: {**base.get(key, {}), **subtables(table, key, origin)} for key in ("entities", "relations")}
    adds_types = not merged.keys().isdisjoint(table)
    return {**base, "name": origin.stem if adds_types else base["name"], **table, **merged}


def _renaming(table: Any, entities: Collection[str], relations: Collection[str], origin: str | Path) -> Renaming:
    check_keys(table, ("entities", "relations", "flags"), origin, "corpus")
    labels = subtables(table, "entities", origin)
    check_keys(dict.fromkeys(map(str, labels.values())), entities, origin, "corpus.entities")
    if not isinstance(entries := table.get("relations", []), list):
        raise InputError(origin, "each renamed relation needs a [[corpus.relations]] heading of its own")
    rules = []
    for entry in entries:
        check_keys(entry, ("label", "arg1", "arg2", "name", "swap", "flag"), origin, "corpus.relations")
        if not {"label", "name"} <= entry.keys() or not isinstance(swap := entry.get("swap", False), bool):
            raise InputError(origin, "each of corpus.relations needs a label and a name, and swap is true or false")
        check_keys({str(entry["name"]): None}, relations, origin, "the names of corpus.relations")
        if "flag" in entry:
            check_keys({str(entry["flag"]): None}, FLAGS, origin, "the flags of corpus.relations")
        arg1, arg2 = string_list(entry, "arg1", origin), string_list(entry, "arg2", origin)
        rules.append(RelationRenaming(str(entry["label"]), arg1, arg2, entry["name"], swap, entry.get("flag")))
    by_flag = subtables(table, "flags", origin)
    check_keys(by_flag, FLAGS, origin, "corpus.flags")
    flags = {
        (attribute, value): flag
        for flag in by_flag
        for attribute in subtables(by_flag, flag, origin)
        for value in string_list(by_flag[flag], attribute, origin)
    }
    return Renaming(labels, tuple(rules), flags)


@cache
def _usual_names() -> dict[str, set[str]]:
    return {role: set(map(_bare, names)) for role, names in data_toml("type_names.toml").items()}


def _bare(name: str) -> str:
    return "".join(filter(str.isalnum, name)).lower().removesuffix("s")
