import json

import pytest

import termino
from termino.errors import InputError
from termino.lexicon.additions import AddedTerm, Additions

FILE = """\
# Ward 9
[terms]
chest infection = PNA
coronary = heart attack      # a term will do for an id
old lung fever = OLD-PNA
Rockwood score = LOCAL:1
frailty scale = LOCAL:1 | investigation
chill = RIGOR
cold = URI

[blocked]
ache
pain clinic
MS

[abbreviations]
CAP = pneumonia
#CP = chest pain
cfs = frailty scale
MI = motivational interviewing

[words]
Apixaban
edoxaban = 1,200
"""


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("additions") / "ward.txt"
    path.write_text(FILE)
    return path


@pytest.fixture(scope="module")
def lexicon(tiny, file):
    return termino.Lexicon(tiny.path, additions=file)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Chest infections, lung infection", [("Chest infections", "PNA"), ("lung infection", "PNA")]),
        ("a coronary; old lung fever", [("coronary", "MI"), ("old lung fever", "PNA")]),
        ("Rockwood score, CFS", [("Rockwood score", "LOCAL:1"), ("CFS", "LOCAL:1")]),
        ("chill, cold", [("chill", "RIGOR"), ("cold", "URI")]),
        ("Aches and pain", [("pain", "PAIN")]),
        ("seen in pain clinics", []),
        ("chest pain clinic", [("chest pain", "CP")]),
        ("MS means multiple sclerosis", [("multiple sclerosis", "MS")]),
        ("Has CAP and a cap, #CP", [("CAP", "PNA"), ("#CP", "CP")]),
        ("Had MI today", []),
        ("", []),
    ],
)
def test_matching(lexicon, text, expected):
    hits = termino.Matcher(lexicon).match(["pain", text])
    found = [(text[s:e], c) for doc, s, e, c in zip(hits.doc, hits.start, hits.end, hits.concept, strict=True) if doc]
    assert found == expected
    assert [candidates[0] for candidates in hits.candidates] == list(hits.concept)


@pytest.mark.parametrize("mode", ["exact", "rules"])
def test_the_pipeline_takes_them(tiny, file, mode):
    pipeline = termino.Pipeline(tiny, mode=mode, additions=file)
    entities = pipeline("Rockwood score noted. Coronary and aches. Pain clinic. Had MI and MS.").entities
    assert [(e.text, e.concept, e.name, e.type) for e in entities if e.concept] == [
        ("Rockwood score", "LOCAL:1", "frailty scale", "Investigation"),
        ("Coronary", "MI", "Myocardial infarction", "Condition"),
    ]
    assert tiny.lookup("coronary") is None


def test_the_command_takes_them(tiny, file, run, tmp_path):
    (tmp_path / "note.jsonl").write_text('{"id": "1", "text": "A chest infection."}\n')
    result = run("annotate", tmp_path / "note.jsonl", "--lexicon", tiny.path, "--additions", file)
    assert json.loads(result.stdout)["entities"][0]["concept"] == "PNA"


def test_looking_up(lexicon):
    assert lexicon.lookup("chills").candidates == ("RIGOR",)
    assert lexicon.lookup("coronary").term == "coronary"
    assert lexicon.lookup("ache") is lexicon.lookup("MI") is None
    assert [text for text in ("Aches", "pain", "MS", "ms", "an ache", "") if lexicon.is_blocked(text)] == [
        "Aches",
        "MS",
    ]
    assert lexicon.additions.words == {"apixaban": 1, "edoxaban": 1200}
    assert lexicon.search("coronary") == [("MI", "Myocardial infarction", "Condition", "coronary", 1.0, "added")]
    assert lexicon.search("ache")[0].status == "blocked"
    assert lexicon.show("LOCAL:1").synonyms == ["Rockwood score", "cfs"]


def test_no_file_means_no_work(tiny):
    assert (tiny.additions, tiny.overlay, tiny.is_blocked("ache")) == (Additions(), None, False)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows(tmp_path, encoding):
    text = "[Terms]\r\n\tMénière’s\xa0syndrome=MEN \r\n\r\n[ BLOCKED ]\r\nache"
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert Additions.read(tmp_path / "a.txt") == Additions([AddedTerm("Ménière’s syndrome", "MEN")], ["ache"])


def test_what_is_written_is_read_back(tmp_path):
    odd = ["a = b", "[terms]", "# NOF", "x | y", "back\\slash", "#", "fracture #", "a ## b", "é\\="]
    additions = Additions([AddedTerm(t, t, t) for t in odd], odd, dict(zip(odd, odd, strict=True)), {"ab": 1, "c": 7})
    additions.write(tmp_path / "a.txt", {"a = b": "seen\ntwice", "#": "once"})
    assert Additions.read(tmp_path / "a.txt") == additions


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ache", "line 1: this line needs a heading"),
        ("\n[block]", r"line 2: no heading \[block\]; the choices are \[terms\]"),
        ("[terms]\nflu", r"line 2: a line under \[terms\] looks like"),
        ("[terms]\nflu =", r"line 2: a line under \[terms\]"),
        ("[blocked]\nflu = PNA", r"line 2: a line under \[blocked\]"),
        ("[words]\nflu = many", r"line 2: a line under \[words\]"),
        ("[abbreviations]\nPE = a\nPE = b", "line 3: PE already stands for 'a'"),
        ("[terms]\n\nflu = PNEU", "line 3: the lexicon has no concept or term 'PNEU'.*add its type"),
        ("[terms]\nflu = X | Illness", "line 2: no type 'Illness'; the choices are Condition"),
        ("[terms]\nflu = chill", r"line 2: 'chill' names several concepts; give the id of one: URI \(Common cold\)"),
    ],
)
def test_a_fault_names_its_line(tiny, tmp_path, text, message):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(InputError, match=rf"a\.txt, {message}"):
        termino.Lexicon(tiny.path, tmp_path / "a.txt")
