"""MEDIC, the disease vocabulary of the Comparative Toxicogenomics Database, in its TSV form."""

import re
from collections.abc import Iterator

from build_lexicon.archives import Member
from build_lexicon.codes import code_of
from build_lexicon.records import ConceptRecord, Source, Term
from termino.errors import InputError

HEADER = re.compile(r"^# (DiseaseName\tDiseaseID\t.*?)\r?$", re.MULTILINE)
_COLUMNS = ("DiseaseName", "DiseaseID", "AltDiseaseIDs", "ParentIDs", "TreeNumbers", "Synonyms")
_BETWEEN_TITLES = re.compile(r"(?:(?:^|, )(?:INCLUDED|FORMERLY)\b|;| {2,})\s*")
_DISEASES = "MESH:C"  # every row is a disease, whichever trees MeSH has it in


def read_medic(file: Member) -> Iterator[ConceptRecord]:
    head = file.head()
    header = HEADER.findall(head)[0].split("\t")
    if missing := [name for name in _COLUMNS if name not in header]:
        raise InputError(file.path, f"the list of fields has no {missing[0]}")
    created = re.search(r"Report created: \w+ (\w+ \d+) .* (\d{4})", head)
    source = Source("CTD MEDIC", f"{created[1]} {created[2]}" if created else "")
    places = list(map(header.index, _COLUMNS))
    for row in file.rows("\t", len(header)):
        name, id_, *lists = (row[place] for place in places)
        alternatives, parents, trees, synonyms = map(_items, lists)
        alternatives = [other.removeprefix("DO:") for other in alternatives]
        yield ConceptRecord(
            id_,
            name,
            source,
            [Term(title, source) for text in (name, *synonyms) for title in _titles(text)],
            semantic_types=list(dict.fromkeys([_DISEASES, *(f"MESH:{tree.partition('/')[0]}" for tree in trees)])),
            codes=[code_of(code) for code in (id_, *alternatives)],
            parents=parents,
            replaces=alternatives,
        )


def _titles(text: str) -> list[str]:
    """OMIM's titles, which are in capitals, are often run together in one synonym."""
    return [title for title in _BETWEEN_TITLES.split(text) if title] if text.isupper() else [text]


def _items(cell: str) -> list[str]:
    return cell.split("|") if cell else []
