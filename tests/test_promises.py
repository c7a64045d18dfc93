"""What holds in every mode, whatever the text."""

import os
import random
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import termino
from termino.document import Document, Entity
from termino.text import tokens

CORPUS = Path(__file__).parent.parent / "examples" / "corpus"
NOTES = [path.read_text("utf-8") for path in sorted(CORPUS.glob("*.txt"))]
ODDMENTS = [
    *"\n\r\t\0 ()[]?:;,./-+'’#%é́İßﬁ\u00ad\u200b\ud800😀肺²",
    "\r\n",
    "\n\n",
    "'s",
    " and ",
    " of the ",
    "no ",
    "PE",
    "3/7",
]


@pytest.fixture(scope="module", params=["exact", "rules", "hybrid"])
def pipeline(request, builtin):
    return termino.Pipeline(builtin, mode=request.param)


def scrambled(seed):
    chance = random.Random(seed)
    words = chance.choice(NOTES).split(" ")
    start = chance.randrange(len(words))
    pieces = [word + " " * (chance.random() < 0.8) for word in words[start : start + chance.choice([0, 1, 2, 4, 30])]]
    for _ in range(chance.randrange(4)):
        pieces.insert(chance.randint(0, len(pieces)), chance.choice(ODDMENTS))
    return "".join(pieces)


def findings(document):
    return document.entities, document.relations


def assert_sound(document):
    entities = {entity.id: entity for entity in document.entities}
    assert len(entities) == len(document.entities)
    for entity in document.entities:
        assert 0 <= entity.start < entity.end <= len(document.text)
        assert entity.text == document.text[entity.start : entity.end]
        if entity.parent:
            assert entities[entity.parent].start <= entity.start < entity.end <= entities[entity.parent].end
    for relation in document.relations:
        assert relation.arg1 != relation.arg2
        assert {relation.arg1, relation.arg2} <= entities.keys()


def test_any_text_gives_the_same_sound_result_alone_or_in_a_batch(pipeline):
    texts = [*map(scrambled, range(int(os.environ.get("TERMINO_FUZZ", 250)))), *ODDMENTS, *NOTES[::8]]
    for text, document in zip(texts, pipeline.pipe(texts), strict=True):
        assert_sound(document)
        assert findings(pipeline(text)) == findings(document), repr(text)


def test_given_entities_are_kept_wherever_they_lie(builtin, pipeline):
    given = termino.Pipeline(builtin, mode=pipeline.mode, given_entities=True)
    chance, documents = random.Random(0), []
    for text in filter(None, map(scrambled, range(300))):
        spans = [sorted(chance.sample(range(len(text) + 1), 2)) for _ in range(chance.randrange(4))]
        types = chance.choices(list(builtin.schema.entities), k=len(spans))
        entities = [Entity(f"G{n}", a, b, text[a:b], types[n]) for n, (a, b) in enumerate(spans)]
        documents.append(Document("d", text, entities))
    for source, result in zip(documents, given.pipe(documents), strict=True):
        assert_sound(result)
        kept = {(e.id, e.start, e.end, e.type) for e in result.entities if e.id.startswith("G")}
        assert kept == {(e.id, e.start, e.end, e.type) for e in source.entities}


@pytest.mark.parametrize("text", ["", " \r\n\t"])
def test_an_empty_note_gives_an_empty_result(pipeline, text):
    assert findings(pipeline(text)) == ([], [])


def test_threads_get_the_same_results(pipeline):
    with ThreadPoolExecutor(4) as threads:
        shared = list(threads.map(pipeline, NOTES[:20]))
    assert list(map(findings, shared)) == list(map(findings, pipeline.pipe(NOTES[:20])))


def test_the_hash_seed_changes_nothing(builtin):
    command = [sys.executable, "-m", "termino", "annotate", str(CORPUS)]
    runs = [subprocess.check_output(command, env={**os.environ, "PYTHONHASHSEED": seed}) for seed in "12"]
    assert runs[0] == runs[1]
    assert runs[0].count(b"\n") >= len(NOTES)


def test_annotating_opens_no_socket(builtin, monkeypatch):
    monkeypatch.setattr(socket.socket, "__init__", lambda *_, **__: pytest.fail("a socket was opened"))
    assert termino.Pipeline()("No pnuemonia.").entities[-1].negated


def test_a_note_past_the_limit_is_refused(pipeline):
    with pytest.raises(termino.TerminoError, match="past the limit of 10,000,000"):
        pipeline("a" * (tokens.MAX_NOTE_CHARACTERS + 1))
