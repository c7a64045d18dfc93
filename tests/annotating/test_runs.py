import json
import multiprocessing
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pyarrow.parquet
import pytest

from termino import Document, Pipeline
from termino.inputs import Notes
from termino.io.staging import StagingDirectory
from termino.outputs import format_of, writer_class
from termino.outputs.chunks import Chunk
from termino.outputs.writer import Options
from termino.runs import Run, workers
from termino.runs.annotator import Recipe

# Two of these fill a batch.
NOTES = [{"id": str(n), "text": f"No pneumonia. Cough for {n} days.".ljust(100_000), "ward": n} for n in range(9)]


def ids_in(path):
    return [json.loads(line)["id"] for line in Path(path).read_bytes().splitlines()]


def contents(name):
    path = Path(name)
    if path.is_dir():
        return {file.name: file.read_bytes() for file in path.iterdir()}
    if path.suffix == ".db":
        with closing(sqlite3.connect(path)) as database:
            return list(database.iterdump())
    files = sorted(Path().glob(f"{path.name.partition('.')[0]}.*"))
    return [pyarrow.parquet.read_table(file) if path.suffix == ".parquet" else file.read_bytes() for file in files]


@pytest.fixture
def interrupted(annotate, monkeypatch):
    """Stops a run after it has written a third batch, of which the checkpoint knows nothing."""

    def run(notes, output):
        save = StagingDirectory.write_checkpoint

        def save_or_stop(self, checkpoint):
            if checkpoint["tally"]["read"] > 4:
                raise KeyboardInterrupt
            save(self, checkpoint)

        with monkeypatch.context() as patch:
            patch.setattr("termino.runs.run.CHECKPOINT_SECONDS", 0)
            patch.setattr(StagingDirectory, "write_checkpoint", save_or_stop)
            assert annotate(notes, "-o", output).exit_code == 130

    return run


@pytest.mark.parametrize("ending", ["jsonl", "csv.gz", "parquet", "db", "omop.csv", "brat"])
def test_a_resumed_run_equals_an_unbroken_one(annotate, interrupted, jsonl, ending):
    notes = jsonl(NOTES[0], "not json", *NOTES[1:])
    assert annotate(notes, "-o", f"whole.{ending}").exit_code == 3
    interrupted(notes, f"out.{ending}")
    assert [path.name for path in Path().glob("out*")] == [f"out.{ending}.partial"]
    result = annotate(notes, "-o", f"out.{ending}", "--resume")
    assert "Resuming after 4 notes" in result.stderr
    assert (result.exit_code, "skipped: 1" in result.stderr) == (3, True)
    assert contents(f"out.{ending}") == contents(f"whole.{ending}")


def test_a_killed_run_leaves_the_old_output_and_is_resumed(annotate, jsonl, small_lexicon):
    notes = jsonl(*NOTES[:6], "not json", *NOTES[6:])
    annotate("-", "-o", "out.jsonl", stdin="Cough.")
    dies_at_the_bad_line = """if True:
        import os, termino.cli.annotate, termino.cli as cli, sys
        sys.modules["termino.cli.annotate"]._report = lambda message: os._exit(9)
        cli.main()"""
    arguments = ["annotate", notes, "-o", "out.jsonl", "--lexicon", small_lexicon]
    assert subprocess.run([sys.executable, "-c", dies_at_the_bad_line, *arguments]).returncode == 9
    assert ids_in("out.jsonl") == ["stdin"]
    assert "Resuming after" in annotate(notes, "-o", "out.jsonl", "--resume").stderr
    assert ids_in("out.jsonl") == [note["id"] for note in NOTES]


def test_resuming_is_refused_after_a_change(annotate, interrupted, jsonl):
    interrupted(jsonl(*NOTES), "out.jsonl")
    resume = ["notes.jsonl", "-o", "out.jsonl", "--resume"]
    assert "--mode has changed" in annotate(*resume, "--mode", "exact").stderr
    assert "columns has changed" in annotate(*resume, "--keep", "").stderr
    jsonl(*NOTES[:-1], NOTES[-1] | {"id": "9"})
    assert "the input has changed" in annotate(*resume).stderr
    jsonl(*NOTES)
    assert "Resuming after 4" in annotate(*resume).stderr


def test_a_stopped_run_is_discarded_only_on_request(annotate, interrupted, jsonl):
    interrupted(jsonl(*NOTES), "out.jsonl")
    staged_files = contents("out.jsonl.partial")
    result = annotate("notes.jsonl", "-o", "out.jsonl")
    assert result.exit_code == 1
    assert "--resume" in result.stderr and "--force" in result.stderr
    assert contents("out.jsonl.partial") == staged_files
    assert "Discarding the stopped run" in annotate("notes.jsonl", "-o", "out.jsonl", "--force").stderr
    assert ids_in("out.jsonl") == [note["id"] for note in NOTES]
    assert not Path("out.jsonl.partial").exists()


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet", "db", "html", "brat"])
def test_the_files_of_a_stopped_run_are_private(interrupted, jsonl, suffix):
    interrupted(jsonl(*NOTES), f"out.{suffix}")
    staging = Path(f"out.{suffix}.partial")
    assert {path.stat().st_mode & 0o077 for path in [staging, *staging.iterdir()]} == {0}


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_resumed_table_has_late_columns_and_repeated_ids(annotate, interrupted, jsonl, suffix):
    notes = jsonl(*NOTES[:2], NOTES[2] | {"bed": 1}, *NOTES[3:8], NOTES[0] | {"team": "A"})
    annotate(notes, "-o", f"whole.{suffix}")
    interrupted(notes, f"out.{suffix}")
    assert annotate(notes, "-o", f"out.{suffix}", "--resume", "--jobs", 2).exit_code == 0
    assert contents(f"out.{suffix}") == contents(f"whole.{suffix}")


def test_a_file_created_during_a_run_is_not_replaced(annotate, jsonl, monkeypatch):
    annotate_batch = Pipeline.annotate_batch

    def create_file_and_annotate(self, notes):
        Path("out.jsonl").write_text("mine")
        return annotate_batch(self, notes)

    with monkeypatch.context() as patch:
        patch.setattr(Pipeline, "annotate_batch", create_file_and_annotate)
        assert annotate(jsonl(*NOTES[:2]), "-o", "out.jsonl").exit_code == 1
    assert Path("out.jsonl").read_text() == "mine"
    Path("out.jsonl").unlink()
    assert "Resuming after 2" in annotate("notes.jsonl", "-o", "out.jsonl", "--resume").stderr
    assert ids_in("out.jsonl") == ["0", "1"]


def test_two_jobs_write_what_one_does(annotate, jsonl):
    notes = jsonl(*NOTES)
    assert annotate(notes, "-o", "one.db").exit_code == annotate(notes, "-o", "two.db", "--jobs", 2).exit_code == 0
    assert contents("one.db") == contents("two.db")
    assert not multiprocessing.active_children()


def test_the_work_of_a_dead_process_is_done_again(small_lexicon):
    def chunks():
        for number in range(6):
            if number == 4:
                (process,) = multiprocessing.active_children()
                process.kill()
            yield Chunk([Document(str(number), "Cough.")])

    outcomes = workers.annotate_in_processes(chunks(), Recipe({"lexicon": small_lexicon}, "jsonl", Options()), 1)
    lines = [piece[0] for _, outcome in outcomes for piece in outcome.pieces]
    assert [json.loads(line)["id"] for line in lines] == list("012345")


def test_a_note_that_breaks_the_pipeline_is_skipped_without_being_quoted(annotate, jsonl, monkeypatch):
    whole = Pipeline.annotate_batch

    def breaking(self, notes):
        return whole(self, [int(note.text) if note.id == "b" else note for note in notes])

    monkeypatch.setattr(Pipeline, "annotate_batch", breaking)
    result = annotate(jsonl(*({"id": id_, "text": "Secret cough."} for id_ in "abc")), "-o", "out.jsonl")
    assert (result.exit_code, ids_in("out.jsonl")) == (3, ["a", "c"])
    assert "Skipped note 'b': termino failed on it (ValueError" in result.stderr
    assert "Secret" not in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["notes.jsonl", "missing.txt"], "missing.txt: no such file or folder"),
        (["notes.jsonl", "headless.csv"], "headless.csv: no header row"),
        (["bad.jsonl"], "no note could be annotated"),
        (["out.jsonl"], "this run reads it"),
        (["notes.jsonl", "--lexicon", "missing.db"], "no such lexicon"),
        (["-", "--resume"], "not from a pipe"),
    ],
)
def test_a_failed_run_says_why_and_leaves_the_old_output(annotate, jsonl, arguments, message):
    for name, line in {"notes.jsonl": NOTES[0], "bad.jsonl": "{", "headless.csv": "1,2", "out.jsonl": "old"}.items():
        jsonl(line, name=name)
    result = annotate(*arguments, "-o", "out.jsonl", "--force")
    assert result.exit_code == 1
    assert message in result.stderr.splitlines()[-1]
    assert Path("out.jsonl").read_text() == "old\n"
    assert not Path("out.jsonl.partial").exists()


def test_an_output_inside_the_input_folder_is_not_read(annotate, jsonl):
    jsonl({"id": "a", "text": "Cough."})
    for _ in range(2):
        assert annotate(".", "-o", "out.jsonl").exit_code == 0
    assert ids_in("out.jsonl") == ["a"]


def test_two_runs_do_not_share_an_output(annotate, jsonl, tmp_path):
    with StagingDirectory(tmp_path.resolve() / "out.jsonl").acquire():
        assert "another run is writing" in annotate(jsonl(NOTES[0]), "-o", "out.jsonl").stderr


def test_the_ending_chooses_the_writer(annotate, jsonl):
    assert writer_class(format_of(Path("A.OMOP.CSV"))).__name__ == "NoteNlpWriter"
    assert "the ending names no format" in annotate(jsonl(NOTES[0]), "-o", "out.doc").stderr


def test_the_bar_knows_how_many_notes_there_are(small_lexicon, jsonl, tmp_path, monkeypatch):
    totals = {}

    def progress(items, label, unit, total=None):
        totals[label] = total
        return items

    jsonl({"text": "One."}, "not json", {"text": "Two."})
    (tmp_path / "a.txt").write_text("Three.")
    (tmp_path / "b.csv").write_text('text\n"Four,\nwrapped."\n')
    monkeypatch.setattr("termino.runs.run.progress", progress)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    tally = Run(Notes([tmp_path]), tmp_path / "out.db", "sqlite", {"lexicon": small_lexicon}, print)()
    assert (totals["Annotating"], tally.written, tally.skipped) == (4, 4, 1)
