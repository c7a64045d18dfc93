import pytest

import termino
from termino.document import Document, Entity
from termino.errors import InputError


@pytest.fixture(scope="module")
def lexicon(make_lexicon):
    return make_lexicon(
        ("C1", "fever"),
        ("C2", "cough"),
        ("C3", "migraine without aura"),
        ("D1", "aspirin", "DrugOrDevice"),
        ("X1", "tremor", "Phenotype"),
    )


def given(lexicon, text, *mentions):
    entities = [
        Entity(f"G{number}", text.index(words), text.index(words) + len(words), words, kind)
        for number, (words, kind) in enumerate(mentions)
    ]
    return termino.Pipeline(lexicon, mode="exact", given_entities=True)(Document("note", text, entities))


def cues(document):
    return {entity.text: entity.cues for entity in document.entities if entity.type != "Negation"}


def signals(document):
    return [entity.text for entity in document.entities if entity.type == "Negation"]


def links(document):
    text = {entity.id: entity.text for entity in document.entities}
    return [(text[link.arg1], text[link.arg2]) for link in document.relations if link.type == "negation_modifies"]


@pytest.mark.parametrize("mode", ["exact", "rules"])
def test_flag_signal_and_relation_agree(lexicon, mode):
    document = termino.Pipeline(lexicon, mode=mode)("No evidence of fever. Possible cough. Not on aspirin. No idea.")
    assert cues(document) == {
        "fever": {"negated": "No evidence of"},
        "cough": {"uncertain": "Possible"},
        "aspirin": {"negated": "Not"},
    }
    assert signals(document) == ["No evidence of", "Possible", "Not"]
    assert links(document) == [("No evidence of", "fever"), ("Possible", "cough")]


def test_a_section_gives_its_heading_as_the_cue(lexicon):
    document = termino.Pipeline(lexicon, mode="exact")("Past Medical History: cough\nFHx\nfever\nAllergies: aspirin")
    assert cues(document) == {
        "cough": {"historical": "Past Medical History"},
        "fever": {"family": "FHx"},
        "aspirin": {"allergy": "Allergies"},
    }
    assert [entity.affirmed for entity in document.entities] == [True, False, False]


def test_a_type_outside_the_schema_gets_flags(lexicon):
    document = termino.Pipeline(lexicon, mode="exact")("No tremor.")
    assert cues(document) == {"tremor": {"negated": "No"}}
    assert links(document) == []


def test_a_cue_inside_a_term_negates_nothing(lexicon):
    document = termino.Pipeline(lexicon, mode="exact")("Migraine without aura and fever.")
    assert cues(document) == {"Migraine without aura": None, "fever": None}
    assert signals(document) == []


def test_inner_mentions_share_flags_but_a_site_is_not_absent(lexicon):
    mentions = ("chest pain", "Condition"), ("chest", "Locus"), ("pain", "Condition")
    assert cues(given(lexicon, "Mother has no chest pain", *mentions)) == {
        "chest pain": {"negated": "no", "family": "Mother"},
        "chest": {"family": "Mother"},
        "pain": {"negated": "no", "family": "Mother"},
    }


def test_the_drug_inside_an_allergy_is_not_taken(lexicon):
    document = given(lexicon, "Aspirin allergy", ("Aspirin allergy", "Condition"), ("Aspirin", "DrugOrDevice"))
    assert cues(document) == {"Aspirin allergy": None, "Aspirin": {"allergy": "allergy"}}


def test_given_signals_are_linked_and_none_is_added(lexicon):
    mentions = [("No", "Negation"), ("fever", "Condition"), ("Bereft of", "Negation"), ("rash", "Condition")]
    document = given(lexicon, "No sign of fever. Bereft of rash. Denies cough.", *mentions, ("cough", "Condition"))
    assert signals(document) == ["No", "Bereft of"]
    assert links(document) == [("No", "fever"), ("Bereft of", "rash")]
    assert document.entities[-1].negated


def test_signals_are_added_where_none_was_given(lexicon):
    assert links(given(lexicon, "Denies cough.", ("cough", "Condition"))) == [("Denies", "cough")]


def test_scope_is_bounded_without_punctuation(lexicon):
    document = termino.Pipeline(lexicon, mode="exact")("no " + "fever cough " * 500)
    assert sum(entity.negated for entity in document.entities) == 9


def test_the_rules_file_adds_cues_headings_and_section_flags(lexicon, tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text(
        '[cues]\nnegated = ["{bereft|shorn} of"]\nignored = ["nil"]\n'
        '[headings]\nkin = ["Pedigree:"]\n[section_flags]\nfamily = ["kin"]\n'
    )
    document = termino.Pipeline(lexicon, mode="exact", rules=rules)("Shorn of fever. Nil tremor.\nPEDIGREE: cough")
    assert cues(document) == {"fever": {"negated": "Shorn of"}, "tremor": None, "cough": {"family": "PEDIGREE"}}
    assert document.entities[-1].section == "kin"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[cue]\n", "unknown 'cue' in the rules file"),
        ('[cues]\nnegatd = ["x"]', "unknown 'negatd' in .cues."),
        ('[cues]\nnegated = "x"', "negated must be a list"),
        ('[cues]\nnegated = [" "]', "empty phrase"),
        ('[cues]\nnegated = ["{1..999} {1..999}"]', "over 10,000 spellings"),
        ('[section_flags]\nfamily = ["kin"]', "unknown 'kin'"),
        ("cues = 1", "cues must be a table"),
        ("[cues", "not valid TOML"),
    ],
)
def test_a_faulty_rules_file_is_refused(lexicon, tmp_path, content, cause):
    rules = tmp_path / "rules.toml"
    rules.write_text(content)
    with pytest.raises(InputError, match=f"rules.toml: .*{cause}"):
        termino.Pipeline(lexicon, mode="exact", rules=rules)
