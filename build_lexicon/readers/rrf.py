"""UMLS and RxNorm in Rich Release Format."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from build_lexicon.archives import Member
from build_lexicon.codes import VocabularyFilter, code_in
from build_lexicon.options import Options, Tally
from build_lexicon.records import ConceptRecord, Source, Term
from build_lexicon.wording import case_in_capitals
from termino.errors import InputError, TerminoError
from termino.resources import data_rows, data_toml

CUI, LAT, TS, STT, ISPREF, SAB, TTY, CODE, STR, SRL, SUPPRESS = 0, 1, 2, 4, 6, 11, 12, 13, 14, 15, 16
FILE_NAME = re.compile(r"(?i)(MR|RXN)[A-Z]+\.RRF")
_WIDTHS = {"CONSO": 18, "STY": 6, "REL": 16, "RANK": 4, "FILES": 6}
_NOT_SUPPRESSED = ("N", "")
_VERSION = re.compile(r"(?i)20\d\dA[A-D]|(?<=_)\d{8}")


def holds_names(member: Member) -> bool:
    return member.name.upper() in ("MRCONSO.RRF", "RXNCONSO.RRF")


def looks_like_names(head: str) -> bool:
    return bool(re.match(r"\w+\|[A-Z]{3}\|([^|\n]*\|){16}\r?$", head, re.MULTILINE))


class RrfReader:
    def __init__(self, names: Member, others: Sequence[Member], options: Options, tally: Tally) -> None:
        self._options, self._tally = options, tally
        self._is_rxnorm = names.head()[:1].isdigit()
        self._prefix = "RXN" if self._is_rxnorm else "MR"
        self._files = {"CONSO": names}
        # RxNorm's zip holds a second, smaller set under prescribe/: the nearest file of each kind belongs.
        for member in sorted(others, key=lambda other: other.path.parent != names.path.parent):
            self._files.setdefault(member.name.upper().removeprefix(self._prefix).removesuffix(".RRF"), member)
        self._counts: dict[str, int] = {}
        self._settings = data_toml("releases/rrf.toml")
        self._not_terms = frozenset(self._settings["not_terms"])
        self._in_capitals = frozenset(self._settings["sources_in_capitals"])
        self._vocabularies = VocabularyFilter(options)
        self._languages = {language.upper() for language in options.languages}
        if unknown := [language for language in self._languages if len(language) != 3]:
            raise TerminoError(f"no language {min(unknown)}; UMLS names them in three letters, such as ENG or SPA")
        self._levels = set(map(str, options.licence_levels))
        self._wanted_types = _expand_groups(options.semantic_types)
        versions = _VERSION.findall(str(names.path))
        self._source = Source("RxNorm" if self._is_rxnorm else "UMLS", versions[-1].upper() if versions else "")
        self._sources: dict[str, Source] = {}
        self._require("STY", options.prune and not (options.type or self._is_rxnorm), "or give every concept a --type")
        self._require("STY", bool(self._wanted_types), "or leave out --semantic-type")
        self._require("REL", options.parents, "or leave out --parents")

    def _require(self, kind: str, needed: bool, alternative: str) -> None:
        if needed and kind not in self._files:
            cause = f"{self._prefix}{kind}.RRF is missing; put it beside this file, {alternative}"
            raise InputError(self._files["CONSO"].path, cause)

    def _rows(self, kind: str) -> Iterator[list[str]]:
        if kind in self._files:
            count = 0
            for row in self._files[kind].rows("|", _WIDTHS[kind], closed=True):
                count += 1
                yield row
            self._counts[kind] = count

    def __iter__(self) -> Iterator[ConceptRecord]:
        # One file at a time: going back in a nested archive means inflating it again from its start.
        ranks, types = self._ranks(), self._semantic_types()
        parents = self._parents() if self._options.parents else {}
        untyped = self._settings["rxnorm_semantic_types"] if self._is_rxnorm else []
        for cui, rows in groupby(self._rows("CONSO"), itemgetter(CUI)):
            record = ConceptRecord(cui, "", self._source, semantic_types=list(types.get(cui, untyped)))
            record.parents = parents.pop(cui, [])
            atoms = list(filter(self._keeps, rows))
            if self._wanted_types and self._wanted_types.isdisjoint(record.semantic_types):
                self._tally.strings["semantic type not chosen"] += len(atoms)
            elif atoms:
                self._fill(record, atoms, ranks)
            yield record
        self._tally.warnings += self._vocabularies.warnings()
        self._check_counts()

    def _keeps(self, atom: list[str]) -> bool:
        if not self._vocabularies[atom[SAB]]:
            reason = "vocabulary not chosen"
        elif atom[LAT] not in self._languages:
            reason = "other language"
        elif atom[SUPPRESS] not in _NOT_SUPPRESSED:
            reason = "suppressed or obsolete"
        elif self._levels and (atom[SRL] or self._rxnorm_level(atom)) not in self._levels:
            reason = "licence level not chosen"
        elif atom[TTY] in self._not_terms:
            reason = "not a term"
        else:
            return True
        self._tally.strings[reason] += 1
        return False

    def _rxnorm_level(self, atom: list[str]) -> str:
        """RxNorm leaves SRL empty. A source that is not known to be free counts as restricted."""
        return str(self._settings["rxnorm_licence_levels"].get(atom[SAB], 3))

    def _fill(self, record: ConceptRecord, atoms: list[list[str]], ranks: dict[tuple[str, str], int]) -> None:
        def standing(atom: list[str]) -> tuple[bool, bool, int, bool]:
            preferred = atom[TS] == "P" and atom[STT] == "PF" and atom[ISPREF] == "Y"
            return atom[LAT] == "ENG", preferred, ranks.get((atom[SAB], atom[TTY]), -1), atom[TS] == "P"

        atoms.sort(key=standing, reverse=True)
        record.name = atoms[0][STR]
        codes = {code_in(self._source.name, record.id): None}
        for atom in atoms:
            vocabulary, text = atom[SAB], atom[STR]
            if vocabulary not in self._sources:
                self._sources[vocabulary] = Source(f"{self._source.name} {vocabulary}", self._source.version)
            case = case_in_capitals(text, (a[STR] for a in atoms)) if vocabulary in self._in_capitals else None
            record.terms.append(Term(text, self._sources[vocabulary], case))
            if atom[CODE] not in ("", "NOCODE"):
                codes[code_in(vocabulary, atom[CODE])] = None
        record.codes = list(codes)

    def _ranks(self) -> dict[tuple[str, str], int]:
        ranks = {(sab, tty): int(rank) for rank, sab, tty, *_ in self._rows("RANK") if rank.isdigit()}
        return ranks or {("RXNORM", tty): rank for rank, tty in enumerate(reversed(self._settings["rxnorm_names"]))}

    def _semantic_types(self) -> dict[str, tuple[str, ...]]:
        types: dict[str, tuple[str, ...]] = {}
        shared: dict[tuple[str, ...], tuple[str, ...]] = {}  # millions of concepts, a thousand combinations
        for row in self._rows("STY"):
            combination = (*types.get(row[0], ()), f"UMLS:{row[1]}")
            types[row[0]] = shared.setdefault(combination, combination)
        return types

    def _parents(self) -> dict[str, list[str]]:
        parents: dict[str, list[str]] = defaultdict(list)
        for first, _, _, relation, second, _, _, label, _, _, vocabulary, *_, suppress, _, _ in self._rows("REL"):
            # REL says what the second concept is to the first, and so does RELA.
            if relation != "PAR" and not (self._is_rxnorm and label in ("inverse_isa", "has_tradename")):
                continue
            wanted = suppress in _NOT_SUPPRESSED and self._vocabularies[vocabulary]
            if wanted and first not in ("", second) and second not in parents[first]:
                parents[first].append(sys.intern(second))
        return parents

    def _check_counts(self) -> None:
        """MRFILES exposes a file that was cut at the end of a row. If it fits no file, these are all excerpts."""
        listed = {row[0].removeprefix("MR").removesuffix(".RRF"): row[4] for row in self._rows("FILES")}
        due = {kind: int(listed[kind]) for kind in ("CONSO", "STY", "REL") if listed.get(kind, "").isdigit()}
        read = {kind: count for kind, count in self._counts.items() if kind in due}
        for kind, count in read.items():
            if count < due[kind]:
                cause = f"it ends after {count:,} rows, and MRFILES.RRF lists {due[kind]:,}"
                if any(read[other] == due[other] for other in read):
                    cure = "download it again or, if you cut it yourself, remove MRFILES.RRF"
                    raise InputError(self._files[kind].path, f"{cause}; {cure}", count)
                self._tally.warnings.append(f"{self._files[kind].path}: {cause}")


def _expand_groups(names: Sequence[str]) -> set[str]:
    groups = {group: types.split() for group, types in data_rows("releases/semantic_groups.tsv")}
    chosen = set()
    for name in map(str.upper, names):
        if name not in groups and not re.fullmatch(r"T\d{3}", name):
            raise TerminoError(f"{name!r} is neither a semantic type, such as T047, nor one of {', '.join(groups)}")
        chosen.update(groups.get(name, [name]))
    return {f"UMLS:{tui}" for tui in chosen}
