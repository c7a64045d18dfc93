"""`termino lexicon tune`."""

from pathlib import Path
from typing import Any

import click

from termino.cli.corpus import check_output, corpus_argument, load_corpus, schema_option
from termino.cli.options import additions_output_options, keep_names_option, pipeline_options, write_additions

_SHARE = click.FloatRange(0, 1)


@click.command()
@corpus_argument
@additions_output_options
@schema_option
@click.option("--types", default="", metavar="A,B", help="Learn only from these of the corpus's labels.")
@click.option("--add-precision", type=_SHARE, help="Add a term that is right at least this often.  [default: 0.8]")
@click.option(
    "--add-count", type=click.IntRange(1), help="Add a term that is right in this many documents.  [default: 2]"
)
@click.option("--block-precision", type=_SHARE, help="Block a term that is right less often than this.  [default: 0.6]")
@click.option(
    "--block-count", type=click.IntRange(1), help="Block a term that is wrong in this many documents.  [default: 1]"
)
@keep_names_option
@pipeline_options
def tune(
    paths: tuple[Path, ...], output: Path | None, force: bool, schema: str | None, types: str, **settings: Any
) -> None:
    """Write an additions file from a labelled corpus: terms that were missed, and terms that mostly fire wrongly.

    The entries of --additions are kept in it. Phrases that are written like a person's name are left out.
    """
    from termino.io.overwrite import OutputKind
    from termino.pipeline import tuning

    checked_output = check_output(output, OutputKind("file of tuned additions"), paths, force) if output else None
    if settings["given_entities"] or settings["under"]:
        raise click.UsageError("--given-entities and --under do not apply to tuning; --types chooses labels")
    limits = {name: value for name in tuning.Thresholds._fields if (value := settings.pop(name, None)) is not None}
    labels = [label.strip() for label in types.split(",") if label.strip()]
    result = tuning.tune(load_corpus(paths, schema).documents, tuning.Thresholds(**limits), labels, **settings)
    write_additions(result.additions.to_text(result.comments), checked_output)
    used = ", ".join(label if label == name else f"{label} as {name}" for label, name in result.types.items())
    click.echo(f"Terms added: {result.added:,}. Terms blocked: {result.blocked:,}. Labels used: {used}.", err=True)
    if result.omitted_name_count:
        click.echo(f"Left out as possible names: {result.omitted_name_count:,}. --keep-names keeps them.", err=True)
