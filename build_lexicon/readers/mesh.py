"""MeSH descriptors and supplementary concepts, from the National Library of Medicine's XML."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from build_lexicon.archives import Member
from build_lexicon.records import ConceptRecord, Source, Term
from termino.errors import InputError

ROOT_ELEMENT = re.compile(r"<(Descriptor|Supplemental)RecordSet\b")
# Supplementary concepts have a class where descriptors have tree numbers.
_TREE_OF_CLASS = {"1": "D", "2": "E02", "3": "C", "4": "B", "5": "M", "6": "A"}


def read_mesh(file: Member) -> Iterator[ConceptRecord]:
    year = re.search(r"(?:19|20)\d\d", file.name) or re.search(r"(?<=set_)20\d\d", file.head())
    source = Source("MeSH", year[0] if year else "")
    descriptors = []
    for element in _record_elements(file):
        record = _record(element, source)
        if record.id == "MESH:":
            raise InputError(file.path, f"a {element.tag} has no unique identifier")
        if element.tag == "DescriptorRecord":
            descriptors.append(record)
        else:
            yield record
    owners = {tree: record.id for record in descriptors for tree in record.semantic_types}
    for record in descriptors:
        above = (owners.get(tree.rpartition(".")[0]) for tree in record.semantic_types)
        record.parents = list(dict.fromkeys(filter(None, above)))
        yield record


def _record_elements(file: Member) -> Iterator[Element]:
    with file.open() as stream:
        try:
            for _, element in iterparse(stream):
                if element.tag in ("DescriptorRecord", "SupplementalRecord"):
                    yield element
                    element.clear()
        except ParseError as error:
            cause = f"not valid XML ({str(error).partition(':')[0]}); the file is cut short or has been edited"
            raise InputError(file.path, cause, error.position[0]) from error
        except DefusedXmlException as error:
            raise InputError(file.path, "it declares XML entities, which no MeSH release does") from error


def _record(element: Element, source: Source) -> ConceptRecord:
    def texts(*paths: str) -> list[str]:
        return [found.text.strip() for path in paths for found in element.iterfind(path) if found.text]

    code = "".join(texts("DescriptorUI", "SupplementalRecordUI"))
    strings = texts(
        "DescriptorName/String", "SupplementalRecordName/String", "ConceptList/Concept/TermList/Term/String"
    )
    trees = texts("TreeNumberList/TreeNumber")
    if element.tag == "SupplementalRecord":
        trees = [_TREE_OF_CLASS.get(element.get("SCRClass", "1"), "")]
    headings = texts("HeadingMappedToList/HeadingMappedTo/DescriptorReferredTo/DescriptorUI")
    return ConceptRecord(
        f"MESH:{code}",
        strings[0] if strings else "",
        source,
        [Term(text, source) for text in dict.fromkeys(strings)],
        semantic_types=[f"MESH:{tree}" for tree in trees if tree],
        codes=[("MESH", code)],
        parents=[f"MESH:{heading.lstrip('*')}" for heading in headings],
    )
