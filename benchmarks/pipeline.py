"""Time the pipeline in each mode beside spaCy's PhraseMatcher with negspacy, with the same terms and text.

python benchmarks/pipeline.py DATA [--notes N]
"""

import argparse
from pathlib import Path
from statistics import median

import peer_matchers
import timing

MODES = ["exact", "rules", "hybrid"]
PEER = "spaCy PhraseMatcher with negspacy"


def our_pipeline(mode: str, options: argparse.Namespace) -> peer_matchers.Counter:
    import termino

    pipeline = termino.Pipeline(options.lexicon, options.model if mode == "hybrid" else None, mode)
    pipeline("No fever.")  # what loads on first use counts as loading
    return lambda texts: sum(len(document.entities) for document in pipeline.pipe(texts))


def measure(name: str, options: argparse.Namespace) -> tuple[float, ...]:
    """One pass over notes that the process has not seen, then some of them one a call, whole and in short pieces."""
    if name == PEER:
        count, load = timing.cpu_timed(peer_matchers.spacy_with_negspacy, timing.read_terms(options.lexicon))
    else:
        count, load = timing.cpu_timed(our_pipeline, name, options)
    notes = timing.read_notes(options.data, options.notes)
    entities, seconds = timing.cpu_timed(count, notes)
    memory, singles = timing.resident_megabytes(), (notes[::10], timing.short_notes(notes[::100]))
    each = [1000 * timing.cpu_timed(timing.one_a_call, count, texts)[1] / len(texts) for texts in singles]
    return timing.count_words(notes) / seconds, entities, load, memory, *each


def describe(options: argparse.Namespace) -> str:
    our_pipeline(options.modes[-1], options)  # compiles the lexicon, if need be
    notes = timing.read_notes(options.data, options.notes)
    return f"{len(notes):,} notes, {timing.count_words(notes):,} words"


def main(options: argparse.Namespace) -> None:
    print(f"{timing.in_new_process(describe, options)}.\n")
    names = [*options.modes, *([] if options.no_peer else [PEER])]
    rounds = [{name: timing.in_new_process(measure, name, options) for name in names} for _ in range(options.rounds)]
    medians = {name: list(map(median, zip(*(run[name] for run in rounds), strict=True))) for name in names}
    rows = []
    for name, (rate, entities, load, memory, *each) in medians.items():
        lead = f"{rate / medians[PEER][0]:.1f}x" if PEER in medians else ""
        label = name if name == PEER else f"termino, {name}"
        singles = (f"{milliseconds:.1f}" for milliseconds in each)
        rows.append([label, f"{rate:,.0f}", lead, *singles, f"{entities:,.0f}", f"{load:.2f}", f"{memory:.0f}"])
    header = ["Words a second", "Lead", "One note, ms", "One short note, ms", "Entities", "Load s", "MB"]
    timing.print_table(["Pipeline", *header], rows)


if __name__ == "__main__":
    parser = timing.arguments(__doc__)
    parser.add_argument("--model", type=Path, help="the model for hybrid mode, instead of the built-in one")
    parser.add_argument("--modes", nargs="+", choices=MODES, default=MODES)
    parser.add_argument("--no-peer", action="store_true", help="time termino alone")
    main(parser.parse_args())
