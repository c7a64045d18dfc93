import json
from html.parser import HTMLParser

from hypothesis import given, settings
from hypothesis import strategies as st

from termino import Document, Entity, Relation
from termino.evaluation import evaluate
from termino.evaluation.verdicts import entity_verdicts
from termino.report.comparison import write_comparison
from termino.report.markup import Palette, text_html
from termino.schema import Schema

PALETTE = Palette(Schema.load())


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.marked, self.open = [], "", {}, []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag == "mark":
            self.open.append(dict(attributes)["data-id"])

    def handle_endtag(self, tag):
        if tag == "mark":
            self.open.pop()

    def handle_data(self, data):
        self.text += data
        for id_ in self.open:
            self.marked[id_] = self.marked.get(id_, "") + data


TEXT = "a<b>&amp;😀 '\"é\nxyz"
SPANS = st.lists(st.lists(st.integers(0, len(TEXT)), min_size=2, max_size=2, unique=True).map(sorted), max_size=6)


def document_of(spans, types="AB"):
    entities = [Entity(f"T{n}", start, end, TEXT[start:end], types[n % 2]) for n, (start, end) in enumerate(spans)]
    return Document("1", TEXT, entities, [Relation("r", "T0", "T1")] * (len(spans) > 1))


@settings(deadline=None)
@given(SPANS)
def test_any_spans_are_marked_exactly(spans):
    document = document_of(spans)
    parsed = Parsed(text_html(document, PALETTE))
    assert (parsed.text, parsed.open) == (TEXT, [])
    assert parsed.marked == {entity.id: entity.text for entity in document.entities}


def test_only_the_fragments_of_a_discontinuous_mention_are_marked():
    entity = Entity("T1", 0, 18, "left and right arm", "Locus", fragments=[(0, 4), (14, 18)])
    assert Parsed(text_html(Document("1", entity.text, [entity]), PALETTE)).marked == {"T1": "left arm"}


@settings(deadline=None, max_examples=50)
@given(SPANS.filter(bool), SPANS)
def test_every_entity_has_one_verdict(gold, found):
    gold, found = document_of(gold), document_of(found)
    verdicts = list(entity_verdicts(gold, found, None))
    assert sorted(each.gold.id for each in verdicts if each.gold) == [entity.id for entity in gold.entities]
    assert sorted(each.predicted.id for each in verdicts if each.predicted) == [entity.id for entity in found.entities]


def test_a_long_comparison_is_cut_into_level_rows(tree_pipeline, tmp_path):
    found = tree_pipeline("Morphine was given for chest pain. " * 30)
    found.relations.append(Relation("has_indication", "T1", found.entities[61].id))
    write_comparison(evaluate([found], [found]), tmp_path / "page.html")
    parsed = Parsed((tmp_path / "page.html").read_text("utf-8"))
    rows = [json.loads(each["data-relations"]) for _, each in parsed.tags if each.get("data-side") == "Gold"]
    assert (len(rows), sum(map(len, rows))) == (3, len(found.relations))
    assert parsed.marked == {entity.id: entity.text * 2 for entity in found.entities}


def test_the_page_is_one_file_that_names_its_versions(annotated):
    path = annotated("report.html", [{"id": "n1", "ward": "4B", "text": "No pneumonia."}])
    parsed = Parsed(path.read_text("utf-8"))
    assert parsed.marked == {"T1": "No", "T2": "pneumonia"}
    assert all(words in parsed.text for words in ("ward 4B", "lexicon tree.db@", "J18.9"))
    assert not [tag for tag, attributes in parsed.tags if attributes.keys() & {"src", "href"}]
    assert sorted(each.name for each in path.parent.iterdir()) == ["notes.jsonl", "report.html"]


def test_markup_in_any_field_stays_text():
    words = """</script><img src=x>'"$notes"""
    entity = Entity(words, 0, 3, "", words, words, words, cues={"negated": words}, codes={words: [words]})
    document = Document(words, words, [entity], [Relation(words, words, words)], {words: words})
    ((_, frame),) = Parsed(document._repr_html_()).tags
    tags = Parsed(frame["srcdoc"]).tags
    assert "img" not in dict(tags)
    assert dict(tags)["mark"]["data-type"] == words
    assert [json.loads(each["data-relations"]) for _, each in tags if "data-relations" in each] == [[[words] * 3]]


def test_types_of_another_schema_get_different_colours():
    palette = Palette(Schema.load(), ["Condition", "Disease", "Chemical", "Negation"])
    assert [palette[name] for name in ("Condition", "Chemical", "Disease", "Negation")] == ["c0", "c1", "c2", "signal"]


def test_evaluate_will_not_overwrite_its_corpus(command, tmp_path):
    (gold := tmp_path / "gold.jsonl").write_text("kept")
    assert "name a .html file" in command("evaluate", gold, "-o", gold).stderr
    assert gold.read_text() == "kept"
