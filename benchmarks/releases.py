"""Build lexicons from generated UMLS and SNOMED CT releases, at a tenth of full size and at full size, and use them.

python benchmarks/releases.py DATA FOLDER generate
python benchmarks/releases.py DATA FOLDER build
python benchmarks/releases.py DATA FOLDER use
"""

import argparse
import subprocess
import tempfile
import time
from itertools import islice
from pathlib import Path
from statistics import median

import timing

EXAMPLE = Path(__file__).parent.parent / "examples" / "note.txt"
FULL_STRINGS = 5_050_000  # pruning takes about one in a hundred
SHARES = {"tenth": 0.1, "full": 1.0}
RELEASES = {"umls": ["--parents"], "snomed": ["--schema", "snomed"]}


def generate(options: argparse.Namespace) -> None:
    import generated_releases  # here, to keep this process small when it measures others

    options.folder.mkdir(parents=True, exist_ok=True)
    for size in options.sizes:
        share, folder = SHARES[size], options.folder
        rows = generated_releases.write_umls(folder / f"umls-{size}.zip", int(FULL_STRINGS * share), options.data)
        descriptions = generated_releases.write_snomed(folder / f"snomed-{size}.zip", share, options.data)
        print(f"{size}: {rows:,} rows of MRCONSO, {descriptions:,} descriptions", flush=True)


def contents(lexicon: Path) -> list[str]:
    from termino.lexicon.database import Database

    database = Database(lexicon)
    strings, length = next(database.rows("SELECT count(*), avg(length(text)) FROM strings"))
    size = sum(path.stat().st_size for path in lexicon.parent.glob(f"{lexicon.name}*"))
    return [
        f"{database.value('SELECT count(*) FROM concepts'):,}",
        f"{strings:,}",
        f"{length:.0f}",
        f"{size / 1e6:,.0f}",
    ]


def build(options: argparse.Namespace) -> None:
    def row(name: str, arguments: list[str]) -> list[str]:
        source, lexicon = options.folder / f"{name}.zip", options.folder / f"{name}.db"
        cost = timing.command_cost([*timing.TERMINO, "lexicon", "build", source, "-o", lexicon, *arguments])
        return [name, f"{cost.seconds:.0f}", f"{cost.megabytes:,.0f}", *timing.in_new_process(contents, lexicon)]

    timing.print_table(
        ["Release", "Seconds", "Peak MB", "Concepts", "Strings", "Mean length", "MB on disk"],
        (row(f"{release}-{size}", arguments) for release, arguments in RELEASES.items() for size in options.sizes),
    )


def matching_speed(lexicon: Path | None, data: Path) -> tuple[float, int]:
    import termino

    notes, matcher = timing.read_notes(data), termino.Matcher(termino.Lexicon(lexicon))
    hits, seconds = timing.cpu_timed(matcher.match, notes)
    return timing.count_words(notes) / seconds, len(hits)


def lost_strings(lexicon: Path) -> tuple[int, int]:
    """Of the strings that are not held back: how many are not found whole, and how many there are."""
    import termino

    store = termino.Lexicon(lexicon)
    matcher, lost, total = termino.Matcher(store), 0, 0
    rows = store.database.rows("SELECT text, concept FROM strings WHERE NOT held_back")
    while batch := list(islice(rows, 50_000)):
        hits = matcher.match([text for text, _ in batch])
        columns = zip(hits.doc.tolist(), hits.start.tolist(), hits.end.tolist(), hits.concept, strict=True)
        found = set()
        for place, (doc, start, end, concept) in enumerate(columns):
            text, wanted = batch[doc]
            is_whole = not any(map(str.isalnum, text[:start] + text[end:].lower().removeprefix("'s")))
            if is_whole and (concept == wanted or wanted in hits.candidates[place]):
                found.add(doc)
        lost, total = lost + len(batch) - len(found), total + len(batch)
    return lost, total


def shared_memory(lexicon: Path, data: Path, jobs: int) -> float:
    """The peak of all processes together, with each shared page counted once (Linux)."""
    import psutil

    notes, peak = data / "corpora" / "mtsamples" / "notes.jsonl.gz", 0
    with tempfile.TemporaryDirectory() as folder:
        arguments = ["annotate", notes, "-o", Path(folder, "out.jsonl"), "--lexicon", lexicon, "--jobs", jobs]
        with psutil.Popen([*timing.TERMINO, *map(str, arguments), "--mode", "exact"]) as command:
            while command.poll() is None:
                try:
                    processes = [command, *command.children(recursive=True)]
                    peak = max(peak, sum(process.memory_full_info().pss for process in processes))
                except psutil.Error:  # one has just ended
                    pass
                time.sleep(0.1)
        if command.returncode:
            raise subprocess.CalledProcessError(command.returncode, command.args)
    return peak / 1e6


def use(options: argparse.Namespace) -> None:
    big = options.folder / f"umls-{options.sizes[-1]}.db"
    rows = []
    for name, lexicon in (("built-in", None), (big.stem, big)):
        command = [
            *timing.TERMINO,
            "annotate",
            EXAMPLE,
            "--mode",
            "rules",
            *(["--lexicon", lexicon] if lexicon else []),
        ]
        timing.command_cost(command)  # compiles the lexicon, if need be
        costs = [timing.command_cost(command) for _ in range(options.rounds)]
        runs = [timing.in_new_process(matching_speed, lexicon, options.data) for _ in range(options.rounds)]
        first_note = [f"{median(cost.seconds for cost in costs):.2f}", f"{max(cost.megabytes for cost in costs):.0f}"]
        rows.append([name, *first_note, f"{median(speed for speed, _ in runs) / 1e6:.2f}", f"{runs[0][1]:,}"])
    timing.print_table(["Lexicon", "First note, seconds", "Peak MB", "Million words/s", "Matches"], rows)
    memory = ([jobs, f"{shared_memory(big, options.data, jobs):.0f}"] for jobs in (1, 2, 4))
    timing.print_table(["Jobs", "MB in all"], memory)
    print("Lost {:,} of {:,} strings".format(*lost_strings(big)))


def main() -> None:
    steps = {"generate": generate, "build": build, "use": use}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/ and terminologies/")
    parser.add_argument("folder", type=Path, help="where the releases and lexicons go (about 4 GB)")
    parser.add_argument("step", choices=steps)
    parser.add_argument("--sizes", nargs="+", choices=SHARES, default=list(SHARES))
    parser.add_argument("--rounds", type=int, default=3, help="report the median of this many runs (default: 3)")
    options = parser.parse_args()
    steps[options.step](options)


if __name__ == "__main__":
    main()
