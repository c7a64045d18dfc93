"""`termino benchmark`."""

import json
import time
from itertools import islice
from typing import Any

import click

from termino.cli.corpus import json_option
from termino.cli.options import input_options, pipeline_options
from termino.errors import TerminoError


@click.command()
@input_options
@click.option("--notes", "most", type=click.IntRange(1), default=5000, show_default=True, help="Use this many at most.")
@json_option
@pipeline_options
def benchmark(source: dict[str, Any], most: int, as_json: bool, **settings: Any) -> None:
    """Measure each stage's throughput on your own notes and lexicon: one pass, on one core."""
    from termino.evaluation.display import table
    from termino.inputs import read_notes
    from termino.matching.exact import Matcher
    from termino.pipeline.pipeline import Pipeline
    from termino.progress import progress

    notes = list(islice(read_notes(**source, annotated=settings["given_entities"]), most))
    if not (words := sum(len(note.text.split()) for note in notes)):
        raise TerminoError("the input has no words to measure with")

    started = time.perf_counter()
    pipeline = Pipeline(**settings)
    matcher = Matcher(pipeline.lexicon)
    loading = time.perf_counter() - started

    started = time.thread_time()
    matcher.match(note.text for note in notes)
    alone = time.thread_time() - started

    started = time.thread_time()
    entities = sum(len(note.entities) for note in progress(pipeline.pipe(notes), "Annotating", "notes", len(notes)))
    seconds = {**pipeline.seconds, "whole pipeline": time.thread_time() - started, "exact matcher alone": alone}

    rates = {stage: round(words / max(taken, 1e-6)) for stage, taken in seconds.items()}
    if as_json:
        counts = {"mode": pipeline.mode, "notes": len(notes), "words": words, "entities": entities}
        click.echo(
            json.dumps(counts | {"load_seconds": loading, "seconds": seconds, "words_per_second": rates}, indent=2)
        )
    else:
        click.echo(f"{len(notes):,} notes, {words:,} words, {entities:,} entities in {pipeline.mode} mode.")
        click.echo(f"Loading took {loading:.2f} s.\n")
        rows = [(stage, f"{taken:.3f}", rates[stage]) for stage, taken in seconds.items()]
        click.echo(table(["Stage", "CPU seconds", "Words a second"], rows))
