"""The `termino` command. Each subcommand has a module, and imports what it needs only when it runs."""

import click

from termino.cli.annotate import annotate
from termino.cli.ask import ask
from termino.cli.benchmark import benchmark
from termino.cli.build import build
from termino.cli.corpus import corpus
from termino.cli.evaluate import evaluate
from termino.cli.experiment import experiment
from termino.cli.experiment_matching import matching
from termino.cli.lexicon import COMMANDS as LEXICON_COMMANDS
from termino.cli.lexicon_tune import tune
from termino.cli.process import MainGroup
from termino.cli.proofread import learn, proofread
from termino.cli.train import train
from termino.version import VERSION


@click.group(cls=MainGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(VERSION, prog_name="termino")
def main() -> None:
    """Turn clinical notes into coded facts."""


@main.group()
def lexicon() -> None:
    """Build a lexicon and look into it."""


for command in (build, *LEXICON_COMMANDS, learn, tune):
    lexicon.add_command(command)
main.add_command(annotate)
main.add_command(ask)
main.add_command(proofread)
experiment.add_command(matching)
main.add_command(benchmark)
main.add_command(corpus)
main.add_command(evaluate)
main.add_command(train)
main.add_command(experiment)
