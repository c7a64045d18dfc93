"""Train the built-in model's relation part on MACCROBAT, PHEE and the example corpus.

With --held-out, nothing is written: a quarter of MACCROBAT and of the examples, and PHEE's development set, are left
out of training and scored.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from relext.examples import Lesson
from relext.model import PART, PART_FOR_GIVEN
from relext.options import RelationOptions
from termino.corpora import read_corpus
from termino.corpora.corpus import signatures
from termino.document import Document
from termino.evaluation import evaluate, unlabelled
from termino.evaluation.display import scores_table
from termino.model import BUILTIN_FOLDER, ENDING, LexiconRecord, Model, Part
from termino.pipeline.lexicon import Lexicon
from termino.pipeline.pipeline import Pipeline
from termino.schema import SIGNAL_ROLES, Schema
from termino.training.relations import given_pipeline, lessons_of, train_relations
from termino.training.settings import Settings

EXAMPLES = Path(__file__).parent.parent / "examples" / "corpus"
INDICATION = "has_indication"

# Every note pays for each of these features, so they are only the sets that help. Few relations in the corpora cross
# a sentence, so those are left to the rules.
FOR_RECOGNISED = RelationOptions("conj+mention+skeleton+outline+rival+rule+origin", sentences=(0, 0))
FOR_GIVEN = RelationOptions(cost=0.03, taus={INDICATION: 0.6})
# The corpora are unlike clinical notes, where the rules' links are more often right than those that the SVM adds.
TRUST, CAUTION, TRUST_WHEN_GIVEN = 1.5, 0.06, 0.2

Split = tuple[list[Document], list[Document]]  # to train on, to hold out


def read_splits(data: Path) -> dict[str, Split]:
    def quartered(documents: list[Document]) -> Split:
        return [document for place, document in enumerate(documents) if place % 4 != 3], documents[3::4]

    phee = [read_corpus(data / f"corpora/phee/json/{name}.json", "phee").documents for name in ("train", "dev")]
    return {
        "MACCROBAT": quartered(read_corpus(data / "corpora/maccrobat/brat", "maccrobat").documents),
        "PHEE": (phee[0], phee[1]),
        "Examples": quartered(read_corpus(EXAMPLES, "clef").documents),
    }


def train(corpora: dict[str, list[Document]], lexicon: Lexicon) -> Model:
    """Relations from a signal are left to the rules, and negation to the assertion stage.

    The part for recognised entities also learns from the mentions that the rules find, most of which take part in no
    relation. They seldom have a corpus's exact spans, so overlap is enough. It leaves indications to the rules too:
    of those that it proposed in notes, most were wrong.
    """
    schema = Schema.load()
    given, matching = given_pipeline(schema, lexicon), Pipeline(lexicon, mode="rules")
    for_given: list[Lesson] = []
    for_recognised: list[Lesson] = []
    for documents in corpora.values():
        kinds = {kind for kind in signatures(documents) if kind[1] not in schema.types_with(*SIGNAL_ROLES)}
        for_given += lessons_of(documents, given, kinds)
        if kinds := {kind for kind in kinds if kind[0] != INDICATION}:
            for_recognised += lessons_of(documents, given, kinds)
            for_recognised += [lesson._replace(overlap=True) for lesson in lessons_of(documents, matching, kinds)]

    def part(lessons: list[Lesson], options: RelationOptions, trust: float, caution: float = 0) -> Part:
        learnt = train_relations(lessons, options, Settings().min_documents)
        assert learnt
        return Part(*replace(learnt, trust=trust, caution=caution).to_part())

    parts = {
        PART: part(for_recognised, FOR_RECOGNISED, TRUST, CAUTION),
        PART_FOR_GIVEN: part(for_given, FOR_GIVEN, TRUST_WHEN_GIVEN),
    }
    return Model(schema, LexiconRecord.of(lexicon, True), parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/maccrobat and corpora/phee")
    parser.add_argument("--held-out", action="store_true", help="score the model and the rules instead")
    arguments = parser.parse_args()
    splits, lexicon = read_splits(arguments.data), Lexicon()
    if not arguments.held_out:
        model = train({name: first + second for name, (first, second) in splits.items()}, lexicon)
        model.save(BUILTIN_FOLDER / f"{PART}{ENDING}")
        return
    model = train({name: first for name, (first, _) in splits.items()}, lexicon)
    for name, (rest, held_out) in splits.items():
        for mode in ("rules", "hybrid"):
            pipeline = Pipeline(lexicon, model, mode, given_entities=True)
            found = list(pipeline.pipe(unlabelled(held_out, given_entities=True)))
            scores = evaluate(held_out, found, corpus=rest + held_out).scores["relations"]
            print(scores_table(f"{name}, {mode}", scores), end="\n\n")


if __name__ == "__main__":
    main()
