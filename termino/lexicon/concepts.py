"""What a lexicon says of its concepts: their details, their hierarchy and their codes."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import orjson

from termino.errors import TerminoError
from termino.lexicon.database import TERM_TABLE, Database
from termino.lexicon.index import Link
from termino.resources import data_rows

if TYPE_CHECKING:
    from termino.lexicon.store import TermStore

_ANY_OF = "IN (SELECT value FROM json_each(?))"


@dataclass
class Concept:
    id: str
    name: str
    type: str
    source: str
    synonyms: list[str] = field(default_factory=list)
    held_back: list[str] = field(default_factory=list)  # everyday words, found only where the context supports them
    semantic_types: list[str] = field(default_factory=list)
    codes: dict[str, list[str]] = field(default_factory=dict)
    parents: dict[str, str | None] = field(default_factory=dict)  # id to name; None for one left out of the lexicon
    children: dict[str, str | None] = field(default_factory=dict)
    replaces: list[str] = field(default_factory=list)


@dataclass
class Info:
    path: str
    format: int
    built_by: str
    schema: str
    concepts: int
    strings: int
    parent_links: int
    sources: list[str]
    types: dict[str, int]  # concepts of each
    code_systems: dict[str, int]  # codes in each
    additions: dict[str, int]


def summarise(store: TermStore) -> Info:
    database, additions = store.database, store.additions
    types = dict(database.rows("SELECT coalesce(type, ''), count(*) FROM concepts GROUP BY 1 ORDER BY 2 DESC, 1"))
    sizes = {name: len(getattr(additions, name)) for name in ("terms", "blocked", "abbreviations", "words")}
    return Info(
        path=str(store.path),
        format=database.value("PRAGMA user_version"),
        built_by=f"termino {database.meta('termino')}",
        schema=store.schema.name,
        concepts=sum(types.values()),
        strings=database.value("SELECT count(*) FROM strings"),
        parent_links=database.value("SELECT count(*) FROM parents"),
        sources=database.column("SELECT trim(name || ' ' || coalesce(version, '')) FROM sources ORDER BY id"),
        types=types,
        code_systems=dict(database.rows("SELECT system, count(*) FROM codes GROUP BY 1 ORDER BY 2 DESC, 1")),
        additions={name: size for name, size in sizes.items() if size},
    )


def resolve(store: TermStore, wanted: str) -> list[str]:
    """The ids meant by an id, a term or a code. A retired id or a code may stand for several concepts."""
    database, wanted = store.database, wanted.strip()
    if found := database.current_ids(wanted):
        return found
    if (store.overlay and wanted in store.overlay.new_concepts) or _children(database, [wanted]):
        return [wanted]
    if link := store.lookup(wanted) or store.index.lookup(wanted):
        return [sole_concept(database, wanted, link)]
    system, _, code = wanted.rpartition(":")
    rows = list(database.rows("SELECT system, concept FROM codes WHERE code IN (?, ?)", [code, code.upper()]))
    systems = {name for name, _ in rows}
    systems = set(_systems_called(system, systems)) if system else systems
    if found := list(dict.fromkeys(concept for name, concept in rows if name in systems)):
        return found
    raise TerminoError(f"the lexicon has no id, term or code {wanted!r}; `termino lexicon search` finds concepts")


def branch_roots(store: TermStore, wanted: str) -> list[str]:
    """What a question about all kinds of a thing starts from. A user's term takes in a parent that shares it."""
    ids, link = resolve(store, wanted), store.lookup(wanted)
    if link and _is_listed_by_user(store.database, ids[0]):
        ids += [parent for parent in parents_of(store.database, ids[0]) if parent in link.candidates]
    return ids


def _is_listed_by_user(database: Database, concept: str) -> bool:
    query = "SELECT 1 FROM concepts JOIN sources ON sources.id = source WHERE concepts.id = ? AND version = ?"
    return bool(database.value(query, [concept, TERM_TABLE]))


def sole_concept(database: Database, term: str, link: Link) -> str:
    """A term that several concepts share means the one that it is the name of. Otherwise the user must choose."""
    if len(link.candidates) > 1 and (link.name or "").lower() != (link.term or "").lower():
        choices = ", ".join(f"{id_} ({name})" for id_, name in names_of(database, link.candidates).items())
        raise TerminoError(f"{term!r} names several concepts; give the id of one: {choices}")
    return link.candidates[0]


def describe(store: TermStore, concept: str) -> Concept:
    database = store.database

    def column(cell: str, table: str, condition: str = "1") -> list[str]:
        query = f"SELECT {cell} FROM {table} WHERE concept = ? AND {condition} ORDER BY rowid"
        return list(dict.fromkeys(database.column(query, [concept])))

    query = """SELECT concepts.name, type, trim(coalesce(sources.name, '') || ' ' || coalesce(version, ''))
               FROM concepts LEFT JOIN sources ON sources.id = source WHERE concepts.id = ?"""
    added = [(text, row) for text, row in (store.overlay.terms if store.overlay else []) if row.id == concept]
    facts = next(database.rows(query, [concept]), None) or (added and (added[0][1].name, added[0][1].type, "additions"))
    if not facts:
        raise TerminoError(f"{concept} is a parent of concepts in the lexicon, but was itself left out of it")
    name, entity_type, source = facts
    synonyms = dict.fromkeys(column("text", "strings", "held_back IS NOT 1") + [text for text, _ in added])
    replaces = column("retired", "replacements")
    retired = [old for old in replaces if old not in database.current_ids(old)]
    return Concept(
        concept,
        name,
        entity_type,
        source,
        synonyms=[text for text in synonyms if text != name],
        held_back=column("text", "strings", "held_back"),
        semantic_types=column("semantic_type", "semantic_types"),
        codes=codes_of(database, concept),
        parents=names_of(database, parents_of(database, concept)),
        children=names_of(database, sorted(_children(database, [concept, *retired]))),
        replaces=replaces,
    )


def names_of(database: Database, concepts: Collection[str]) -> dict[str, str | None]:
    names = dict(database.rows(f"SELECT id, name FROM concepts WHERE id {_ANY_OF}", [_as_json(concepts)]))
    return {concept: names.get(concept) for concept in concepts}


def parents_of(database: Database, concept: str) -> list[str]:
    stored = database.column("SELECT parent FROM parents WHERE concept = ? ORDER BY rowid", [concept])
    return list(dict.fromkeys(current for parent in stored for current in database.current_ids(parent) or [parent]))


def descendants_of(database: Database, concepts: Iterable[str]) -> dict[str, str]:
    """Ids and names, nearest first, without the given concepts themselves."""
    retired = defaultdict(list)  # a child may still name its parent by a retired id
    for current, old in database.rows(
        """SELECT concept, retired FROM replacements
           WHERE retired IN (SELECT parent FROM parents) AND retired NOT IN (SELECT id FROM concepts)"""
    ):
        retired[current].append(old)
    level = list(concepts)
    seen = set(level)
    found: list[str] = []
    while level:
        level += [old for concept in level for old in retired.get(concept, ())]
        level = sorted(_children(database, level) - seen)
        seen.update(level)
        found += level
    return {concept: name for concept, name in names_of(database, found).items() if name is not None}


def _children(database: Database, concepts: Collection[str]) -> set[str]:
    return set(database.column(f"SELECT concept FROM parents WHERE parent {_ANY_OF}", [_as_json(concepts)]))


def _as_json(values: Iterable[str]) -> str:
    return orjson.dumps(list(values)).decode()


def codes_of(database: Database, concept: str) -> dict[str, list[str]]:
    codes: dict[str, list[str]] = {}
    for system, code in database.rows("SELECT DISTINCT system, code FROM codes WHERE concept = ?", [concept]):
        codes.setdefault(system, []).append(code)
    return codes


def code_systems(database: Database, typed: Iterable[str]) -> list[str]:
    """The lexicon's names for code systems as users type them: "ICD-10" gives ICD10CM."""
    available = sorted(database.column("SELECT DISTINCT system FROM codes"))
    chosen: list[str] = []
    for name in typed:
        if not (found := _systems_called(name, available)):
            choices = f"it has {', '.join(available)}" if available else "it has no codes at all"
            raise TerminoError(f"the lexicon has no {name} codes; {choices}")
        chosen += found
    return list(dict.fromkeys(chosen))


def _systems_called(typed: str, available: Collection[str]) -> list[str]:
    """The system of that name or else its editions, whose names go on in letters."""
    aliases = {_bare(alias): name for name, other in data_rows("releases/code_systems.tsv") for alias in other.split()}
    wanted, *keys = (aliases.get(_bare(name), _bare(name)) for name in (typed, *available))
    named = list(zip(available, keys, strict=True))
    same = [name for name, key in named if key == wanted]
    return same or [name for name, key in named if wanted and re.fullmatch(f"{wanted}[A-Z]+", key)]


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name).upper()
