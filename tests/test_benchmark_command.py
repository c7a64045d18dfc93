import json

from click.testing import CliRunner

from termino.cli import main


def test_each_stage_is_reported(builtin):
    result = CliRunner().invoke(main, ["benchmark", "-", "--mode", "rules", "--json"], input="Has pnuemonia today")
    report = json.loads(result.stdout)
    assert (report["notes"], report["words"], report["entities"]) == (1, 3, 1)
    stages = ["tokens", "layout", "proofreading", "matching", "signals", "assertion", "relations", "documents"]
    assert list(report["words_per_second"]) == [*stages, "whole pipeline", "exact matcher alone"]


def test_an_input_with_no_words_is_refused():
    result = CliRunner().invoke(main, ["benchmark", "-"], input=" ")
    assert (result.exit_code, result.stderr) == (1, "Error: the input has no words to measure with\n")
