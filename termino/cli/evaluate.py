"""`termino evaluate`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

import termino
from termino.cli.corpus import check_output, corpus_argument, json_option, load_corpus, schema_option
from termino.cli.options import PATH, Command, force_option, pipeline_options, with_options
from termino.version import VERSION

if TYPE_CHECKING:
    from termino.document import Document
    from termino.evaluation import Evaluation, Scope

_ADDED_TO_GIVEN = ("exact_id", "flags", "relations")


def _names(_context: click.Context, _option: click.Parameter, values: Sequence[str]) -> list[str]:
    return [name.strip() for value in values for name in value.split(",") if name.strip()]


def _renames(context: click.Context, option: click.Parameter, values: Sequence[str]) -> dict[str, str]:
    renames: dict[str, str] = {}
    for value in values:
        old, _, new = (part.strip() for part in value.partition("="))
        if not old or not new or "=" in new:
            raise click.BadParameter(f"{value!r} is not OLD=NEW")
        renames |= dict.fromkeys(_names(context, option, [old]), new)
    return renames


def scope_options(command: Command) -> Command:
    options = [
        click.option(
            "--types", multiple=True, callback=_names, metavar="A,B", help="Score only these of the corpus's types."
        ),
        click.option(
            "--rename",
            multiple=True,
            callback=_renames,
            metavar="OLD=NEW",
            help="Rename a type in both the corpus and the predictions. OLD may be a list, as in A,B=C.",
        ),
        click.option("--ignore-types", is_flag=True, help="Score spans and ids whatever their types."),
    ]
    return with_options(command, options)


def _page(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    if path and (path.suffix.lower() not in (".html", ".htm") or path.is_dir() or not path.parent.is_dir()):
        raise click.BadParameter("name a .html file in a folder that exists; for the figures alone, use --json")
    return path


@click.command()
@corpus_argument
@pipeline_options
@schema_option
@click.option("--predictions", type=PATH, metavar="FILE", help="Score these annotations instead of running termino.")
@scope_options
@click.option(
    "--nested/--flat", default=None, help="Whether nested predictions count.  [default: only if the corpus nests]"
)
@click.option("--errors", is_flag=True, help="Also list each error in its context. This prints parts of the notes.")
@click.option("-o", "--output", type=PATH, metavar="PAGE.html", callback=_page, help="Also show gold against found.")
@force_option
@json_option
def evaluate(
    paths: tuple[Path, ...],
    schema: str | None,
    predictions: Path | None,
    types: list[str],
    rename: dict[str, str],
    ignore_types: bool,
    nested: bool | None,
    errors: bool,
    output: Path | None,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Score termino, or a file of predictions, against an annotated corpus."""
    from termino.evaluation import Scope
    from termino.report.comparison import COMPARISON_PAGE, write_comparison

    corpus_paths = filter(None, [*paths, predictions])
    checked_output = check_output(output, COMPARISON_PAGE, corpus_paths, force) if output else None
    lexicon, versions = settings["lexicon"], {"termino": VERSION}
    if nested is None and settings["given_entities"]:
        nested = True
    scope = Scope(types, rename, ignore_types, nested)
    gold = load_corpus(paths, schema).documents
    if predictions:
        _refuse_pipeline_options(settings)
        evaluation = _score_file(gold, load_corpus([predictions], schema).documents, scope, lexicon)
    else:
        pipeline = termino.Pipeline(**settings)
        evaluation = _score_pipeline(gold, scope, pipeline)
        lexicon, versions = pipeline.lexicon.path, {name: value for name, value in pipeline.versions.items() if value}
    _show(evaluation, errors, as_json)
    if checked_output:
        with checked_output.write() as path:
            write_comparison(evaluation, path, lexicon, "; ".join(map(" ".join, versions.items())))


def _refuse_pipeline_options(settings: dict[str, Any]) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        name = option.name or ""
        if name in settings.keys() - {"lexicon"} and context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"{option.opts[0]} has no effect with --predictions, which are already made")


def _score_pipeline(gold: list[Document], scope: Scope, pipeline: termino.Pipeline) -> Evaluation:
    from termino.evaluation import unlabelled
    from termino.progress import progress

    notes = pipeline.pipe(unlabelled(gold, pipeline.given_entities))
    evaluation = _score(gold, list(progress(notes, "Annotating", "notes", len(gold))), scope, pipeline.lexicon.path)
    if pipeline.given_entities:
        # The spans were given, so scoring them would only flatter.
        evaluation.scores = {name: scores for name, scores in evaluation.scores.items() if name in _ADDED_TO_GIVEN}
        if not evaluation.scores:
            raise click.UsageError(
                "with --given-entities there is nothing to score: the corpus has no ids, flags or relations"
            )
    return evaluation


def _score_file(gold: list[Document], others: list[Document], scope: Scope, lexicon: Path | None) -> Evaluation:
    from termino.evaluation import unlabelled
    from termino.evaluation.evaluation import counterparts

    found = counterparts(gold, others)
    predicted = [other or empty for other, empty in zip(found, unlabelled(gold), strict=True)]
    evaluation = _score(gold, predicted, scope, lexicon)
    if missing := found.count(None):
        evaluation.remarks.append(f"Documents that the predictions lack count as wholly missed ({missing:,}).")
    if extra := len(others) - len(gold) + missing:
        evaluation.remarks.append(f"Predicted documents that the corpus lacks are not scored ({extra:,}).")
    return evaluation


def _score(gold: list[Document], predicted: list[Document], scope: Scope, lexicon: Path | None) -> Evaluation:
    from termino import evaluation

    ids = (entity.concept for document in predicted for entity in document.entities)
    concepts = evaluation.ConceptComparer.from_lexicon(lexicon, ids) if lexicon else None
    return evaluation.evaluate(gold, predicted, scope, concepts)


def _show(evaluation: Evaluation, errors: bool, as_json: bool) -> None:
    from termino.evaluation.display import evaluation_text, mistake_text
    from termino.evaluation.mistakes import mistakes

    found = list(mistakes(evaluation)) if errors else []
    if as_json:
        listed = {"errors": [mistake._asdict() for mistake in found]} if errors else {}
        click.echo(json.dumps(evaluation.to_dict() | listed, indent=2))
    else:
        click.echo("\n\n".join([*map(mistake_text, found), evaluation_text(evaluation)]))
