"""OMOP vocabularies as Athena packs them."""

import csv
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import itemgetter

from build_lexicon.archives import Member
from build_lexicon.codes import VocabularyFilter, code_in
from build_lexicon.options import Options, Tally
from build_lexicon.records import ConceptRecord, Source, Term
from termino.errors import InputError

_ENGLISH = "4180186"
_INVALID = frozenset("DUdu")  # a database may write the empty reason as NULL or the like
_PARENT_LINKS = ("is a", "rxnorm is a", "tradename of")
_CONCEPT = ("concept_id", "concept_name", "domain_id", "vocabulary_id", "concept_code", "invalid_reason")
_RELATIONSHIP = ("concept_id_1", "concept_id_2", "relationship_id", "invalid_reason")


def holds_concepts(head: str) -> bool:
    header = head.partition("\n")[0].lower()
    return all(column in header for column in _CONCEPT)


class OmopReader:
    """A concept that maps to one standard concept gives it its strings and its code, and is not kept itself."""

    def __init__(self, concepts: Member, others: Sequence[Member], options: Options, tally: Tally) -> None:
        self._files = {file.path.stem.upper(): file for file in others if file.path.parent == concepts.path.parent}
        self._files["CONCEPT"] = concepts
        self._tally, self._vocabularies = tally, VocabularyFilter(options)
        self._versions = {row[0]: row[1] for row in self._rows("VOCABULARY", "vocabulary_id", "vocabulary_version")}
        self._synonyms: dict[str, list[str]] = defaultdict(list)
        for table in ("CONCEPT_SYNONYM", "CONCEPT_RELATIONSHIP"):
            if table not in self._files:
                tally.warnings.append(f"{concepts.path}: there is no {table}.csv beside it")

    def __iter__(self) -> Iterator[ConceptRecord]:
        targets, parents = self._links()
        for id_, text, language in self._rows(
            "CONCEPT_SYNONYM", "concept_id", "concept_synonym_name", "language_concept_id"
        ):
            if language == _ENGLISH:
                self._synonyms[id_].append(text)
            else:
                self._tally.strings["other language"] += 1
        mapped = self._mapped(targets)
        merged = {row[0] for rows in mapped.values() for row in rows if len(targets[row[0]]) == 1}
        for row in self._rows("CONCEPT", *_CONCEPT):
            id_, name, domain, vocabulary, code, invalid = row
            if invalid in _INVALID or id_ in merged:
                self._tally.concepts["inactive" if invalid in _INVALID else "merged into a standard concept"] += 1
                continue
            record = ConceptRecord(id_, name, self._source(vocabulary), self._terms(row), parents=parents.pop(id_, []))
            record.semantic_types = [f"OMOP:{domain.replace(' ', '_')}"]
            record.codes = [("OMOP", id_), code_in(vocabulary, code)]
            for other in mapped.pop(id_, ()):
                other_id, _, _, other_vocabulary, other_code, other_invalid = other
                if self._vocabularies[other_vocabulary]:
                    record.codes.append(code_in(other_vocabulary, other_code))
                if other_invalid in _INVALID or other_id in merged:
                    record.replaces.append(other_id)
                if other_invalid not in _INVALID and other_id in merged:
                    record.terms += self._terms(other)
            yield record
        self._tally.warnings += self._vocabularies.warnings()

    def _source(self, vocabulary: str) -> Source:
        return Source(f"OMOP {vocabulary}", self._versions.get(vocabulary, ""))

    def _terms(self, row: tuple[str, ...]) -> list[Term]:
        id_, name, _, vocabulary, *_ = row
        texts = [name, *self._synonyms.pop(id_, ())]
        if not self._vocabularies[vocabulary]:
            self._tally.strings["vocabulary not chosen"] += len(texts)
            return []
        source = self._source(vocabulary)
        return [Term(text, source) for text in texts]

    def _links(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        targets: dict[str, list[str]] = defaultdict(list)
        parents: dict[str, list[str]] = defaultdict(list)
        links = {"maps to": targets} | dict.fromkeys(_PARENT_LINKS, parents)
        for first, second, relationship, invalid in self._rows("CONCEPT_RELATIONSHIP", *_RELATIONSHIP):
            if (kind := relationship.lower()) in links and first != second and invalid not in _INVALID:
                links[kind][first].append(sys.intern(second))
        return targets, parents

    def _mapped(self, targets: dict[str, list[str]]) -> dict[str, list[tuple[str, ...]]]:
        """The rows that map to each valid concept of the download."""
        mapped: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        wanted, present = {target for several in targets.values() for target in several}, set()
        for row in self._rows("CONCEPT", *_CONCEPT) if targets else ():
            for target in targets.get(row[0], ()):
                mapped[target].append(row)
            if row[0] in wanted and row[0] not in targets and row[-1] not in _INVALID:
                present.add(row[0])
        return {target: rows for target, rows in mapped.items() if target in present}

    def _rows(self, table: str, *columns: str) -> Iterator[tuple[str, ...]]:
        if (file := self._files.get(table)) is None:
            return
        # Athena's ".csv" files have tabs and no quoting. A database's export of the same table is quoted.
        first_line = file.head().partition("\n")[0]
        delimiter = max("\t,;|", key=first_line.count)
        is_quoted = delimiter != "\t" or first_line.startswith('"')
        reader = csv.reader(
            file.lines(), delimiter=delimiter, quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE
        )
        try:
            header = [name.strip('" ').lower() for name in next(reader, [])]
            if missing := [name for name in columns if name not in header]:
                raise InputError(file.path, f"the header row has no column {missing[0]!r}", 1)
            pick = itemgetter(*map(header.index, columns))
            for cells in reader:
                if len(cells) == len(header) and any(cells):
                    yield tuple(map(str.strip, pick(cells)))
                elif any(map(str.strip, cells)):
                    raise file.wrong_width(len(cells), len(header), reader.line_num)
        except csv.Error as error:
            raise InputError(file.path, str(error), reader.line_num) from error
