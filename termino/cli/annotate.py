"""`termino annotate`."""

import os
import sys
import time
from pathlib import Path
from typing import Any

import click

from termino.cli.options import PATH, input_options, pipeline_options
from termino.outputs import FORMATS, format_of
from termino.terminal import one_line

SOME_SKIPPED = 3  # the exit code


def _report(message: str) -> None:
    over_the_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
    click.echo(over_the_bar + one_line(message), err=True)


@click.command()
@input_options
@click.option("-o", "--output", default="-", type=PATH, metavar="OUT", help="What to write; its ending is its format.")
@click.option("--format", "form", type=click.Choice(list(FORMATS)), help="The output format, whatever OUT's ending.")
@click.option("--keep", metavar="NAME,...", help="The other columns to carry through; '' for none. [default: all]")
@click.option("-j", "--jobs", type=click.IntRange(1), default=1, metavar="N", help="Annotate in N processes.")
@click.option("--resume", is_flag=True, help="Go on with a run to OUT that was stopped.")
@click.option("--force", is_flag=True, help="Replace OUT whatever it is. Without --resume, discard a stopped run.")
@pipeline_options
def annotate(
    source: dict[str, Any],
    output: Path,
    form: str | None,
    keep: str | None,
    jobs: int,
    resume: bool,
    force: bool,
    **settings: Any,
) -> None:
    """Find the coded facts in notes.

    An INPUT is a text file, a table of notes (JSON Lines, CSV, xlsx, Parquet or SQLite), a folder of these, or - for
    standard input. With no OUT, a terminal gets a readable view and a pipe gets JSON Lines.

    A bad note is reported and skipped, and the exit code is then 3.
    """
    from termino.files import STDIN
    from termino.inputs import Columns, Notes
    from termino.runs import Run
    from termino.runs.annotator import collect_garbage_seldom

    started = time.monotonic()
    on_terminal = output == STDIN and sys.stdout.isatty()
    form = form or (
        "view" if on_terminal else "jsonl" if output == STDIN or output.is_char_device() else format_of(output)
    )
    if on_terminal and form in ("csv", "omop"):
        raise click.UsageError(f"{form} holds the notes' text unchanged, so send it to a file or a pipe")
    columns = Columns.of(source["id_column"], source["text_column"], keep, source["table"])
    notes = Notes(source["paths"], columns, source["input_format"], settings["given_entities"])
    run = Run(
        notes, output, form, settings, _report, jobs, resume, force, colour=on_terminal and not os.getenv("NO_COLOR")
    )
    collect_garbage_seldom()
    try:
        tally = run()
    except KeyboardInterrupt:
        _report("Stopped." + " To go on, run the same command with --resume." * run.is_resumable)
        sys.exit(130)
    if tally.skipped or (output != STDIN and sys.stderr.isatty()):
        counts = {"notes": tally.written, "entities": tally.entities, "relations": tally.relations}
        summary = ", ".join(f"{name}: {count:,}" for name, count in (counts | {"skipped": tally.skipped}).items())
        _report(f"Finished in {time.monotonic() - started:.1f} s ({summary}).")
    if tally.skipped:
        sys.exit(SOME_SKIPPED)
