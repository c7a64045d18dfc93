"""Train with the default settings on BC5CDR or NCBI disease, and score on the development or the test set.

For the test set, training also takes in the development set. With --terminologies the lexicon is MEDIC and, for
BC5CDR, MeSH's chemicals, ahead of the built-in one.
"""

import argparse
import csv
import gzip
import tempfile
from pathlib import Path

from timing import TERMINO, command_cost, print_table

CORPORA = {
    "bc5cdr": ("CDR_TrainingSet.PubTator.txt", "CDR_DevelopmentSet.PubTator.txt", "CDR_TestSet.PubTator.txt"),
    "ncbi-disease": ("NCBItrainset_corpus.txt", "NCBIdevelopset_corpus.txt", "NCBItestset_corpus.txt"),
}


def write_chemicals(mesh: Path, path: Path) -> None:
    """MeSH's chemicals as a table. A supplementary record takes the trees of the descriptors that it maps to."""
    trees: dict[str, list[str]] = {}
    with path.open("w", encoding="utf-8", newline="") as stream:
        table = csv.writer(stream)
        table.writerow(["id", "term", "type", "semantic_types"])
        for name in ("mesh_id_label_mappings.tsv.gz", "mesh_supp_id_label_mappings.tsv.gz"):
            with gzip.open(mesh / name, "rt", encoding="utf-8") as lines:
                for code, label, synonyms, places, *_ in (line.rstrip("\n").split("\t") for line in lines):
                    if code.startswith("D"):
                        own = trees[code] = [f"MESH:{tree}" for tree in places.split("|") if tree.startswith("D")]
                    else:
                        own = [tree for descriptor in places.split(",") for tree in trees.get(descriptor, ())]
                    # Most of the supplement is proteins, under gene symbols that are also words.
                    if own and (code.startswith("D") or not max(own).startswith(("MESH:D08", "MESH:D12.776"))):
                        terms = filter(None, [label, *synonyms.split("|")])
                        table.writerows([f"MESH:{code}", term, "DrugOrDevice", "|".join(own[:3])] for term in terms)


def build_lexicon(terminologies: Path, corpus: str, folder: Path) -> Path:
    sources = [terminologies / "ctd-medic-2017" / "CTD_diseases.tsv.gz"]
    if corpus == "bc5cdr":
        sources.append(folder / "chemicals.csv")
        write_chemicals(terminologies / "mesh-2024", sources[-1])
    command_cost([*TERMINO, "lexicon", "build", *sources, "--builtin", "-o", folder / "lexicon.db"])
    return folder / "lexicon.db"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/ and terminologies/")
    parser.add_argument("corpus", choices=CORPORA)
    parser.add_argument("--set", choices=["development", "test"], default="development")
    parser.add_argument("--terminologies", action="store_true")
    options = parser.parse_args()
    files = [options.data / "corpora" / options.corpus / name for name in CORPORA[options.corpus]]
    *training, held_out = files if options.set == "test" else files[:2]
    with tempfile.TemporaryDirectory() as name:
        folder, more = Path(name), ["--schema", "ncbi"] if options.corpus == "ncbi-disease" else []
        if options.terminologies:
            more += ["--lexicon", str(build_lexicon(options.data / "terminologies", options.corpus, folder))]
        cost = command_cost([*TERMINO, "train", *training, "--test", held_out, "-o", folder / "m.model", *more])

        from termino.model import Model

        scores = Model.load(folder / "m.model").scores["test"]["scores"]
    rows = [("All", scores["exact"]["overall"]), *scores["exact"]["types"].items()]
    rows.append(("Span and id", scores["exact_id"]["overall"]))
    figures = [[title, *(f"{100 * row[key]:.1f}" for key in ("precision", "recall", "f1"))] for title, row in rows]
    print_table([f"{options.corpus}, {options.set}", "P", "R", "F1"], figures)
    print(f"Training and scoring took {cost.cpu_seconds:.0f} s of CPU and {cost.megabytes:,.0f} MB")


if __name__ == "__main__":
    main()
