"""Time `Matcher.match` beside other dictionary matchers, with the same terms and text, and the command's start-up.

python benchmarks/matcher.py DATA
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

import peer_matchers
import timing

PEERS = {
    "pyahocorasick loop": peer_matchers.pyahocorasick_loop,
    "ahocorasick-rs loop": peer_matchers.ahocorasick_rs_loop,
    "spaCy PhraseMatcher": peer_matchers.spacy_phrase_matcher,
}
OURS = "termino"
ONE_A_CALL = "One note a call"
EXAMPLE = Path(__file__).parent.parent / "examples" / "note.txt"


def workloads(notes: list[str]) -> dict[str, list[str]]:
    return {
        "First pass": notes,
        "Short notes": timing.short_notes(notes),
        "Accents": list(map(with_accents, notes)),
        ONE_A_CALL: notes,
    }


def with_accents(note: str) -> str:
    """An accent in one word of 50, and curly apostrophes."""
    words = note.replace("'", "’").split(" ")
    words[::50] = [word.replace("e", "é", 1) if "e" in word else f"{word}é" for word in words[::50]]
    return " ".join(words)


def our_matcher(lexicon: Path | None) -> peer_matchers.Counter:
    import termino

    matcher = termino.Matcher(termino.Lexicon(lexicon))
    return lambda texts: len(matcher.match(texts))


def measure(name: str, options: argparse.Namespace) -> dict[str, float]:
    if name == OURS:
        count, load = timing.cpu_timed(our_matcher, options.lexicon)
    else:
        count, load = timing.cpu_timed(PEERS[name], timing.read_terms(options.lexicon))
    figures = {"load": load, "memory": timing.resident_megabytes()}
    for label, texts in workloads(timing.read_notes(options.data, options.notes)).items():
        if label == ONE_A_CALL:
            matches, seconds = timing.cpu_timed(timing.one_a_call, count, texts)
        else:
            matches, seconds = timing.cpu_timed(count, texts)
        figures[label] = timing.count_words(texts) / seconds / 1e6
        figures.setdefault("matches", matches)
        if name == OURS:  # it remembers what it has met; the peers keep that advantage
            count = our_matcher(options.lexicon)
    return figures


def describe(options: argparse.Namespace) -> str:
    our_matcher(options.lexicon)  # compiles it, if need be
    notes, terms = timing.read_notes(options.data, options.notes), timing.read_terms(options.lexicon)
    return f"{len(terms):,} strings, {len(notes):,} notes, {timing.count_words(notes):,} words"


def compare(options: argparse.Namespace) -> None:
    print(f"{timing.in_new_process(describe, options)}. Million words per CPU second, and termino's lead.\n")
    names, labels = [OURS, *PEERS], list(workloads([]))
    rounds = [{name: timing.in_new_process(measure, name, options) for name in names} for _ in range(options.rounds)]
    medians = {name: {key: median(run[name][key] for run in rounds) for key in rounds[0][name]} for name in names}
    rows = []
    for name, figures in medians.items():
        leads = {label: "" if name == OURS else f" ({medians[OURS][label] / figures[label]:.1f}x)" for label in labels}
        rates = [f"{figures[label]:.2f}{leads[label]}" for label in labels]
        rows.append([name, *rates, f"{figures['matches']:,.0f}", f"{figures['load']:.2f}", f"{figures['memory']:.0f}"])
    timing.print_table(["Matcher", *labels, "Matches", "Load s", "MB"], rows)


def start_up(options: argparse.Namespace) -> None:
    command = [*timing.TERMINO, "annotate", EXAMPLE, *(["--lexicon", options.lexicon] if options.lexicon else [])]
    with tempfile.TemporaryDirectory() as cache:
        first, *later = (timing.command_cost(command, TERMINO_CACHE=cache) for _ in range(1 + options.rounds))
    costs = {"First run, empty cache": first, "Later runs": timing.Cost(*map(median, zip(*later, strict=True)))}
    rows = [[label, f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}"] for label, cost in costs.items()]
    timing.print_table(["termino annotate examples/note.txt", "Seconds", "Peak MB"], rows)


if __name__ == "__main__":
    parser = timing.arguments(__doc__)
    parser.add_argument("--only", choices=["matchers", "start-up"], help="run one of the two parts")
    chosen = parser.parse_args()
    if chosen.only != "start-up":
        compare(chosen)
    if chosen.only != "matchers":
        start_up(chosen)
