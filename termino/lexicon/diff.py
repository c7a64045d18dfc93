"""What changed from one build of a lexicon to another."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from termino.files import read_only_uri
from termino.lexicon.database import Database


class Change(NamedTuple):
    kind: str
    concept: str
    old: str | None
    new: str | None


_DETAILS = {
    "term": ("strings", "text"),
    "held-back term": ("strings", "CASE WHEN held_back THEN text END"),
    "code": ("codes", "system || ':' || code"),
    "parent": ("parents", "parent"),
    "semantic type": ("semantic_types", "semantic_type"),
}


def _queries() -> Iterator[tuple[str, str]]:
    gone = "FROM main.concepts WHERE id NOT IN (SELECT id FROM newer.concepts)"
    successors = "(SELECT group_concat(DISTINCT concept) FROM newer.replacements WHERE retired = id)"
    yield "concept added", "SELECT id, NULL, name FROM newer.concepts WHERE id NOT IN (SELECT id FROM main.concepts)"
    yield "concept removed", f"SELECT id, name, NULL {gone} AND {successors} IS NULL"
    yield "concept replaced", f"SELECT id, name, {successors} {gone} AND {successors} NOT NULL"
    both = "FROM main.concepts AS a JOIN newer.concepts AS b USING (id)"
    for column in ("name", "type"):
        yield f"{column} changed", f"SELECT id, a.{column}, b.{column} {both} WHERE a.{column} IS NOT b.{column}"
    for what, (table, value) in _DETAILS.items():
        for change, here, there, cells in (
            ("added", "newer", "main", "NULL, value"),
            ("removed", "main", "newer", "value, NULL"),
        ):
            yield (
                f"{what} {change}",
                f"""SELECT DISTINCT concept, {cells}
                    FROM (SELECT concept, {value} AS value FROM {here}.{table}) AS a
                    WHERE value NOT NULL
                    AND NOT EXISTS (SELECT 1 FROM {there}.{table} WHERE concept = a.concept AND {value} = a.value)
                    AND concept IN (SELECT id FROM {there}.concepts)""",
            )


def changes(old: Path, new: Path) -> Iterator[Change]:
    """By kind, then by concept. Terms, codes and parents are compared for the concepts that both builds have."""
    database = Database(old)
    database.value("ATTACH ? AS newer", [read_only_uri(Database(new).path)])
    for kind, query in _queries():
        for row in database.rows(f"{query} ORDER BY 1, 2, 3"):
            yield Change(kind, *row)
