"""The options of every command that learns relations."""

from typing import Any

import click

from relext.options import STRATEGIES, RelationOptions, sentence_range
from termino.cli.options import Command, with_options

_DEFAULTS = RelationOptions()
_OPTIONS = [
    click.option(
        "--features",
        default=_DEFAULTS.features,
        metavar="SETS",
        help="Relation feature sets, as in tok6+atype+dir or default+dep.  [default: default]",
    ),
    click.option(
        "--sentences",
        default=str(_DEFAULTS.sentences[1]),
        show_default=True,
        metavar="N|M-N",
        help="How many sentence boundaries a relation may cross.",
    ),
    click.option("--cost", default=_DEFAULTS.cost, show_default=True, help="The SVM's C."),
    click.option(
        "--tau",
        multiple=True,
        metavar="[RELATION=]TAU",
        help=f"The SVM's negative margin: lower favours recall.  [default: {_DEFAULTS.tau}]",
    ),
    click.option("--strategy", type=click.Choice(STRATEGIES), default=_DEFAULTS.strategy, show_default=True),
]


def relation_options(command: Command) -> Command:
    """The command takes these as `**settings`, and calls `take_relation_options(settings)`."""
    return with_options(command, _OPTIONS)


def take_relation_options(settings: dict[str, Any]) -> RelationOptions:
    """Removes them from the settings, and refuses faulty ones before any work is done."""
    from relext.features import FeatureSets

    taus = {}
    for value in settings.pop("tau"):
        relation, _, number = value.rpartition("=")
        try:
            taus[relation] = float(number)
        except ValueError as error:
            raise click.BadParameter(
                f"{value!r} is neither a number nor RELATION=NUMBER", param_hint="--tau"
            ) from error
    features, sentences = settings.pop("features"), sentence_range(settings.pop("sentences"))
    FeatureSets(features).check_installed()
    tau = taus.pop("", _DEFAULTS.tau)
    cross_fit = settings.pop("cross_fit", False)
    return RelationOptions(features, sentences, settings.pop("cost"), tau, taus, settings.pop("strategy"), cross_fit)
