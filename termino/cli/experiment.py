"""`termino experiment`: the relation experiments of Roberts et al. 2008, on any corpus."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from termino.cli.corpus import check_output, corpus_argument, json_option, load_corpus, schema_option
from termino.cli.options import PATH, Command, force_option, lexicon_option
from termino.cli.relation_options import relation_options, take_relation_options

if TYPE_CHECKING:
    from relext.options import RelationOptions
    from termino.training.relation_study import Study


def _plot_options(command: Command) -> Command:
    plot = click.option("--plot", type=PATH, metavar="FILE", help="Also draw the curves, as .png, .svg or .pdf.")
    return plot(force_option(command))


def _corpus_options(command: Command) -> Command:
    return corpus_argument(schema_option(lexicon_option(json_option(command))))


def _study_options(command: Command) -> Command:
    folds = click.option("--folds", type=click.IntRange(2), default=10, show_default=True, help="Folds, by document.")
    seed = click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="Decides the folds.")
    return _corpus_options(folds(seed(relation_options(command))))


@click.group()
def experiment() -> None:
    """Run the papers' experiments on an annotated corpus. A bare table number is Roberts et al.'s."""


@experiment.command()
@_corpus_options
def distances(**settings: Any) -> None:
    """Table 2: relations by sentence distance."""
    from termino.training import relation_experiments

    _show(relation_experiments.distances(_study(settings)), settings)


@experiment.command()
@_study_options
@click.option(
    "--set", "sets", multiple=True, metavar="SETS", help="A column to run instead of the paper's and --features."
)
def features(sets: tuple[str, ...], **settings: Any) -> None:
    """Table 4: scores as feature sets are added."""
    from termino.training import relation_experiments

    _run(lambda study, options: relation_experiments.features(study, options, sets), settings)


@experiment.command()
@_study_options
def syntax(**settings: Any) -> None:
    """Table 5: scores with dependency features. Needs spaCy."""
    from termino.training import relation_experiments

    _run(relation_experiments.syntax, settings)


@experiment.command()
@_study_options
@click.option(
    "--most", type=click.IntRange(1), default=5, show_default=True, help="The widest span; it replaces --sentences."
)
@_plot_options
def sentences(most: int, **settings: Any) -> None:
    """Table 6: scores by the sentences that a relation may span."""
    from termino.training import relation_experiments

    _run(lambda study, options: relation_experiments.sentences(study, options, most), settings, "Sentence boundaries")


@experiment.command()
@_study_options
@click.option("--size", "sizes", type=int, multiple=True, metavar="N", help="Documents to use.  [default: thirds]")
@_plot_options
def size(sizes: tuple[int, ...], **settings: Any) -> None:
    """Table 7: scores by corpus size."""
    from termino.training import relation_experiments

    _run(lambda study, options: relation_experiments.size(study, options, sizes), settings, "Documents")


@experiment.command()
@_study_options
@click.option("--jobs", type=click.IntRange(1), help="Taggers to train at once.  [default: one to a core]")
def entities(jobs: int | None, **settings: Any) -> None:
    """Table 8: scores on gold and on recognised entities. Trains a tagger for each fold."""
    from termino.training import relation_experiments

    _run(lambda study, options: relation_experiments.entities(study, options, study.recognisers(jobs)), settings)


@experiment.command()
@_study_options
@click.option(
    "--annotators", nargs=2, type=PATH, metavar="FIRST SECOND", help="Two sets of annotations, for IAA and CIAA."
)
def summary(annotators: tuple[Path, Path] | None, **settings: Any) -> None:
    """Table 9: the classifiers beside majority baselines, the rules and annotators' agreement."""
    from termino.training import relation_experiments

    sets = [load_corpus([path], settings["schema"]).documents for path in annotators or ()]
    _run(lambda study, options: relation_experiments.summary(study, options, sets), settings)


def _study(settings: dict[str, Any]) -> Study:
    from termino.training.relation_study import Study

    corpus = load_corpus(settings["paths"], settings["schema"])
    return Study(corpus, settings["lexicon"], settings.get("folds", 10), settings.get("seed", 0))


def _run(run: Callable[[Study, RelationOptions], dict[str, Any]], settings: dict[str, Any], axis: str = "") -> None:
    from termino.training.relation_reports import PLOT_FILE, check_plot, write_plot
    from termino.training.relations import check_options

    options = take_relation_options(settings)
    plot = None
    if plot_path := settings.get("plot"):
        check_plot(plot_path)
        plot = check_output(plot_path, PLOT_FILE, settings["paths"], settings["force"])
    study = _study(settings)
    check_options(options, study.signature.relations)
    report = run(study, options)
    _show(report, settings)
    if plot:
        write_plot(report, axis, plot)


def _show(report: dict[str, Any], settings: dict[str, Any]) -> None:
    from termino.training.relation_reports import report_text

    click.echo(json.dumps(report, indent=2) if settings["as_json"] else report_text(report))
