"""Time the signal and relation stages, within the whole pipeline.

python benchmarks/relations.py DATA [--notes N]
"""

import argparse
from collections import Counter
from collections.abc import Callable
from statistics import median
from typing import Any

import timing

STAGES = ("_signals", "_relations")


def measure(mode: str, options: argparse.Namespace) -> list[float]:
    """Microseconds a word for each stage, and for all."""
    import termino

    pipeline, spent = termino.Pipeline(options.lexicon, mode=mode), Counter[str]()
    pipeline("Aspirin 75 mg for pain in the left knee.")

    def timed(name: str, stage: Callable[..., Any]) -> Callable[..., None]:
        return lambda batch: spent.update({name: timing.cpu_timed(stage, batch)[1]})

    for name in STAGES:
        setattr(pipeline, name, timed(name, getattr(pipeline, name)))
    notes = timing.read_notes(options.data, options.notes)
    _, seconds = timing.cpu_timed(lambda: sum(1 for _ in pipeline.pipe(notes)))
    return [1e6 * each / timing.count_words(notes) for each in (*(spent[name] for name in STAGES), seconds)]


if __name__ == "__main__":
    arguments = timing.arguments(__doc__).parse_args()
    rows = []
    for mode in ("rules", "hybrid"):
        rounds = [timing.in_new_process(measure, mode, arguments) for _ in range(arguments.rounds)]
        rows.append([mode, *(f"{median(column):.2f}" for column in zip(*rounds, strict=True))])
    timing.print_table(["Mode", "Signals, µs a word", "Relations", "Whole pipeline"], rows)
