"""What the speed benchmarks share: the notes, the terms, and measuring in a process of its own."""

import argparse
import gzip
import json
import multiprocessing
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

TERMINO = [sys.executable, "-m", "termino"]

for _variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ[_variable] = "1"


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak of the largest process


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/mtsamples/notes.jsonl.gz")
    parser.add_argument("--notes", type=int, help="use this many notes")
    parser.add_argument("--lexicon", type=Path, help="a lexicon to use instead of the built-in one")
    parser.add_argument("--rounds", type=int, default=3, help="report the median of this many runs (default: 3)")
    return parser


def read_notes(data: Path, count: int | None = None) -> list[str]:
    with gzip.open(data / "corpora" / "mtsamples" / "notes.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in islice(lines, count)]


def read_terms(lexicon: Path | None) -> list[tuple[str, str]]:
    """The (string, concept) pairs that termino matches, for the peers."""
    import termino

    return list(termino.Lexicon(lexicon).database.rows("SELECT text, concept FROM strings WHERE NOT held_back"))


def short_notes(notes: Iterable[str]) -> list[str]:
    return [piece for note in notes for piece in re.findall(r"(?:\S+\s*){1,30}", note)]


def one_a_call(count: Callable[[Sequence[str]], int], texts: Sequence[str]) -> int:
    return sum(count([text]) for text in texts)


def count_words(texts: Iterable[str]) -> int:
    return sum(len(text.split()) for text in texts)


def cpu_timed(function: Callable[..., Any], *values: Any) -> tuple[Any, float]:
    start = time.process_time()
    return function(*values), time.process_time() - start


def resident_megabytes() -> float:
    import psutil

    return float(psutil.Process().memory_info().rss / 1e6)


def in_new_process(function: Callable[..., Any], *values: Any) -> Any:
    """So that nothing is left warm by an earlier measurement."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *values).result()


def command_cost(command: Sequence[object], **environment: str) -> Cost:
    """A child's peak memory starts at its parent's, so the caller must be small."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, env=os.environ | environment)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak / 1e6)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for cells in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, cells)) + " |")
    print(flush=True)
