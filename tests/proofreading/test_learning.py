import json

from click.testing import CliRunner

from termino.cli import main
from termino.lexicon.additions import Additions


def test_learning_counts_words_proposes_meanings_and_leaves_out_names(tmp_path):
    texts = ["Ward round quality check (WRQC) done. Fever, pnuemonia.", "WRQC done. Fever. pnuemonia Zbigniew"]
    texts += ["WRQC: fever, pneumonia and pnuemonia.", *["pneumonia"] * 20]
    notes, output = tmp_path / "notes.jsonl", tmp_path / "local.txt"
    notes.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    command = ["lexicon", "learn", str(notes), "-o", str(output)]
    assert CliRunner().invoke(main, command).exit_code == 0

    written = output.read_text()
    assert "# WRQC = ward round quality check" in written
    assert "# pnuemonia = pneumonia  # 3 times in 3 notes" in written
    assert "zbigniew" not in written.lower()
    assert Additions.read(output) == Additions(words={"pneumonia": 21, "fever": 3})


def test_the_proofread_command_lists_readings():
    result = CliRunner().invoke(main, ["proofread", "-"], input="c/o pnuemonia today")
    assert [(row["start"], row["reading"]) for row in map(json.loads, result.stdout.splitlines())] == [
        (0, "complains of"),
        (4, "pneumonia"),
    ]
