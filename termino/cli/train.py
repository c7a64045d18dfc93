"""`termino train`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from termino.cli.corpus import check_output, corpus_argument, json_option, load_corpus, schema_option
from termino.cli.options import PATH, additions_option, force_option, lexicon_option
from termino.cli.relation_options import relation_options, take_relation_options

if TYPE_CHECKING:
    from termino.evaluation import Evaluation
    from termino.training.experiments import Experiment
    from termino.training.settings import Settings


@click.command()
@corpus_argument
@click.option("-o", "--output", type=PATH, metavar="MODEL", help="The model to write.")
@force_option
@lexicon_option
@additions_option
@schema_option
@click.option("--folds", type=click.IntRange(2), metavar="K", help="Score by K-fold cross-validation.")
@click.option("--test", type=PATH, multiple=True, metavar="CORPUS", help="Score on this corpus.")
@click.option("--ablation", is_flag=True, help="With --folds or --test: score the tagger without each feature group.")
@click.option("--without", multiple=True, metavar="GROUP,...", help="Leave out feature groups, such as affixes.")
@click.option("--keep-rare-words", is_flag=True, help="Also keep strings from fewer than three documents.")
@click.option("--scheme", type=click.Choice(["bio", "bioes"]), help="The labels.  [default: bioes, up to 10 types]")
@click.option("--l1", type=click.FloatRange(0), help="The L1 penalty on the tagger's weights.")
@click.option("--l2", type=click.FloatRange(0), help="The L2 penalty.")
@click.option("--iterations", type=click.IntRange(1), help="The most passes over the corpus.")
@click.option("--recall-bias", type=click.FloatRange(-5, 5), help="Above 0 finds more mentions; below 0, surer ones.")
@relation_options
@click.option("--cross-fit", is_flag=True, help="Learn relations from recognised entities too. Trains 3 more taggers.")
@click.option("--seed", default=0, help="Decides which documents share a fold.")
@click.option("--jobs", type=click.IntRange(1), help="Folds to run at once.  [default: one to a core]")
@json_option
def train(
    paths: tuple[Path, ...],
    output: Path | None,
    force: bool,
    lexicon: Path | None,
    additions: Path | None,
    schema: str | None,
    folds: int | None,
    test: tuple[Path, ...],
    ablation: bool,
    seed: int,
    jobs: int | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Learn the entities and relations of an annotated corpus.

    A model that is trained on patients' notes is patient data.
    """
    from termino.model import MODEL_FILE
    from termino.training import run
    from termino.training.experiments import Experiment

    if folds and test:
        raise click.UsageError("--folds and --test are two ways to score; choose one")
    if not (folds or test) and (ablation or not output):
        raise click.UsageError(f"give {'' if ablation else '-o MODEL to write a model, or '}--folds or --test to score")
    checked_output = check_output(output, MODEL_FILE, [*paths, *test], force) if output else None
    settings = _settings(**choices)
    options: dict[str, Any] = {"lexicon": lexicon, "additions": additions}
    corpus = load_corpus(paths, schema)
    held_out = load_corpus(test, schema).documents if test else []
    experiment = Experiment(corpus.documents, corpus.schema, held_out, folds or 0, seed, jobs, options)

    model, scores = None, {}
    if checked_output:
        click.echo(f"Training on {len(corpus.documents):,} documents: {', '.join(corpus.entity_types)}", err=True)
        model = run.train(corpus.documents, corpus.schema, settings, **options)
        model.write(checked_output)  # at once, so that a fault in scoring loses nothing
    if ablation:
        scores["ablation"] = _show_ablation(experiment, settings, as_json)
    elif model and test:
        scores["test"] = _show([run.score(model, held_out, **options)], as_json)
    elif folds or test:
        scores["test" if test else "cross_validation"] = _show(experiment.evaluations(settings), as_json)
    elif model:
        scores["training_documents"] = run.score(model, corpus.documents, **options).to_dict()
    if model and output and checked_output:
        model.scores |= scores
        model.write(checked_output)
        advice = "" if folds or test else " To measure it, add --folds 5 or --test CORPUS."
        click.echo(f"Wrote {output} ({output.stat().st_size / 1e6:.1f} MB).{advice}", err=True)


def _settings(without: tuple[str, ...], keep_rare_words: bool, **numbers: Any) -> Settings:
    from termino.training.settings import Settings

    relations = take_relation_options(numbers)
    numbers["min_documents"] = 1 if keep_rare_words else None
    settings = Settings(**{name: value for name, value in numbers.items() if value is not None}, relations=relations)
    return settings.without(*(name.strip() for names in without for name in names.split(",")))


def _show(folds: list[Evaluation], as_json: bool) -> dict[str, Any]:
    from termino.evaluation import Evaluation
    from termino.evaluation.display import evaluation_text

    whole = Evaluation.pooled(folds) if len(folds) > 1 else folds[0]
    figures = whole.to_dict()
    click.echo(json.dumps(figures, indent=2) if as_json else evaluation_text(whole, folds if len(folds) > 1 else ()))
    return figures


def _show_ablation(experiment: Experiment, settings: Settings, as_json: bool) -> dict[str, Any]:
    from termino.evaluation.display import table

    measures = {}
    for name, evaluation in experiment.ablation(settings):
        measures[name] = evaluation.scores["exact"].overall.measures
        click.echo(f"Scored: {name}", err=True)
    figures = {name: each._asdict() for name, each in measures.items()}
    rows = [[name, *(f"{100 * value:.1f}" for value in each)] for name, each in measures.items()]
    click.echo(json.dumps(figures, indent=2) if as_json else table(["Features", "P", "R", "F1"], rows))
    return figures
