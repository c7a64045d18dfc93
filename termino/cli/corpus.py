"""`termino corpus`: look into, check, convert and compare annotated corpora."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from termino.cli.options import PATH, force_option, list_option_paths

if TYPE_CHECKING:
    from termino.corpora import Corpus
    from termino.io.output import Output
    from termino.io.overwrite import OutputKind

corpus_argument = click.argument("paths", nargs=-1, required=True, type=PATH, metavar="CORPUS...")
schema_option = click.option(
    "--schema",
    metavar="NAME_OR_FILE",
    help="Rename the corpus's labels by this schema (maccrobat, phee, chia, ncbi, or a file) and drop the others.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")


def load_corpus(paths: Iterable[Path], schema: str | None) -> Corpus:
    """Read a corpus, and tell the user what was dropped from it."""
    from termino.corpora import read_corpus
    from termino.corpora.statistics import doubts

    found = read_corpus(paths, schema)
    for line in (*found.report.summary(), *doubts(found.documents)):
        click.echo(line, err=True)
    return found


def check_output(path: Path, kind: OutputKind, corpus_paths: Iterable[Path], force: bool) -> Output:
    """Return the checked output of the current command, which reads these corpora."""
    from termino.corpora.corpus import list_corpus_files
    from termino.io.output import Output

    note_paths = list_corpus_files(corpus_paths)
    return Output(path, kind, note_paths=note_paths, other_input_paths=list_option_paths(), force=force)


@click.group()
def corpus() -> None:
    """Look into, check, convert and compare annotated corpora.

    A CORPUS is a file or folder in brat, PubTator, BioC, CoNLL, GATE XML, i2b2, doccano, Label Studio, PHEE, GSC+
    or termino's JSON Lines.
    """


@corpus.command()
@corpus_argument
@schema_option
@json_option
def stats(paths: tuple[Path, ...], schema: str | None, as_json: bool) -> None:
    """Count documents, words, entities and relations."""
    from termino.corpora.statistics import statistics
    from termino.evaluation.display import table

    figures = statistics(load_corpus(paths, schema).documents)
    if as_json:
        click.echo(json.dumps(figures, indent=2))
        return
    rows = [[name, *row.values()] for name, row in (*figures["entities"].items(), ("All", figures["total"]))]
    click.echo(table(["Entity", "Outer", "Inner", "All", "With id", "Discontinuous"], rows))
    for title, key in (("Flag", "flags"), ("Relation", "relations")):
        if figures[key]:
            click.echo("\n" + table([title, "Count"], figures[key].items()))
    click.echo(
        f"\nDocuments: {figures['documents']:,}\nWords: {figures['words']:,}\n"
        f"Words in entities: {figures['concept_density']:.1%}\n"
        f"Words to an outer entity: {figures['words_per_outer_entity']:.2f}"
    )
    if figures["concept_relations"]:
        click.echo(f"Relations between concepts, kept but not learned or scored: {figures['concept_relations']:,}")


@corpus.command()
@corpus_argument
@schema_option
@click.option("--all", "everything", is_flag=True, help="Also list what is dropped through no fault of the files.")
def check(paths: tuple[Path, ...], schema: str | None, everything: bool) -> None:
    """List bad offsets and other faults by file and line. Exits with 1 if there are any."""
    found = load_corpus(paths, schema)
    faults = found.report.faults
    for loss in found.report.losses if everything else faults:
        click.echo(str(loss))
    click.echo(f"Documents: {len(found.documents):,}. Faults: {len(faults):,}.")
    if faults:
        raise SystemExit(1)


@corpus.command()
@corpus_argument
@click.option("-o", "--output", required=True, type=PATH, metavar="OUT", help="The file, or for brat a folder.")
@force_option
@click.option(
    "--to",
    "form",
    type=click.Choice(["brat", "jsonl", "conll", "pubtator"]),
    help="The format.  [default: OUT's ending, and brat if it has none]",
)
@schema_option
def convert(paths: tuple[Path, ...], output: Path, force: bool, form: str | None, schema: str | None) -> None:
    """Write a corpus in another format."""
    from termino.corpora.writers import OUTPUT_KINDS, infer_format, write_corpus

    form = form or infer_format(output)
    checked_output = check_output(output, OUTPUT_KINDS[form], paths, force)
    documents = load_corpus(paths, schema).documents
    for line in write_corpus(documents, checked_output, form).summary(places=False):
        click.echo(line, err=True)
    click.echo(f"Documents written to {output}: {len(documents):,}", err=True)


@corpus.command()
@click.argument("first", type=PATH)
@click.argument("second", type=PATH)
@schema_option
@json_option
def agreement(first: Path, second: Path, schema: str | None, as_json: bool) -> None:
    """Measure agreement (IAA and corrected IAA) between two annotations of the same texts."""
    from termino import evaluation
    from termino.evaluation.display import agreement_text

    result = evaluation.agreement(load_corpus([first], schema).documents, load_corpus([second], schema).documents)
    click.echo(json.dumps(result.to_dict(), indent=2) if as_json else agreement_text(result))
