"""Train lexicons/models/clef.model, the built-in entity tagger, on MACCROBAT and the example corpus.

python -m recipes.builtin_model DATA             writes the model
python -m recipes.builtin_model DATA --folds 5   scores the hybrid mode on MACCROBAT by cross-validation
"""

import argparse
import random
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from termino.corpora import read_corpus
from termino.document import Document
from termino.evaluation import Evaluation, cross_validate
from termino.evaluation.display import scores_table
from termino.model import BUILTIN_FOLDER, Model, Part
from termino.schema import SIGNAL_ROLES, Schema
from termino.tagging.crf import PART
from termino.text.english import english_words
from termino.training.run import score, train_tagger
from termino.training.settings import Settings

EXAMPLES = Path(__file__).parent.parent / "examples" / "corpus"
# The confidence from which a span of each type is added to the mentions of the rules.
LEAST_SCORES = {
    "Condition": 0.6,
    "DrugOrDevice": 0.7,
    "Intervention": 0.7,
    "Investigation": 0.75,
    "Locus": 0.6,
    "Result": 0.6,
}
DISGUISED_DRUGS, DISGUISED_WORDS = 0.4, 0.15  # shares of a note's distinct words
COMMON = 1_000_000  # uses in a trillion words of English
LONG_WORD = re.compile("[A-Za-z]{6,}")
VOWELS, CONSONANTS = "aeiouy", "bcdfglmnprstvxz"
# Two labels to a type make tagging much faster than four. Notes have sections that case reports lack.
# Every note goes through this model by default, so it does without the network, which would slow it by half.
SETTINGS = Settings(scheme="bio", l1=0.1, l2=1, iterations=80, decoding="path", least_confidence=0.4).without(
    "section", "consistency", "network", "vectors"
)


def like_maccrobat(document: Document, schema: Schema) -> Document:
    """MACCROBAT has no signals: a side or sub-location is part of the site that follows it."""
    signals, qualifiers = schema.types_with(*SIGNAL_ROLES), schema.types_with("side", "sublocation")
    starts = {entity.end + 1: entity.start for entity in document.entities if entity.type in qualifiers}
    entities = []
    for entity in document.entities:
        start = entity.start
        while entity.type in schema.types_with("site") and start in starts:
            start = starts[start]
        if entity.type not in signals:
            entities.append(replace(entity, start=start, text=document.text[start : entity.end]))
    return Document(document.id, document.text, entities)


def disguised(document: Document, schema: Schema) -> Document:
    """The note with some of its rarer words respelt but for their endings, so that no lexicon knows them.

    The lexicon has nearly every drug of these corpora. A model that never met an unknown one would find none.
    """
    chance = random.Random(document.text)
    drugs = {entity.text.lower() for entity in document.entities if entity.type in schema.types_with("drug")}
    respelt = {}
    for word in sorted(set(LONG_WORD.findall(document.text.lower()))):
        share = DISGUISED_DRUGS if word in drugs else DISGUISED_WORDS * (english_words().get(word, 0) < COMMON)
        if chance.random() < share:
            cut = len(word) - chance.randint(2, 5 if len(word) > 7 else 3)
            stem = (chance.choice(VOWELS if letter in VOWELS else CONSONANTS) for letter in word[:cut])
            respelt[word] = "".join(stem) + word[cut:]

    def respell(found: re.Match[str]) -> str:
        word = respelt.get(found[0].lower(), found[0])
        return "".join(new.upper() if old.isupper() else new for old, new in zip(found[0], word, strict=True))

    return replace(document, text=LONG_WORD.sub(respell, document.text))


def build(case_reports: Sequence[Document]) -> Model:
    schema = Schema.load()
    notes = [like_maccrobat(document, schema) for document in read_corpus(EXAMPLES, schema).documents]
    model = train_tagger([disguised(document, schema) for document in (*case_reports, *notes)], schema, SETTINGS)
    arrays, facts = model.parts[PART]
    model.parts[PART] = Part(arrays, {**facts, "additions": LEAST_SCORES})
    model.is_builtin = True
    return model


def built_and_scored(corpus: Sequence[Document], training: list[Document], test: list[Document]) -> Evaluation:
    return score(build(training), test, corpus)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/maccrobat")
    parser.add_argument("--folds", type=int, help="score by cross-validation instead of writing the model")
    arguments = parser.parse_args()
    documents = read_corpus(arguments.data / "corpora/maccrobat/brat", "maccrobat").documents
    if not arguments.folds:
        build(documents).save(BUILTIN_FOLDER / "clef.model")
        return
    hybrid = Evaluation.pooled(cross_validate(documents, partial(built_and_scored, documents), arguments.folds))
    for mode, evaluation in (("rules", score(None, documents, mode="rules")), ("hybrid", hybrid)):
        for measure in ("exact", "overlap"):
            print(scores_table(f"{mode}, {measure}", evaluation.scores[measure]), end="\n\n")


if __name__ == "__main__":
    main()
