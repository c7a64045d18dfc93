import termino


def links(text):
    document = termino.annotate(text)
    texts = {entity.id: entity.text for entity in document.entities}
    return {(relation.type, texts[relation.arg1], texts[relation.arg2]) for relation in document.relations}


def test_an_indication_is_told_from_a_side_effect():
    assert links("Cisplatin caused nausea, which was treated with ondansetron.") == {
        ("has_indication", "ondansetron", "nausea")
    }


def test_a_complication_is_no_indication():
    assert links("Her chemotherapy was complicated by sepsis.") == set()


def test_what_only_may_happen_is_no_finding():
    assert ("has_finding", "CT", "fever") not in links("CT chest if the fever persists.")


def test_a_term_that_the_tagger_wraps_keeps_its_relations():
    found = links("There is a mass lesion in the right parotid gland.")
    assert {("has_location", "mass lesion", site) for site in ("right parotid gland", "parotid gland")} <= found


def test_given_entities_are_linked_where_no_rule_reaches():
    text = "The sodium and potassium were 131 and 5.9, respectively."
    kinds = {"sodium": "Investigation", "potassium": "Investigation", "131": "Result", "5.9": "Result"}
    entities = [
        termino.Entity(word, text.index(word), text.index(word) + len(word), word, kinds[word]) for word in kinds
    ]
    document = termino.Pipeline(given_entities=True)(termino.Document("1", text, entities))
    assert {(each.arg1, each.arg2) for each in document.relations} == {("sodium", "131"), ("potassium", "5.9")}
