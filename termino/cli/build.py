"""`termino lexicon build`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from termino.cli.options import PATH, Command, force_option


def _items(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(item.strip() for value in values for item in value.split(",") if item.strip())


def _levels(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> tuple[int, ...]:
    return tuple(click.INT(item, option, context) for item in _items(context, option, values))


def _list_option(flag: str, name: str, metavar: str, text: str, **settings: Any) -> Callable[[Command], Command]:
    settings.setdefault("callback", _items)
    return click.option(flag, name, metavar=f"{metavar},...", help=text, multiple=True, **settings)


@click.command()
@click.argument("sources", nargs=-1, type=PATH, metavar="SOURCE...")
@click.option("-o", "--output", required=True, type=PATH, metavar="DB", help="The lexicon to write.")
@force_option
@click.option("--schema", default="clef", show_default=True, metavar="NAME_OR_FILE", help="The entity types.")
@click.option("--builtin", is_flag=True, help="Add the built-in lexicon, after the sources.")
@click.option("--prune/--no-prune", default=True, help="Drop what the schema has no type for, and clean the strings.")
@click.option("--type", metavar="TYPE", help="The type of concepts that get none from their source or the schema.")
@_list_option("--language", "languages", "LAT", "UMLS: the languages to keep.", default=["ENG"], show_default=True)
@_list_option("--source", "vocabularies", "NAME", "UMLS, RxNorm, OMOP: keep only these vocabularies.")
@_list_option("--exclude-source", "without_vocabularies", "NAME", "UMLS, RxNorm, OMOP: leave these vocabularies out.")
@_list_option("--licence-level", "licence_levels", "N", "UMLS, RxNorm: keep only these levels.", callback=_levels)
@_list_option(
    "--semantic-type", "semantic_types", "TUI", "UMLS, RxNorm: keep only these types (T047) or groups (DISO)."
)
@click.option("--parents", is_flag=True, help="UMLS, RxNorm: read parents from MRREL or RXNREL.")
@click.option(
    "--dialect", default="us", show_default=True, help="SNOMED CT: us, gb, uk, au, nz, ie, ca or a refset id."
)
@click.option("--related-synonyms", is_flag=True, help="OBO: take broad, narrow and related synonyms too.")
def build(sources: tuple[Path, ...], output: Path, schema: str, **options: Any) -> None:
    """Build a lexicon from releases as downloaded, or from your own lists.

    A SOURCE is a file, folder or zip of UMLS, RxNorm, SNOMED CT, OMOP, OBO, MeSH XML or MEDIC, or a CSV, TSV or xlsx
    table with the columns id, term and type.
    """
    from termino.pipeline.building import build_lexicon

    if not sources and not options["builtin"]:
        raise click.UsageError("give a SOURCE, or --builtin")
    report = build_lexicon(sources, output, schema, **options)
    click.echo(report)
    for warning in report.tally.warnings:
        click.echo(f"Warning: {warning}", err=True)
