"""What an additions file learned from BC5CDR gains, and how long looking into a lexicon takes.

python benchmarks/lexicon_tools.py tune DATA [--set Development|Test]
python benchmarks/lexicon_tools.py browse [DB]
"""

import argparse
import tempfile
from pathlib import Path

import timing

COMMANDS = [
    ["info"],
    ["search", "--exact", "myocardial infarction"],
    ["search", "--prefix", "myocard"],
    ["search", "--fuzzy", "myocardal infraction"],
    ["search", "--fuzzy", "diseese"],
]


def tune(options: argparse.Namespace) -> None:
    import termino
    from build_lexicon.build import build_lexicon
    from termino.corpora import read_corpus
    from termino.evaluation import ConceptComparer, Scope, evaluate, unlabelled
    from termino.pipeline import tuning
    from termino.schema import Schema

    training, gold = (
        read_corpus(options.data / "corpora" / "bc5cdr" / f"CDR_{name}Set.PubTator.txt").documents
        for name in ("Training", options.set)
    )
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        lexicon = Path(folder, "medic.db")
        build_lexicon([options.data / "terminologies/ctd-medic-2017/CTD_diseases.tsv.gz"], lexicon, Schema.load())
        for min_score in (0, 0.9, 0.96):
            settings = {"lexicon": lexicon, "mode": "rules", "min_score": min_score}
            tuned = tuning.tune(training, **settings)
            for name, additions in (("none", None), (f"{tuned.added} added, {tuned.blocked} blocked", tuned.additions)):
                found = list(termino.Pipeline(**settings, additions=additions).pipe(unlabelled(gold)))
                concepts = ConceptComparer.from_lexicon(lexicon, [e.concept for each in found for e in each.entities])
                scores = evaluate(gold, found, Scope(["Condition"], {"Disease": "Condition"}), concepts).scores
                figures = (value for kind in ("exact", "exact_id") for value in scores[kind].overall.measures)
                rows.append([min_score, name, *(f"{100 * value:.1f}" for value in figures)])
    timing.print_table(["--min-score", "Additions", "Span P", "R", "F1", "Span and id P", "R", "F1"], rows)


def browse(options: argparse.Namespace) -> None:
    def row(arguments: list[str]) -> list[str]:
        command = [*timing.TERMINO, "lexicon", *arguments, *(["--lexicon", options.db] if options.db else [])]
        costs = sorted((timing.command_cost(command) for _ in range(3)), key=lambda cost: cost.seconds)
        return [" ".join(arguments), f"{costs[1].seconds:.1f}", f"{costs[1].megabytes:,.0f}"]

    timing.print_table(["Command", "Seconds", "Peak MB"], map(row, COMMANDS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    steps = parser.add_subparsers(required=True)
    tuning, browsing = steps.add_parser("tune"), steps.add_parser("browse")
    tuning.add_argument("data", type=Path, help="the folder that holds corpora/ and terminologies/")
    tuning.add_argument("--set", choices=["Development", "Test"], default="Development")
    tuning.set_defaults(step=tune)
    browsing.add_argument("db", type=Path, nargs="?", help="a lexicon (default: the built-in one)")
    browsing.set_defaults(step=browse)
    options = parser.parse_args()
    options.step(options)


if __name__ == "__main__":
    main()
