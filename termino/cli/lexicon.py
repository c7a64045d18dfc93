"""`termino lexicon info`, `search`, `show`, `descendants` and `diff`."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
import orjson

import termino
from termino.cli.options import PATH, Command, additions_option, lexicon_option

_json_option = click.option("--json", "as_json", is_flag=True, help="Write JSON Lines.")


def _lexicon_options(command: Command) -> Command:
    return lexicon_option(additions_option(_json_option(command)))


@click.command()
@click.argument("database", required=False, type=PATH, metavar="[DB]")
@_lexicon_options
def info(database: Path | None, lexicon: Path | None, additions: Path | None, as_json: bool) -> None:
    """Count a lexicon's concepts, strings and codes, and list its sources."""
    _echo_record(asdict(termino.Lexicon(database or lexicon, additions).info()), as_json)


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="TEXT")
@click.option("--exact", "method", flag_value="exact", help="The whole term, in any case, number or spelling.")
@click.option("--prefix", "method", flag_value="prefix", help="Terms that begin with the text.")
@click.option("--fuzzy", "method", flag_value="fuzzy", help="Terms like the text, misspelt or in another order.")
@click.option("--limit", default=20, show_default=True, type=click.IntRange(1), help="The most concepts to list.")
@_lexicon_options
def search(
    words: tuple[str, ...], method: str | None, limit: int, lexicon: Path | None, additions: Path | None, as_json: bool
) -> None:
    """Find concepts by a term. With no method given, the first of the three that finds any is used."""
    opened = termino.Lexicon(lexicon, additions)
    for tried in [method] if method else ["exact", "prefix", "fuzzy"]:
        if hits := opened.search(" ".join(words), tried, limit):
            _echo_rows((hit._asdict() for hit in hits), as_json)
            return
    raise click.ClickException("no term fits" + ("; try --fuzzy" if method in ("exact", "prefix") else ""))


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="CONCEPT")
@_lexicon_options
def show(words: tuple[str, ...], lexicon: Path | None, additions: Path | None, as_json: bool) -> None:
    """Show a concept's synonyms, codes and parents. CONCEPT is an id, a term or a code."""
    _echo_record(asdict(termino.Lexicon(lexicon, additions).show(" ".join(words))), as_json)


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="CONCEPT")
@_lexicon_options
def descendants(words: tuple[str, ...], lexicon: Path | None, additions: Path | None, as_json: bool) -> None:
    """List everything below a concept, nearest first. CONCEPT is an id, a term or a code."""
    found = termino.Lexicon(lexicon, additions).descendants(" ".join(words))
    _echo_rows(({"concept": concept, "name": name} for concept, name in found.items()), as_json)


@click.command()
@click.argument("old", type=PATH)
@click.argument("new", type=PATH)
@click.option("--summary", is_flag=True, help="Only count the changes of each kind.")
@_json_option
def diff(old: Path, new: Path, summary: bool, as_json: bool) -> None:
    """List what changed between two builds: kind of change, concept, old value, new value."""
    changes = termino.Lexicon(old).diff(new)
    if summary:
        _echo_record(Counter(change.kind for change in changes), as_json)
    else:
        _echo_rows((change._asdict() for change in changes), as_json)


def _echo_rows(rows: Iterable[dict[str, Any]], as_json: bool) -> None:
    for row in rows:
        click.echo(orjson.dumps(row).decode() if as_json else "\t".join(map(_shown, row.values())).rstrip("\t"))


def _echo_record(record: dict[str, Any], as_json: bool) -> None:
    if as_json:
        _echo_rows([record], as_json)
        return
    width = max(map(len, record), default=0)
    for key, value in record.items():
        if isinstance(value, dict):
            value = [f"{name}  {_shown(cell)}".rstrip() for name, cell in value.items()]
        for place, cell in enumerate(value if isinstance(value, list) else [value]):
            label = "" if place else key.replace("_", " ")
            click.echo(f"{click.style(label.ljust(width), bold=True)}  {_shown(cell)}")


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(value)
    return f"{value:,}" if isinstance(value, int) else "" if value is None else " ".join(str(value).split())


COMMANDS = (info, search, show, descendants, diff)
