import re
from pathlib import Path

import pytest

import termino
from termino.document import Document, Entity
from termino.errors import InputError


def read_cases(name):
    """(note, [(key, value)]) for each case of a file in tests/cases."""
    cases = []
    for line in (Path(__file__).parent / "cases" / name).read_text("utf-8").splitlines():
        if line.startswith(" "):
            cases[-1][1].append(line.strip().split(": ", 1))
        elif line and not line.startswith("#"):
            cases.append((line, []))
    return [pytest.param(*case, id=case[0][:50]) for case in cases]


def triples(document):
    texts = {entity.id: entity.text for entity in document.entities}
    return {(relation.type, texts[relation.arg1], texts[relation.arg2]) for relation in document.relations}


def given(text, *entities):
    spans = [(text.index(words), words, kind) for words, kind in entities]
    return Document("1", text, [Entity(f"G{at}", at, at + len(words), words, kind) for at, words, kind in spans])


@pytest.mark.parametrize(("note", "expected"), read_cases("relations.txt"))
def test_relations(rules, note, expected):
    found = triples(rules(note))
    for relation, pairs in expected:
        for pair in pairs.split(", "):
            first, sign, second = re.split(r" ([>/]) ", pair)
            assert ((relation, first, second) in found) == (sign == ">"), (relation, pair, found)


@pytest.mark.parametrize(("note", "expected"), read_cases("signals.txt"))
def test_signals(rules, note, expected):
    entities = rules(note).entities
    for key, wanted in expected:
        if key in rules.schema.entities:
            assert (" | ".join(entity.text for entity in entities if entity.type == key) or "-") == wanted
        else:
            [entity] = [entity for entity in entities if entity.text == key]
            for field, value in (part.split("=") for part in wanted.split(", ")):
                assert (getattr(entity, field) or "-") == value


def test_a_note_is_read_the_same_alone_and_among_others(rules):
    notes = [case.values[0] for name in ("relations.txt", "signals.txt") for case in read_cases(name)][::2]
    notes += ["", "rash on the", "left", "forearm", "BP", "120/80", "aspirin", "75 mg"]
    for note, together in zip(notes, rules.pipe(notes), strict=True):
        alone = rules(note)
        assert (together.entities, together.relations) == (alone.entities, alone.relations)


def test_every_relation_fits_the_schema(rules):
    for document in rules.pipe(case.values[0] for case in read_cases("relations.txt")):
        types = {entity.id: entity.type for entity in document.entities}
        for relation in document.relations:
            allowed = rules.schema.relations[relation.type]
            assert types[relation.arg1] in allowed.arg1 and types[relation.arg2] in allowed.arg2


def test_an_endless_list_gives_few_links_for_each_mention(rules):
    document = rules("rash and cough in the arm and leg and CT shows " * 300)
    assert 0 < len(document.relations) < 3 * len(document.entities)


def test_given_entities_gain_only_the_signals_that_they_lack(builtin):
    pipeline = termino.Pipeline(builtin, mode="rules", given_entities=True)
    text = "A wibble on the left upper zork and right arm. The ECG is normal."
    entities = [("wibble", "Condition"), ("zork", "Locus"), ("arm", "Locus"), ("ECG", "Investigation")]
    document = pipeline(given(text, *entities))
    assert {entity.text for entity in document.entities} == {*dict(entities), "left", "upper", "right"}
    assert {("has_location", "wibble", "zork"), ("laterality_modifies", "left", "zork")} <= triples(document)
    with_a_side = pipeline(given(text, *entities, ("right", "Laterality")))
    assert [entity.text for entity in with_a_side.entities if entity.type == "Laterality"] == ["right"]


def test_a_side_inside_a_given_site_qualifies_it(builtin):
    document = termino.Pipeline(builtin, mode="rules", given_entities=True)(
        given("The left lung.", ("left lung", "Locus"))
    )
    assert triples(document) == {("laterality_modifies", "left", "left lung")}


def test_users_add_words_and_patterns(builtin, tmp_path):
    path = tmp_path / "rules.toml"
    path.write_text(
        """
        [signal_words]
        short_side = ["sinister"]
        [relation_words]
        shows = ["betrays"]
        [relation_patterns]
        has_indication = ["[arg1 drug] 'tackles' [arg2 condition]"]
        """
    )
    document = termino.Pipeline(builtin, mode="rules", rules=path)(
        "ECG betrays tachycardia. Aspirin tackles gout. Sinister knee."
    )
    assert triples(document) == {
        ("has_finding", "ECG", "tachycardia"),
        ("has_indication", "Aspirin", "gout"),
        ("laterality_modifies", "Sinister", "knee"),
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[relation_words]\nshwos = ["x"]', "unknown 'shwos'"),
        ('[relation_patterns]\nhas_colour = ["[arg1 drug]"]', "unknown 'has_colour'"),
        ('[relation_patterns]\nhas_target = ["[arg1 test] near [arg2 site]"]', "single quotes"),
        ('[relation_patterns]\nhas_target = ["[arg1 test] word* [arg2 site]"]', "out of place"),
        ('[relation_patterns]\nhas_target = ["[arg1 test] word{0,99} [arg2 site]"]', "more than 12"),
        ('[relation_patterns]\nhas_target = ["[arg1 test (word [arg2 site]"]', "has_target pattern"),
        ('[signal_patterns]\nside = ["word"]', r"no \[side"),
        ('[signal_macros]\nplace = ["place word"]', "contains itself"),
    ],
)
def test_a_faulty_rule_is_refused(builtin, tmp_path, content, message):
    path = tmp_path / "rules.toml"
    path.write_text(content)
    with pytest.raises(InputError, match=message):
        termino.Pipeline(builtin, mode="rules", rules=path)
