"""Options that commands share. Those of the pipeline are named as the `Pipeline` arguments that they set."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from termino.io.output import Output

type Command = Callable[..., Any]

PATH = click.Path(path_type=Path)

_INPUT_FORMATS = ["text", "jsonl", "csv", "tsv", "xlsx", "parquet", "sqlite"]
_INPUT_OPTIONS = [
    click.argument("paths", nargs=-1, required=True, type=PATH, metavar="INPUT..."),
    click.option(
        "--input-format", type=click.Choice(_INPUT_FORMATS), help="The inputs' format, whatever their endings."
    ),
    click.option("--id-column", metavar="NAME", help="The column of ids. [default: id, note_id or the like]"),
    click.option("--text-column", metavar="NAME", help="The column of notes. [default: text, note_text or the like]"),
    click.option("--table", metavar="NAME", help="The table or view in a SQLite file, or the sheet in a workbook."),
]
lexicon_option = click.option(
    "--lexicon", type=PATH, metavar="DB", help="A lexicon to use instead of the built-in one."
)
additions_option = click.option(
    "--additions", type=PATH, metavar="FILE", help="Your own terms, blocked terms, abbreviations and words."
)
force_option = click.option(
    "--force", is_flag=True, help="Replace the output even if termino did not write it, or it has been modified."
)
keep_names_option = click.option("--keep-names", is_flag=True, help="Also write what looks like a person's name.")

_INPUT_FILE_OPTIONS = ("lexicon", "additions", "model", "rules", "schema")
_PIPELINE_OPTIONS = [
    lexicon_option,
    additions_option,
    click.option("--under", multiple=True, metavar="CONCEPT", help="Keep only this id or term and all below it."),
    click.option("--codes", multiple=True, metavar="SYSTEM", help="Add codes of ICD-10, RxNorm, SNOMED or the like."),
    click.option("--model", type=PATH, metavar="MODEL", help="A model made by `termino train`."),
    click.option(
        "--mode",
        type=click.Choice(["exact", "rules", "hybrid"]),
        help="exact: lexicon terms. rules: also proofreading and partial matches. hybrid: also the learned models. "
        "[default: hybrid, but rules with --lexicon and no --model]",
    ),
    click.option(
        "--given-entities", is_flag=True, help="Keep the input's entities; add concepts, flags and relations."
    ),
    click.option("--proofread/--no-proofread", default=True, help="Read misspellings and short forms. [default: on]"),
    click.option("--partial/--no-partial", default=True, help="Match terms in other wordings. [default: on]"),
    click.option("--min-score", type=click.FloatRange(0, 1), default=0, help="Leave out matches that score less."),
    click.option("--rules", type=PATH, metavar="FILE", help="A TOML file of your own headings, cues and patterns."),
]


def with_options(command: Command, options: Sequence[Callable[[Command], Command]]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command


def input_options(command: Command) -> Command:
    """The command takes these as one argument, `source`, which holds keywords of `read_notes`."""

    @wraps(command)
    def with_source(**given: Any) -> Any:
        source = {name: given.pop(name) for name in ("paths", "input_format", "id_column", "text_column", "table")}
        return command(source=source, **given)

    return with_options(with_source, _INPUT_OPTIONS)


def additions_output_options(command: Command) -> Command:
    """The command takes `output`, which is None for standard output, and `force`."""
    output_option = click.option(
        "-o",
        "--output",
        type=PATH,
        metavar="FILE",
        callback=lambda _context, _option, path: None if str(path) == "-" else path,
        help="The additions file.  [default: standard output]",
    )
    return with_options(command, [output_option, force_option])


def write_additions(text: str, output: Output | None) -> None:
    """Write an additions file to `output`, or to standard output if that is None."""
    if output is None:
        click.echo(text, nl=False)
        return
    with output.write() as path:
        path.write_text(text, "utf-8")


def list_option_paths() -> list[Path]:
    """Return the files besides notes that the current command's options name as inputs."""
    values = click.get_current_context().params
    return [Path(value) for name in _INPUT_FILE_OPTIONS if (value := values.get(name))]


def pipeline_options(command: Command) -> Command:
    """The command takes these as `**settings`, and calls `Pipeline(**settings)`."""
    return with_options(command, _PIPELINE_OPTIONS)
