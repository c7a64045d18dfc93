"""SNOMED CT in Release Format 2: an edition, or extensions with their base."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from build_lexicon.archives import Member
from build_lexicon.hierarchy import NearestAncestors
from build_lexicon.options import Options, Tally
from build_lexicon.readers.rf2_files import Rf2Files
from build_lexicon.records import ConceptRecord, Source, Term
from build_lexicon.wording import case_in_capitals, hierarchy_of_tag, split_tag
from termino.errors import InputError, TerminoError
from termino.resources import data_rows
from termino.schema import Schema
from termino.text.english import english_words

_ROOT, _IS_A = "138875005", "116680003"
_FULL_NAME, _SYNONYM = "900000000000003001", "900000000000013009"
_PREFERRED = "900000000000548007"
_CASE_INSENSITIVE = "900000000000448009"
_CERTAIN_SUCCESSORS = ("900000000000527005", "900000000000526001")  # same as, replaced by
# Possibly equivalent to, alternative, partially equivalent to, possibly replaced by.
_POSSIBLE_SUCCESSORS = ("900000000000523009", "900000000000530003", "1186924009", "1186921001")
_MAPS = {"447562003": "ICD10", "6011000124106": "ICD10CM", "999002271000000101": "ICD10"}
# A description's standing as the name. Below these come the places of the dialect's own refsets.
_PREFERRED_ELSEWHERE, _AS_FULL_NAME, _ACCEPTABLE, _UNLISTED = 100, 101, 102, 103


class Description(NamedTuple):
    standing: int
    text: str
    has_case: bool


class Rf2Reader:
    def __init__(self, members: Iterable[Member], schema: Schema, options: Options, tally: Tally) -> None:
        self._files, self._tally = Rf2Files(members), tally
        self._dialect, self._prune = _refsets_of(options.dialect), options.prune
        mapped = [*schema.dropped, *(branch for entity in schema.entities.values() for branch in entity.semantic_types)]
        self._branches = {branch.removeprefix("SNOMED:") for branch in mapped if branch.startswith("SNOMED:")}
        self._source = Source("SNOMED CT", self._files.version)
        self._tags: dict[str, str] = {}

    def __iter__(self) -> Iterator[ConceptRecord]:
        is_active = {id_: active == "1" for id_, _, active in self._files.current("Concept")}
        parents = self._parents(is_active)
        descriptions = self._descriptions(is_active)
        replaced, codes = self._replaced(is_active), self._mapped_codes()
        top_level = {child for child, above in parents.items() if _ROOT in above}
        branches_of = NearestAncestors(parents, self._branches | top_level)
        for id_, active in is_active.items():
            if not active:
                self._tally.concepts["inactive"] += 1
                continue
            found = sorted(descriptions.pop(id_, []), key=lambda description: description.standing)
            branches = branches_of(id_) or filter(None, [hierarchy_of_tag().get(self._tags.get(id_, ""))])
            yield ConceptRecord(
                id_,
                found[0].text if found else "",
                self._source,
                [Term(description.text, self._source, _case(description, found)) for description in found],
                semantic_types=[f"SNOMED:{branch}" for branch in branches],
                codes=[("SNOMED", id_), *dict.fromkeys(codes.get(id_, ()))],
                parents=parents.get(id_, []),
                replaces=replaced.get(id_, []),
            )

    def _parents(self, is_active: dict[str, bool]) -> dict[str, list[str]]:
        parents: dict[str, list[str]] = defaultdict(list)
        unknown = set()
        for child, parent, kind in self._files.active("Relationship", "sourceId", "destinationId", "typeId"):
            if kind == _IS_A and parent not in parents[child]:
                if is_active.get(parent):
                    parents[child].append(sys.intern(parent))
                elif parent not in is_active:
                    unknown.add(parent)
        self._check_base(unknown - {_ROOT}, is_active)
        return parents

    def _check_base(self, unknown: set[str], is_active: dict[str, bool]) -> None:
        if not unknown:
            return
        cause = f"it refers to concepts that it does not hold ({len(unknown):,}, such as {min(unknown)})"
        if _ROOT not in is_active:
            cure = "give the edition that it extends in the same command"
            raise InputError(self._files.path, f"this is an extension without its base: {cause}; {cure}")
        self._tally.warnings.append(f"{self._files.path}: {cause}; is a package that it depends on missing?")

    def _standings(self) -> dict[str, int]:
        """The best standing of each description that an active member of any language refset accepts."""
        standings: dict[str, int] = {}
        place_of = {refset: place for place, refset in enumerate(self._dialect)}
        refsets = set()
        for refset, id_, grade in self._files.active(
            "Language", "refsetId", "referencedComponentId", "acceptabilityId"
        ):
            standing = place_of.get(refset, _PREFERRED_ELSEWHERE) if grade == _PREFERRED else _ACCEPTABLE
            if standing <= standings.get(id_, _ACCEPTABLE):
                standings[id_] = standing
            refsets.add(refset)
        if self._dialect[0] not in refsets:
            has = f"names come from {', '.join(sorted(refsets))}" if refsets else "every active description is kept"
            self._tally.warnings.append(f"{self._files.path}: no language refset {self._dialect[0]}, so {has}")
        return standings

    def _descriptions(self, is_active: dict[str, bool]) -> dict[str, list[Description]]:
        standings = self._standings()
        unlisted = None if standings and self._prune else _UNLISTED
        descriptions: dict[str, list[Description]] = defaultdict(list)
        unknown, unaccepted, dropped = set(), set(), self._tally.strings
        columns = ("conceptId", "languageCode", "typeId", "term", "caseSignificanceId")
        for id_, _, active, concept, language, kind, text, case in self._files.current("Description", *columns):
            if concept not in is_active:
                unknown.add(concept)
            if active != "1" or not is_active.get(concept):
                dropped["inactive"] += 1
            elif not language.lower().startswith("en"):
                dropped["other language"] += 1
            elif kind not in (_FULL_NAME, _SYNONYM):
                dropped["not a term"] += 1
            else:
                if kind == _FULL_NAME:
                    text, tag = split_tag(text)
                    self._tags[concept] = sys.intern(tag)
                if (standing := standings.get(id_, unlisted)) is None:
                    dropped["in no language refset"] += 1
                    unaccepted.add(concept)
                else:
                    standing = _AS_FULL_NAME if kind == _FULL_NAME else standing
                    descriptions[concept].append(Description(standing, text, case != _CASE_INSENSITIVE))
        self._check_base(unknown, is_active)
        if lost := unaccepted - descriptions.keys():
            cause = f"no language refset accepts any term of some concepts ({len(lost):,}, such as {min(lost)})"
            self._tally.warnings.append(f"{self._files.path}: {cause}; is a Language file missing?")
        return descriptions

    def _replaced(self, is_active: dict[str, bool]) -> dict[str, list[str]]:
        """The retired ids that lead to each active concept, through any successors that were retired in turn."""
        certain: dict[str, list[str]] = defaultdict(list)
        possible: dict[str, list[str]] = defaultdict(list)
        columns = ("refsetId", "referencedComponentId", "targetComponentId")
        for refset, retired, successor in self._files.active("Association", *columns):
            if not is_active.get(retired) and refset in _CERTAIN_SUCCESSORS + _POSSIBLE_SUCCESSORS:
                (certain if refset in _CERTAIN_SUCCESSORS else possible)[retired].append(successor)
        successors = possible | certain
        active_successors = NearestAncestors(successors, {id_ for id_, active in is_active.items() if active})
        replaced: dict[str, list[str]] = defaultdict(list)
        for retired in successors:
            for successor in active_successors(retired):
                replaced[successor].append(retired)
        return replaced

    def _mapped_codes(self) -> dict[str, list[tuple[str, str]]]:
        """The map targets that hold whatever else is known of the patient."""
        codes: dict[str, list[tuple[str, str]]] = defaultdict(list)
        columns = ("refsetId", "referencedComponentId", "mapRule", "mapTarget")
        for refset, concept, rule, target in self._files.active("ExtendedMap", *columns):
            if target and refset in _MAPS and rule.upper() in ("", "TRUE", "OTHERWISE TRUE"):
                codes[concept].append((_MAPS[refset], target))
        return codes


def _case(description: Description, others: list[Description]) -> bool | None:
    """SNOMED CT marks every eponym as case-sensitive. Case matters only where it tells a term from a word."""
    text = description.text
    if not description.has_case:
        return case_in_capitals(text, (other.text for other in others))
    return True if not text[1:].islower() and text[1:] and text.lower() in english_words() else None


def _refsets_of(dialect: str) -> list[str]:
    dialects = {name: refsets.split() for name, refsets in data_rows("releases/dialects.tsv")}
    if dialect.isdigit():
        return [dialect, *dialects["us"]]
    if (name := dialect.lower().removeprefix("en-")) not in dialects:
        raise TerminoError(f"no dialect {dialect!r}: give a language refset's id or one of {', '.join(dialects)}")
    return dialects[name]
