import pytest

from termino.batch import Batch, Types
from termino.document import Document
from termino.layout import Layout, sentence_spans
from termino.schema import Schema
from termino.text.vocabulary import Vocabulary

# "¦" marks where a new sentence starts.
SENTENCES = [
    "Seen today. ¦Well! ¦Any pain? ¦No.",
    "Dr. Shah grew E. coli from the urine. ¦Hb 9.1 today.",
    "GREW E. COLI. ¦SEEN BY DR. SHAH.",
    "Has fever.¦Cough too.",
    "Take .5 mg b.i.d. with food, e.g. toast. ¦Review soon.",
    "Takes it B.I.D. ¦No rash.",
    "Hepatitis B. ¦No jaundice.",
    "Has MS. ¦Ms. Shah agrees.",
    "Imp: ?appendicitis or ? colic",
    'She said "it hurts." ¦(It did.) ¦Then left.',
    "Plan:\n¦1. Rest\n¦2) Fluids\n¦- review\n¦• call",
    "no fever\n¦cough for a week",
    "There is no sign of\nCrohn disease.",
    "The film that was taken on the ward this morning looks\nclear.",
    "THE FILM THAT WAS TAKEN ON THE WARD THIS MORNING LOOKS\nCLEAR.",
    "She came to the clinic with her daughter late this morning\n¦Cough is better",
    "fever: no\n¦cough: yes",
    "No sign of\r\n\r\n¦cough",
    "ALLERGIES:,  ¦None.,¦PLAN:,¦1.  Rest,¦2.  Fluids, 1,000 mL.",
    "Aspirin p.o., Lasix daily.",
    "all settled ¦PLAN: home",
    "We agreed the following plan: home",
]

# Each section's name, and the text that it holds.
SECTIONS = [
    [(None, "Cough. "), ("past_history", "PMH: asthma\n"), ("medications", "DH: nil\n"), ("assessment", "Imp- flu")],
    [("allergies", "ALLERGIES:,  None.,"), ("plan", "PLAN:,  Rest.")],
    [("family_history", "Family History\n- gout\n\n- asthma\n\n"), ("chief_complaint", "Chief Complaint\n- cough")],
    [("family_history", "FH:\nMother: gout\nFATHER: asthma\n"), (None, "OTHER MATTERS: cough")],
    [("family_history", "FH: gout\n\n"), (None, "Cough today")],
    [("allergies", "Allergies: none\n"), (None, "Aspirin daily")],
    [("examination", "PHYSICAL EXAM:\nHEENT: normal\n\nLUNGS: clear\nP: 80")],
    [("past_history", "PMH:\nCOPD: severe\nAsthma: mild")],
    [("past_history", "PMH asthma. "), ("social_history", "SH: alone")],
    [(None, "## "), ("plan", "Plan\n- labs\n- imaging")],
    [(None, "Family history of gout. The plan is rest.")],
    [
        ("background", "BACKGROUND: Little is known. "),
        ("methods", "METHODS: We looked. "),
        ("results", "RESULTS: Yes."),
    ],
]


def laid_out(*texts):
    batch = Batch([Document("", text) for text in texts], Vocabulary(), Types(Schema.load()))
    Layout()(batch)
    return batch


@pytest.mark.parametrize("marked", SENTENCES)
def test_sentences(marked):
    text = marked.replace("¦", "")
    assert [text[start:end] for start, end in sentence_spans([text])[0]] == [s.strip() for s in marked.split("¦")]


def test_sentence_spans_count_from_each_text():
    assert sentence_spans(["", "A cough. No rash.", " \n", ", é"]) == [[], [(0, 8), (9, 17)], [], [(0, 3)]]
    assert sentence_spans([]) == []


@pytest.mark.parametrize("parts", SECTIONS)
def test_sections(parts):
    batch = laid_out("FH: gout", "".join(text for _, text in parts))
    expected = [name for name, text in parts for _ in range(len(laid_out(text).tokens))]
    assert [batch.section_names[number] for number in batch.section[batch.doc == 1]] == expected


def test_headings_and_paragraphs():
    batch = laid_out("Fever: no\nCough\n\nRash\nPlan: rest", "Well")
    words = batch.tokens.slices(batch.tokens.start, batch.tokens.end)
    assert [word for word, inside in zip(words, batch.in_heading, strict=True) if inside] == ["Plan", ":"]
    assert batch.paragraph.tolist() == [0, 0, 0, 0, 1, 2, 2, 2, 3]
