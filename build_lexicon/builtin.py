"""The built-in open lexicon: the generated table, with the model-written lists applied on top."""

import lzma
from collections.abc import Iterator
from pathlib import Path

from build_lexicon.builtin_lists import Concepts, read_list
from build_lexicon.records import ConceptRecord, Source, Term
from termino.resources import DATA, data_lines

TABLE = "open/terms.tsv.xz"


def read_builtin(folder: Path = DATA / "open") -> Iterator[ConceptRecord]:
    """Every concept, in order of preference for a string that several share."""
    concepts = Concepts(_read_table(folder / Path(TABLE).name))
    concepts.extend([addition for path in sorted(folder.glob("added_*.tsv")) for addition in read_list(path)])
    concepts.remove(data_lines("open/stop_terms.txt"))
    concepts.hold_back(data_lines("everyday_words.txt"))
    yield from concepts.by_id.values()


def _read_table(path: Path) -> Iterator[ConceptRecord]:
    with lzma.open(path, "rt", encoding="utf-8") as table:
        sources = [Source(*cell.split()) for cell in next(table).split("\t")[5:]]
        for line in table:
            id_, name, trees, codes, parents, *strings = line.rstrip("\n").split("\t")
            terms = [
                Term(text, source)
                for source, cell in zip(sources, strings, strict=True)
                if cell
                for text in cell.split("|")
            ]
            yield ConceptRecord(
                id_,
                name,
                terms[0].source,
                terms,
                semantic_types=[f"MESH:{tree}" for tree in trees.split("|")],
                codes=[code.partition(":")[::2] for code in codes.split("|")],
                parents=parents.split("|") if parents else [],
            )
