"""Measure batch runs of `termino annotate` in rules mode, on MTSamples repeated to any size.

python benchmarks/archive.py DATA formats                what each reader and writer costs, against annotating
python benchmarks/archive.py DATA jobs                   two processes against one, on 10,000 notes
python benchmarks/archive.py DATA memory                 peak memory at 10,000 and 100,000 notes
python benchmarks/archive.py DATA full                   one run of 565,000 notes on two processes
"""

import argparse
import csv
import gzip
import json
import os
import sqlite3
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import psutil
import timing

HEADER = ("id", "patient", "date", "text")
INPUTS = ["folder", "jsonl", "jsonl.gz", "csv", "xlsx", "parquet", "db"]
OUTPUTS = ["jsonl", "jsonl.gz", "csv", "parquet", "db", "omop.csv", "brat"]
SAMPLE_SECONDS = 0.25


class Measured(NamedTuple):
    seconds: float
    megabytes: float  # the peak of all processes together, shared pages counted once
    output_megabytes: float


def archive_rows(texts: list[str], count: int) -> Iterator[tuple[str, ...]]:
    for number, text in enumerate(islice(cycle(texts), count), 1):
        yield str(number), f"P{number // 20}", f"2020-01-{number % 28 + 1:02}", text


def write_input(path: Path, rows: Iterator[tuple[str, ...]]) -> Path:
    if path.suffix == ".folder":
        path.mkdir()
        for id_, *_, text in rows:
            (path / f"{id_}.txt").write_bytes(text.encode())
    elif ".jsonl" in path.suffixes:
        with gzip.open(path, "wt", 1) if path.suffix == ".gz" else path.open("w") as stream:
            stream.writelines(json.dumps(dict(zip(HEADER, row, strict=True))) + "\n" for row in rows)
    elif path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream).writerows([HEADER, *rows])
    else:
        import pandas

        frame = pandas.DataFrame(rows, columns=HEADER)
        if path.suffix == ".db":
            with closing(sqlite3.connect(path)) as database:
                frame.to_sql("notes", database, index=False)
        else:
            (frame.to_excel if path.suffix == ".xlsx" else frame.to_parquet)(path, index=False)
    return path


def format_costs(options: argparse.Namespace, folder: Path) -> dict[str, float]:
    """CPU seconds. Libraries are imported first, as that cost does not grow with the archive."""
    import openpyxl  # noqa: F401
    import pyarrow.parquet  # noqa: F401

    import termino
    from termino.outputs import format_of, writer_class
    from termino.outputs.chunks import ChunkTracker
    from termino.outputs.writer import Options
    from termino.runs.annotator import Annotator, Recipe, collect_garbage_seldom
    from termino.runs.chunking import batch_notes

    collect_garbage_seldom()
    texts = timing.read_notes(options.data, options.notes)
    costs = {}
    for ending in INPUTS:
        path = write_input(folder / f"in.{ending}", archive_rows(texts, len(texts)))
        _, costs[f"Read {ending}"] = timing.cpu_timed(lambda path=path: deque(termino.read_notes(path), 0))

    def timed(label: str, function: Callable[..., Any], *values: Any) -> Any:
        result, seconds = timing.cpu_timed(function, *values)
        costs[label] = costs.get(label, 0) + seconds
        return result

    annotator = Annotator(Recipe({"lexicon": options.lexicon, "mode": "rules"}, "jsonl", Options()))
    writers = {}
    for ending in OUTPUTS:
        kind = writer_class(format_of(Path(f"out.{ending}")))
        writer = kind(annotator.writer.provenance, Options(HEADER[1:3], compressed=ending.endswith(".gz")))
        writer.open([folder / f"{ending}-{part}.draft" for part in ("main", *kind.companions)])
        writers[f"Write {ending}"] = writer
    with closing(ChunkTracker()) as tracker:
        for notes in batch_notes(termino.read_notes(folder / "in.jsonl")):
            documents, batch = timed("Annotate", annotator.pipeline.annotate_batch, notes)
            chunk = tracker.create_chunk(documents)
            for label, writer in writers.items():
                timed(label, writer.write, timed(label, writer.encode, chunk, batch))
    for label, writer in writers.items():
        for step in (writer.save, writer.finish, writer.close):
            timed(label, step)
    return costs


def formats(options: argparse.Namespace, folder: Path) -> None:
    rounds = []
    for _ in range(options.rounds):
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            rounds.append(timing.in_new_process(format_costs, options, Path(scratch)))
    costs = {label: median(run[label] for run in rounds) for label in rounds[0]}
    rows = []
    for label, cost in costs.items():
        writes = label.startswith("Write")
        reader, writer = ("Read jsonl", label) if writes else (label, "Write jsonl")
        whole = costs[reader] + costs["Annotate"] + costs[writer]
        shares = ["", ""] if label == "Annotate" else [f"{cost / whole:.0%}", f"{cost / costs['Annotate']:.0%}"]
        rows.append([label, f"{cost:.2f}", *shares])
    timing.print_table(["Step", "CPU seconds", "Share of its run", "Against annotating alone"], rows)


def make_archive(options: argparse.Namespace, folder: Path, count: int) -> tuple[Path, int]:
    texts = timing.read_notes(options.data)
    words = sum(islice(cycle([len(text.split()) for text in texts]), count))
    return write_input(folder / f"{count}.jsonl", archive_rows(texts, count)), words


def annotate(options: argparse.Namespace, archive: Path, jobs: int) -> Measured:
    lexicon = ["--lexicon", options.lexicon] if options.lexicon else []
    with tempfile.TemporaryDirectory(dir=archive.parent) as folder:
        output = Path(folder, f"out.{options.output}")
        command = [*timing.TERMINO, "annotate", archive, "-o", output, "--mode", "rules", f"--jobs={jobs}", *lexicon]
        start, peak = time.perf_counter(), 0
        with subprocess.Popen(command) as process:
            while process.returncode is None:
                peak = max(peak, memory_of(process.pid))
                with suppress(subprocess.TimeoutExpired):
                    process.wait(SAMPLE_SECONDS)
        seconds = time.perf_counter() - start
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        return Measured(seconds, peak / 1e6, sum(map(os.path.getsize, Path(folder).rglob("*"))) / 1e6)


def memory_of(pid: int) -> int:
    total = 0
    with suppress(psutil.Error):
        main = psutil.Process(pid)
        for process in (main, *main.children(recursive=True)):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.rss)
    return total


def report(options: argparse.Namespace, folder: Path, sizes: list[int], jobs: list[int], rounds: int) -> None:
    annotate(options, make_archive(options, folder, 1)[0], 1)  # compiles the lexicon, if need be
    rows = []
    for size in sizes:
        archive, words = make_archive(options, folder, size)
        runs = [[annotate(options, archive, count) for count in jobs] for _ in range(rounds)]
        medians = [Measured(*map(median, zip(*same, strict=True))) for same in zip(*runs, strict=True)]
        for count, (seconds, memory, written) in zip(jobs, medians, strict=True):
            whole = (f"{figure:,.0f}" for figure in (size / seconds, words / seconds, memory, written))
            rows.append([f"{size:,}", count, f"{seconds:.1f}", f"{medians[0].seconds / seconds:.2f}x", *whole])
    columns = ["Notes", "Jobs", "Seconds", "Speed-up", "Notes/s", "Words/s", "Peak MB", f"MB of {options.output}"]
    timing.print_table(columns, rows)


def main(options: argparse.Namespace, folder: Path) -> None:
    if options.part == "formats":
        formats(options, folder)
    elif options.part == "jobs":
        report(options, folder, [options.notes or 10_000], [1, 2], options.rounds)
    elif options.part == "memory":
        largest = options.notes or 100_000
        report(options, folder, [largest // 10, largest], [2], 1)
    else:
        report(options, folder, [options.notes or 565_000], [2], 1)


if __name__ == "__main__":
    parser = timing.arguments(__doc__)
    parser.add_argument("part", choices=["formats", "jobs", "memory", "full"])
    parser.add_argument("--output", default="parquet", choices=OUTPUTS, help="the output's ending (default: parquet)")
    parser.add_argument("--scratch", type=Path, help="where to put the archive and the output")
    chosen = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=chosen.scratch) as temporary:
        main(chosen, Path(temporary))
