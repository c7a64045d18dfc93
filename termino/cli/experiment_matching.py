"""`termino experiment matching`."""

import json
from pathlib import Path

import click

from termino.cli.corpus import corpus_argument, json_option, load_corpus, schema_option
from termino.cli.evaluate import scope_options
from termino.cli.options import PATH, lexicon_option


@click.command()
@corpus_argument
@click.option("--source", "sources", multiple=True, type=PATH, help="A release to build with and without pruning.")
@lexicon_option
@schema_option
@scope_options
@click.option("--typos", type=click.FloatRange(0, 1), default=0.1, show_default=True, help="Share of words mistyped.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="Decides the typing errors.")
@json_option
def matching(
    paths: tuple[Path, ...],
    sources: tuple[Path, ...],
    lexicon: Path | None,
    schema: str | None,
    types: list[str],
    rename: dict[str, str],
    ignore_types: bool,
    typos: float,
    seed: int,
    as_json: bool,
) -> None:
    """Wang's Table 4: pruning, proofreading and partial matching."""
    from termino.evaluation import Scope
    from termino.evaluation.display import table
    from termino.training.matching_experiment import matching_steps

    if sources and lexicon:
        raise click.UsageError("give --source or --lexicon, not both")
    gold = load_corpus(paths, schema).documents
    rows = [
        [step, *(round(100 * value, 1) for counts in both for value in (counts.precision, counts.recall, counts.f1))]
        for step, *both in matching_steps(gold, sources, lexicon, Scope(types, rename, ignore_types), typos, seed)
    ]
    header = ["Step", "P", "R", "F1", "P mistyped", "R mistyped", "F1 mistyped"]
    click.echo(
        json.dumps([dict(zip(header, row, strict=True)) for row in rows], indent=2) if as_json else table(header, rows)
    )
