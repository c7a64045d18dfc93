"""Seeded damage to every format that we parse gives a result or one of our own errors, never a traceback.

TERMINO_FUZZ sets the number of damaged copies of each sample, for a longer run.
"""

import io
import json
import os
import random
import re
import runpy
import shutil
import tempfile
import zipfile
from pathlib import Path

import pytest

import termino
from build_lexicon.build import build_lexicon
from build_lexicon.options import Options
from termino.corpora import read_corpus
from termino.resources import DATA
from termino.schema import Schema

ROUNDS = int(os.environ.get("TERMINO_FUZZ", 25))
INSERTS = [*'\t\n|",;:=[]{}<>\\ -0', "\r\n", "-1", "99999999999999999999", "null", "[]", "{}", "1.5", "é", "\0", "true"]


def samples_of(test_file):
    return runpy.run_path(str(Path(__file__).parent / test_file))


def snomed_files():
    rf2 = samples_of("build/test_rf2.py")
    package = rf2["Package"]()
    package.concept(rf2["ROOT"], "Root (root)")
    package.concept(rf2["FINDING"], "Clinical finding (finding)", rf2["ROOT"])
    package.concept("101", "Edema (disorder)", rf2["FINDING"])
    package.term("101", "Edema", us=rf2["PREFERRED"])
    return package.files()


corpora, releases, umls = map(
    samples_of, ["corpora/test_corpus_readers.py", "build/test_other_releases.py", "build/test_rrf.py"]
)
NOTE = {"id": 1, "text": "No fever.", "entities": [{"id": "T1", "start": 3, "end": 8, "type": "Condition"}]}


def build(folder):
    build_lexicon([folder], folder.with_suffix(".db"), options=Options(parents=True))


def read_notes(folder):
    list(termino.read_notes(folder, annotated=True))


def saved_by(write):
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder, "table"))
        return Path(folder, "table").read_bytes()


def workbook_parts():
    with zipfile.ZipFile(io.BytesIO(saved_by(tables["a.xlsx"]))) as book:
        return {name: book.read(name) for name in book.namelist() if "theme" not in name}


def read_workbook(folder):
    packed = Path(shutil.make_archive(folder, "zip", folder))
    list(termino.read_notes(packed.rename(folder.with_suffix(".xlsx"))))


tables = samples_of("annotating/test_inputs.py")["SAVED"]
TRIGGER = {"text": [["eased"]], "start": [[8]]}
EVENT = {"event_type": "Effect", "Trigger": TRIGGER, "Treatment": {"Drug": {"text": [["Aspirin"]], "start": [[0]]}}}
MEDIC = "# DiseaseName DiseaseID AltDiseaseIDs ParentIDs TreeNumbers Synonyms\nGout MESH:D1  MESH:C C5 Podagra\n"
MEDIC = re.sub("(?<!#) ", "\t", MEDIC)
RENAMING = (DATA / "schemas/corpora/maccrobat.toml").read_bytes()
SAMPLES = {
    "phee": ({"a.json": json.dumps({"context": "Aspirin eased", "annotations": [{"events": [EVENT]}]})}, read_corpus),
    "gsc": ({"a.tsv": "1\nShort stature.\n0\t13\tShort stature\tHP:1\n\n2\nWell.\n"}, read_corpus),
    "medic": ({"a.tsv": MEDIC}, build),
    "notes-xlsx": (workbook_parts(), read_workbook),
    "notes-parquet": ({"a.parquet": saved_by(tables["a.parquet"])}, read_notes),
    "notes-sqlite": ({"a.db": saved_by(tables["a.db"])}, read_notes),
    "notes-gzip": ({"a.csv.gz": tables["a.csv.gz"]}, read_notes),
    "notes-list": ({"a.json": json.dumps([NOTE, NOTE], indent=1)}, read_notes),
    "renaming": ({"a": RENAMING}, lambda folder: Schema.load(folder / "a")),
    **{name: (files, read_corpus) for name, files in (corpora["WITH_RELATIONS"] | corpora["SPANS_ONLY"]).items()},
    "rrf": (umls["FILES"], build),
    "rrf-zip": ({"umls.zip": umls["full_release"]()}, lambda folder: build(folder / "umls.zip")),
    "rf2": (snomed_files(), build),
    "omop": (releases["OMOP"], build),
    "obo": ({"a.obo": releases["OBO"]}, build),
    "mesh": ({"desc.xml": releases["MESH"]}, build),
    "terms": ({"a.csv": 'id,term,type,codes\n007,"Pain, Chest",Condition,ICD10:R07\n8,gout,Condition,\n'}, build),
    "notes-jsonl": ({"a.jsonl": json.dumps(NOTE) + "\n"}, read_notes),
    "notes-csv": ({"a.csv": 'id,text\n1,"No fever,\nor cough"\n2,Gout\n'}, read_notes),
    "additions": (
        {"a": "[terms]\nbad toe = L:1 | Condition\n[blocked]\ncold\n[abbreviations]\nBT = bad toe\n[words]\ntoe = 2\n"},
        None,
    ),
    "schema": (
        {"a": '[entities.A]\nroles = ["drug"]\nmesh = ["D"]\n[relations.r]\narg1 = ["A"]\narg2 = ["A"]\n'},
        lambda folder: Schema.load(folder / "a"),
    ),
}


def damaged(data, chance):
    pieces = re.findall(rb"\w+|.", data, re.DOTALL) or [b""]
    at = chance.randrange(len(pieces))
    insert = chance.choice(INSERTS).encode()
    how = chance.choice(["cut", "drop", "drop", "replace", "replace", "replace", "insert", "swap", "repeat"])
    match how:
        case "cut":
            del pieces[at:]
        case "drop":
            del pieces[at : at + chance.choice([1, 1, 3, 10])]
        case "replace":
            pieces[at] = insert
        case "insert":
            pieces.insert(at, insert)
        case "swap":
            pieces[at] = chance.choice(pieces)
        case "repeat":
            pieces[at:at] = pieces[at : at + 12]
    return b"".join(pieces)


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_is_read_or_refused(name, tmp_path, make_lexicon):
    files, read = SAMPLES[name]
    if read is None:
        lexicon = make_lexicon(("C1", "cold"))

        def read(folder):
            termino.Pipeline(lexicon, additions=folder / "a")("BT and a cold")

    files = {path: data if isinstance(data, bytes) else data.encode() for path, data in files.items()}

    def written(number, contents):
        for path, data in contents.items():
            (tmp_path / number / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / number / path).write_bytes(data)
        return tmp_path / number

    read(written("whole", files))
    chance, refusals = random.Random(name), []
    for number in range(ROUNDS):
        victim = chance.choice(sorted(files))
        try:
            read(written(str(number), files | {victim: damaged(files[victim], chance)}))
        except termino.TerminoError as error:
            refusals.append(str(error))
    assert all(message.strip() for message in refusals)


@pytest.mark.parametrize(("name", "file", "texts"), [("brat", "n.ann", 0), ("pubtator", "n.txt", 2)])
def test_every_line_of_annotation_is_kept_or_reported(name, file, texts, tmp_path):
    files, chance = SAMPLES[name][0], random.Random(name)
    lines = files[file].encode().splitlines(keepends=True)
    for path, text in files.items():
        (tmp_path / path).write_text(text)
    for _ in range(ROUNDS * 4):
        place = chance.randrange(texts, len(lines))
        changed = [*lines[:place], damaged(lines[place].rstrip(), chance) + b"\n", *lines[place + 1 :]]
        (tmp_path / file).write_bytes(b"".join(changed))
        try:
            corpus = read_corpus(tmp_path / file)
        except termino.TerminoError:
            continue
        [note] = corpus.documents
        kept = [*note.entities, *note.relations, *note.metadata.get("concept_relations", ())]
        assert len(kept) + len(corpus.report.losses) >= sum(bool(line.strip()) for line in changed[texts:]), changed
