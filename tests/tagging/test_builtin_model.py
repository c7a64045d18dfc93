import pytest

import termino
from termino.lexicon.additions import Additions
from termino.model import BUILTIN_FOLDER
from termino.resources import DATA

EXAMPLES = DATA.parent / "examples" / "corpus"


@pytest.fixture(scope="module")
def hybrid(builtin):
    return termino.Pipeline(builtin)


def added(document):
    return [(entity.text, entity.type) for entity in document.entities if entity.method == "crf"]


def test_the_default_is_hybrid_but_for_a_users_lexicon(hybrid, make_lexicon):
    lexicon = make_lexicon(("C1", "gout"))
    assert (hybrid.mode, termino.Pipeline(lexicon).mode) == ("hybrid", "rules")
    assert termino.Pipeline(lexicon, mode="hybrid")("No gout.").entities[1].concept == "C1"


def test_it_adds_what_the_lexicon_lacks(hybrid, rules):
    text = "The patient underwent laparoscopic cholezorbostomy."
    assert rules(text).entities == []
    assert added(hybrid(text)) == [("cholezorbostomy", "Intervention")]


def test_a_blocked_term_is_not_added(builtin):
    pipeline = termino.Pipeline(builtin, additions=Additions(blocked=["cholezorbostomy"]))
    assert pipeline("The patient underwent laparoscopic cholezorbostomy.").entities == []


def test_names_dates_and_everyday_words_are_not_added(hybrid):
    assert added(hybrid("Seen by Dr. Zorbectomy on 04/23/08. The case was closed with no problem.")) == []


def test_it_keeps_every_mention_of_the_rules(hybrid, rules):
    texts = [path.read_text(encoding="utf-8") for path in sorted(EXAMPLES.glob("*.txt"))]
    for ours, theirs in zip(hybrid.pipe(texts), rules.pipe(texts), strict=True):
        kept, wanted = (
            {(each.start, each.end, each.type, each.concept) for each in side.entities if each.type != "Negation"}
            for side in (ours, theirs)
        )
        assert kept >= wanted


def test_the_shipped_files_are_small():
    assert sum(path.stat().st_size for path in BUILTIN_FOLDER.iterdir()) < 10_000_000


def test_a_side_is_still_shared_along_a_list(hybrid):
    document = hybrid("Pain in the left middle finger and wrist.")
    text = {entity.id: entity.text for entity in document.entities}
    assert ("left", "wrist") in {(text[relation.arg1], text[relation.arg2]) for relation in document.relations}
