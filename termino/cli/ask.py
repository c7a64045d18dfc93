"""`termino ask`."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

import termino
from termino.cli.options import PATH, Command, additions_option, with_options
from termino.document import FLAGS
from termino.terminal import harmless, one_line

if TYPE_CHECKING:
    from termino.query import Answer, Mention, Results

_FLAG = click.Choice(FLAGS)
_OPTIONS = [
    click.argument("database", type=PATH, metavar="RESULTS.db"),
    click.argument("words", nargs=-1, required=True, metavar="CONCEPT"),
    click.option("--or", "others", multiple=True, metavar="CONCEPT", help="Count this concept too."),
    click.option("--with", "required", multiple=True, type=_FLAG, metavar="FLAG", help="Only mentions with this flag."),
    click.option("--without", "excluded", multiple=True, type=_FLAG, metavar="FLAG", help="None with this flag."),
    click.option(
        "--allow",
        multiple=True,
        type=click.Choice([*FLAGS, "all"]),
        help="Also count mentions with this flag. [default: only affirmed ones, which may be historical]",
    ),
    click.option("--count", "form", flag_value="count", help="Write counts, and no words of the notes."),
    click.option("--json", "form", flag_value="json", help="Write JSON Lines."),
    click.option("--csv", "form", flag_value="csv", help="Write CSV."),
    click.option("--lexicon", type=PATH, metavar="DB", help="[default: the one that made the results]"),
    additions_option,
]


class _Question(NamedTuple):
    results: Results
    concepts: list[str]
    flags: dict[str, Any]


def _question_options(command: Command) -> Command:
    return with_options(command, _OPTIONS)


def _parse_question(
    database: Path,
    words: tuple[str, ...],
    others: tuple[str, ...],
    required: tuple[str, ...],
    excluded: tuple[str, ...],
    allow: tuple[str, ...],
    lexicon: Path | None,
    additions: Path | None,
) -> _Question:
    if both := set(excluded) & {*required, *allow}:
        raise click.UsageError(f"{min(both)} cannot be both counted and left out")
    allowed = dict.fromkeys(FLAGS if "all" in allow else allow)
    flags = allowed | dict.fromkeys(required, True) | dict.fromkeys(excluded, False)
    results, concepts = termino.Results(database, lexicon, additions), [" ".join(words), *others]
    meant = " or ".join(f"{name} ({id_})" if name else id_ for id_, name in results.meaning(concepts).items())
    click.echo(f"Looking for any kind of {one_line(meant)}.", err=True)
    return _Question(results, concepts, flags)


@click.group()
def ask() -> None:
    """Ask the results in a SQLite file. A CONCEPT is an id, a term or a code, and takes in all that lies below it."""


@ask.command()
@_question_options
def notes(form: str | None, **settings: Any) -> None:
    """List the notes that mention a concept."""
    results, concepts, flags = _parse_question(**settings)
    _show_groups(results.notes(concepts, **flags), "Notes", form, _described)


@ask.command()
@_question_options
@click.option("--column", metavar="NAME", help="The input's column of patients. [default: patient_id or the like]")
def patients(form: str | None, column: str | None, **settings: Any) -> None:
    """List the patients whose notes mention a concept."""
    results, concepts, flags = _parse_question(**settings)
    _show_groups(results.patients(concepts, column, **flags), "Patients", form, _with_note)


@ask.command()
@_question_options
def why(form: str | None, **settings: Any) -> None:
    """Tell why a drug was given, or a test or procedure done."""
    results, concepts, flags = _parse_question(**settings)
    _show_related(results.reasons(concepts, **flags), form)


@ask.command()
@_question_options
def found(form: str | None, **settings: Any) -> None:
    """Tell what a test found, or ruled out."""
    results, concepts, flags = _parse_question(**settings)
    _show_related(results.findings(concepts, **flags), form)


@ask.command()
@_question_options
@click.option("--relation", required=True, metavar="NAME", help="A relation of the schema, such as has_location.")
def related(form: str | None, relation: str, **settings: Any) -> None:
    """Follow any relation from a concept."""
    results, concepts, flags = _parse_question(**settings)
    _show_related(results.related(concepts, relation, **flags), form)


def _show_groups(
    groups: Mapping[str, list[Answer]], unit: str, form: str | None, describe: Callable[[Answer], str]
) -> None:
    if form == "count":
        click.echo(len(groups))
    elif form:
        _write_rows((answer for answers in groups.values() for answer in answers), form)
    else:
        _write_groups(groups, describe)
        click.echo(f"{unit}: {len(groups):,}. Mentions: {sum(map(len, groups.values())):,}.", err=True)


def _show_related(answers: Iterable[Answer], form: str | None) -> None:
    if form in ("json", "csv"):
        _write_rows(answers, form)
        return
    groups: dict[str, list[Answer]] = {}
    for answer in answers:
        end = answer.related or answer.mention
        # A value or an unknown word has no name, and a count must not quote the note.
        name = end.name or end.concept or (end.type if form == "count" else end.text.lower())
        groups.setdefault(_flagged(name, end), []).append(answer)
    counts = Counter({name: len(group) for name, group in groups.items()}).most_common()
    if form == "count":
        for name, count in counts:
            click.echo(f"{count}\t{one_line(name)}")
    else:
        _write_groups({f"{name}: {count:,}": groups[name] for name, count in counts}, _with_note)
        click.echo(f"Answers: {sum(map(len, groups.values())):,}.", err=True)


def _write_groups(groups: Mapping[str, list[Answer]], describe: Callable[[Answer], str]) -> None:
    for heading, answers in groups.items():
        lines = (f"  {one_line(describe(answer))}" for answer in answers)
        click.echo("\n".join([click.style(one_line(heading), bold=True), *lines]))


def _write_rows(answers: Iterable[Answer], form: str) -> None:
    from termino.outputs.csv import cell

    for place, answer in enumerate(answers):
        row = answer.to_dict()
        if form == "json":
            click.echo(json.dumps(row))
            continue
        if not place:
            click.echo(",".join(cell(harmless(name)) for name in row).encode())
        click.echo(",".join(cell(harmless(each) if isinstance(each, str) else each) for each in row.values()).encode())


def _flagged(words: str, mention: Mention) -> str:
    return f"{words} ({', '.join(mention.flags)})" if mention.flags else words


def _described(answer: Answer) -> str:
    ends = [answer.mention, *filter(None, [answer.related])]
    return f"{' -> '.join(_flagged(end.text, end) for end in ends)} | {answer.sentence}"


def _with_note(answer: Answer) -> str:
    return f"{answer.note_id} | {_described(answer)}"
