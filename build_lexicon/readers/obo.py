"""Ontologies in OBO format."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import fastobo

from build_lexicon.archives import Member
from build_lexicon.codes import code_of
from build_lexicon.hierarchy import NearestAncestors
from build_lexicon.options import Options, Tally
from build_lexicon.records import ConceptRecord, Source, Term
from termino.errors import InputError
from termino.resources import data_rows

# Published ontologies often break the grammar in clauses that a lexicon does not need, so only these are parsed.
_NEEDED = re.compile(
    r"\[|(data-version|ontology|default-namespace|namespace|id|name|synonym|alt_id|is_a|is_obsolete|replaced_by):"
    r"|xref: [\w.-]+:[\w.-]+($| )"
)
_REFERENCES = re.compile(r'(?<=^synonym: )(".*?(?<!\\)" [^["]*)\[.*')


def read_obo(file: Member, options: Options, tally: Tally) -> Iterator[ConceptRecord]:
    records: dict[str, ConceptRecord] = {}
    namespaces: dict[str, str] = {}
    successors: dict[str, list[str]] = {}
    try:
        frames = fastobo.iter(_needed_clauses(file), threads=1)
        header = {clause.raw_tag(): clause.raw_value() for clause in frames.header()}
        name = header.get("ontology", file.name).removesuffix(".obo")
        source = Source(name, header.get("data-version", "").rpartition("releases/")[2])
        for frame in frames:
            if isinstance(frame, fastobo.term.TermFrame):
                values = {clause.raw_tag(): clause.raw_value() for clause in frame}
                if values.get("is_obsolete") == "true":
                    tally.concepts["inactive"] += 1
                    successors[str(frame.id)] = [c.raw_value() for c in frame if c.raw_tag() == "replaced_by"]
                else:
                    records[str(frame.id)] = _record(frame, values.get("name", ""), source, options, tally)
                    namespaces[str(frame.id)] = values.get("namespace") or header.get("default-namespace", name)
    except SyntaxError as error:
        raise InputError(file.path, f"not valid OBO: {error.msg}", error.lineno) from error
    live_successors = NearestAncestors(successors, records)
    for retired in successors:
        for successor in live_successors(retired):
            if retired not in records[successor].replaces:
                records[successor].replaces.append(retired)
    _classify(records, namespaces, options)
    yield from records.values()


def _needed_clauses(file: Member) -> io.BytesIO:
    """The file with other lines blank, so that an error has the right line number."""
    kept = io.BytesIO()
    for line in file.lines():
        if not _NEEDED.match(line):
            line = ""
        elif line.startswith("xref:"):
            line = " ".join(line.split()[:2])
        elif line.startswith("synonym:"):
            line = _REFERENCES.sub(r"\1[]", line)
        kept.write(f"{line.rstrip()}\n".encode())
    kept.seek(0)
    return kept


def _record(frame: Any, name: str, source: Source, options: Options, tally: Tally) -> ConceptRecord:
    record = ConceptRecord(str(frame.id), name, source, [Term(name, source)] if name else [])
    record.codes = [code_of(record.id)] if ":" in record.id else []
    for clause in frame:
        match clause.raw_tag():
            case "synonym" if "obsolete" in str(clause.synonym.type).lower():
                tally.strings["suppressed or obsolete"] += 1
            case "synonym" if clause.synonym.scope != "EXACT" and not options.related_synonyms:
                tally.strings["not an exact synonym"] += 1
            case "synonym":
                record.terms.append(Term(clause.synonym.desc, source))
            case "xref":
                record.codes.append(code_of(clause.raw_value()))
            case "is_a":
                record.parents.append(clause.raw_value())
            case "alt_id":
                record.replaces.append(clause.raw_value())
    record.name = name or next((term.text for term in record.terms), "")
    return record


def _classify(records: dict[str, ConceptRecord], namespaces: dict[str, str], options: Options) -> None:
    """Known ontologies get UMLS semantic types, which any schema can map. Others are typed by their namespace."""
    known = dict(row[:2] for row in data_rows("releases/obo_branches.tsv"))
    branches_of = NearestAncestors({id_: record.parents for id_, record in records.items()}, known)
    prefixes = Counter(id_.partition(":")[0] for id_ in records)
    own_prefix = max(prefixes, key=prefixes.__getitem__, default="")
    for id_, record in records.items():
        prefix = id_.partition(":")[0]
        if prefix in known:
            record.semantic_types = list(dict.fromkeys(f"UMLS:{known[key]}" for key in branches_of(id_) or [prefix]))
        elif prefix == own_prefix or ":" not in id_:
            record.type = options.type or namespaces[id_]
