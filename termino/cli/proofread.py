"""`termino proofread` and `termino lexicon learn`."""

from itertools import tee
from pathlib import Path
from typing import Any

import click

from termino.cli.options import (
    additions_option,
    additions_output_options,
    input_options,
    keep_names_option,
    lexicon_option,
    list_option_paths,
    write_additions,
)


@click.command()
@input_options
@lexicon_option
@additions_option
@click.option("--all", "every_word", is_flag=True, help="Also list the words that are read as they are written.")
def proofread(source: dict[str, Any], lexicon: Path | None, additions: Path | None, every_word: bool) -> None:
    """Show how misspellings, short forms and shorthand are read, as JSON Lines."""
    import orjson

    from termino.inputs.notes import read_notes
    from termino.pipeline.pipeline import Pipeline

    pipeline = Pipeline(lexicon, mode="rules", additions=additions)
    notes, again = tee(read_notes(**source))
    for words, note in zip(pipeline.proofread(notes), again, strict=True):
        shown = (word for word in words if every_word or word.resolution or word.kind in ("unknown", "abbreviation"))
        lines = (orjson.dumps({"id": note.id, **word._asdict()}, option=orjson.OPT_APPEND_NEWLINE) for word in shown)
        click.echo(b"".join(lines), nl=False)


@click.command()
@input_options
@additions_output_options
@lexicon_option
@click.option("--min-notes", type=click.IntRange(1), default=3, show_default=True, help="Leave out rarer words.")
@click.option("--most", type=click.IntRange(0), default=200, show_default=True, help="How many unknown words to list.")
@keep_names_option
def learn(
    source: dict[str, Any],
    output: Path | None,
    force: bool,
    lexicon: Path | None,
    min_notes: int,
    most: int,
    keep_names: bool,
) -> None:
    """Write an additions file from unlabelled notes: word counts, and proposals for unknown words and short forms.

    Words that are written like a person's name are left out.
    """
    from termino.inputs import Columns, Notes
    from termino.io.output import Output
    from termino.io.overwrite import OutputKind
    from termino.pipeline.learning import additions_lines, count_words
    from termino.pipeline.pipeline import Pipeline
    from termino.progress import progress

    columns = Columns.of(source["id_column"], source["text_column"], (), source["table"])
    notes = Notes(source["paths"], columns, source["input_format"])
    notes.check()
    checked_output = None
    if output:
        kind = OutputKind("file of learned additions")
        notes.exclude_earlier_outputs({output: kind})
        checked_output = Output(
            output, kind, note_paths=notes.list_paths(), other_input_paths=list_option_paths(), force=force
        )
    counts = count_words(progress(notes, "Reading", "notes"), Pipeline(lexicon, mode="rules"), keep_names)
    write_additions("".join(f"{line}\n" for line in additions_lines(counts, min_notes, most)), checked_output)
