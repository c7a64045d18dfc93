"""Accuracy of the rules mode with no training: concept matching, spelling correction and in-text definitions.

python benchmarks/rules_accuracy.py DATA [--development]
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from timing import print_table

import termino
from build_lexicon.build import build_lexicon
from termino.corpora import read_corpus
from termino.evaluation import ConceptComparer, Scope, evaluate, unlabelled
from termino.proofreading.definitions import definitions

PRECISE = {"min_score": 0.96}


def percents(*fractions: float) -> list[str]:
    return [f"{100 * fraction:.1f}" for fraction in fractions]


def matching(corpus: Path, lexicon: Path, scope: Scope, **settings: Any) -> list[str]:
    gold = read_corpus([corpus]).documents
    found = list(termino.Pipeline(lexicon, **settings).pipe(unlabelled(gold)))
    concepts = ConceptComparer.from_lexicon(lexicon, (entity.concept for note in found for entity in note.entities))
    scores = evaluate(gold, found, scope, concepts).scores
    spans = scores["exact"].overall
    return percents(spans.precision, spans.recall, spans.f1, scores["exact_id"].overall.f1)


def matching_rows(data: Path, folder: Path, development: bool) -> Iterator[list[str]]:
    medic, hpo, corpora = folder / "medic.db", folder / "hpo.db", data / "corpora"
    build_lexicon([data / "terminologies/ctd-medic-2017/CTD_diseases.tsv.gz"], medic)
    build_lexicon([data / "terminologies/hpo/hp.obo.gz"], hpo)
    cdr = corpora / f"bc5cdr/CDR_{'Development' if development else 'Test'}Set.PubTator.txt"
    ncbi = corpora / f"ncbi-disease/NCBI{'develop' if development else 'test'}set_corpus.txt"
    diseases, any_label = Scope(["Disease"], {"Condition": "Disease"}), Scope(["Condition"], ignore_types=True)
    yield ["BC5CDR diseases, exact", *matching(cdr, medic, diseases, mode="exact")]
    yield ["BC5CDR diseases, rules", *matching(cdr, medic, diseases)]
    yield ["BC5CDR diseases, rules, --min-score 0.96", *matching(cdr, medic, diseases, **PRECISE)]
    yield ["NCBI disease, rules", *matching(ncbi, medic, any_label)]
    yield ["HPO GSC+ development set, rules", *matching(corpora / "hpo-gsc-plus/GSCplus_dev_gold.tsv", hpo, any_label)]


def spelling(pairs: Path) -> str:
    pipeline = termino.Pipeline(mode="rules")

    def concept(word: str) -> str | None:
        return next((entity.concept for entity in pipeline(word).entities if entity.text == word), None)

    distinct = {tuple(line.split("\t")) for line in pairs.read_text("utf-8").splitlines()[1:]}
    outcomes = [(concept(typed), wanted) for typed, meant in distinct if (wanted := concept(meant))]
    right = sum(found == wanted for found, wanted in outcomes)
    wrong = sum(found not in (None, wanted) for found, wanted in outcomes)
    return f"clinspell: of {len(outcomes)} misspellings of a term, {right} get its concept and {wrong} get another."


def abbreviations(labelled: Path) -> str:
    right = predicted = wanted = 0
    for record in labelled.read_text("latin-1").split("\n\n"):
        lines = [line for line in record.splitlines() if line and not line.startswith("//")]
        pairs = [line for line in lines if line[0].isspace() and "|" in line]
        gold = {tuple(cell.strip() for cell in line.split("|")[:2]) for line in pairs}
        text = "\n\n".join(line for line in lines[1:] if line not in pairs)
        found = {(text[slice(*short)], text[slice(*long)]) for short, long in definitions(text)}
        right, predicted, wanted = right + len(found & gold), predicted + len(found), wanted + len(gold)
    precision, recall, f1 = percents(right / predicted, right / wanted, 2 * right / (predicted + wanted))
    return f"Ab3P: precision {precision}, recall {recall}, F1 {f1} on {wanted:,} definitions."


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/ and terminologies/")
    parser.add_argument("--development", action="store_true", help="score the development sets, not the test sets")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        rows = list(matching_rows(options.data, Path(scratch), options.development))
    print_table(["Corpus and setting", "P", "R", "F1", "F1 with ids"], rows)
    print(spelling(options.data / "corpora/clinspell/pairs.tsv"))
    print(abbreviations(options.data / "corpora/ab3p/MED1250_labeled"))
