"""Telling what each source is from its contents, and choosing its reader."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from build_lexicon import archives
from build_lexicon.archives import Member
from build_lexicon.options import Options, Tally
from build_lexicon.pruning import Pruner
from build_lexicon.readers import medic, mesh, obo, omop, rf2, rf2_files, rrf, table
from build_lexicon.records import ConceptRecord
from termino.errors import InputError
from termino.files import STDIN, ending
from termino.schema import Schema

Records = Iterable[ConceptRecord]

_OBO = re.compile(r"^(format-version:|\[Term\]\s*$)", re.MULTILINE)
_MAY_STAND_ALONE = re.compile(r"(?i)\.(obo|xml|tsv)$|^(desc|supp)\d+$")
_TABLES = (".csv", ".tsv", ".xlsx")
_SOURCE_SUFFIXES = (*_TABLES, ".obo", ".xml", ".txt", ".zip", ".nlm")
_OMOP_FILE_NAME = re.compile(r"(?i)(CONCEPT(_[A-Z]+)?|VOCABULARY)\.csv(\.gz)?")
_FORMATS = "UMLS or RxNorm RRF, SNOMED CT RF2, OMOP, OBO, MeSH XML, MEDIC, or a table of id, term and type"


def is_implicit_source(path: Path, source_paths: Sequence[Path]) -> bool:
    """Return whether a build may read `path` because it is in a source directory, or beside a file of its release."""
    path = path.resolve()
    is_release_file = bool(rrf.FILE_NAME.fullmatch(path.name)) or bool(_OMOP_FILE_NAME.fullmatch(path.name))
    is_readable = is_release_file or ending(path) in _SOURCE_SUFFIXES
    return any(
        is_readable and path.is_relative_to(source)
        if source.is_dir()
        else is_release_file and path.parent == source.parent
        for source in map(Path.resolve, source_paths)
    )


class Sources:
    """The records of every source, in the order given. All are recognised before any is read."""

    def __init__(self, paths: Sequence[Path], schema: Schema, options: Options, tally: Tally, stack: ExitStack) -> None:
        self._schema, self._options, self._tally = schema, options, tally
        self._prune = Pruner(schema, options, tally)
        contents = {path: [] if path == STDIN else archives.members(path, stack) for path in paths}
        everything = list({member.path.resolve(): member for member in chain(*contents.values())}.values())
        # The packages of SNOMED CT are one terminology, however many sources they come in.
        self._rf2_unread = [member for member in everything if rf2_files.FILE_NAME.fullmatch(member.name)]
        self._loose_rrf = [
            found[0]
            for path, found in contents.items()
            if found and path.is_file() and rrf.FILE_NAME.fullmatch(found[0].name) and not archives.is_archive(path)
        ]
        self._readers = [reader for path, found in contents.items() for reader in self._readers_of(path, found)]

    def __iter__(self) -> Iterator[ConceptRecord]:
        while self._readers:  # each reader's look-up tables are freed as it ends
            yield from self._readers.pop(0)

    def _readers_of(self, path: Path, found: list[Member]) -> list[Records]:
        if path == STDIN:
            return [self._table(path)]
        if not path.is_dir() and not archives.is_archive(path):
            return self._of_file(path, found[0])
        if (readers := self._of_package(found)) is not None:
            return readers
        if any(rrf.FILE_NAME.fullmatch(member.name) for member in found):
            raise InputError(path, "it has RRF files, but MRCONSO.RRF or RXNCONSO.RRF is missing")
        readers = []
        for member in found:
            if _MAY_STAND_ALONE.search(member.name) and (single := self._single_file(member, member.head())):
                readers += single
            elif ending(member.path) in _TABLES:
                if not (file := member.parts[0].path).is_file():
                    raise InputError(file, "this is not part of a release; unzip a table of your own first")
                readers.append(self._table(file))
        if not readers:
            raise InputError(path, f"no terminology in it; termino reads {_FORMATS}")
        return readers

    def _of_file(self, path: Path, file: Member) -> list[Records]:
        if rf2_files.FILE_NAME.fullmatch(file.name):
            return self._snomed()
        if not (head := file.head()):
            raise InputError(path, "the file is empty")
        if rrf.holds_names(file) or rrf.looks_like_names(head):
            return [self._umls(file, [*archives.siblings(path), *self._loose_rrf])]
        if rrf.FILE_NAME.fullmatch(file.name):
            if any(map(rrf.holds_names, self._loose_rrf)):
                return []
            raise InputError(path, "this file has no names; give MRCONSO.RRF, or the release's folder or zip")
        if omop.holds_concepts(head):
            return [self._omop(file, archives.siblings(path))]
        return self._single_file(file, head) or [self._table(path)]

    def _of_package(self, found: list[Member]) -> list[Records] | None:
        """The readers of releases that come as many files, or None if there is no such release."""
        names = list(filter(rrf.holds_names, found))
        # RxNorm's full zip repeats a subset in prescribe/rrf.
        names = [member for member in names if "prescribe" not in member.path.parts[-3:-2]] or names
        readers = [self._umls(member, found) for member in names]
        for member in found:
            if member.path.stem.upper() == "CONCEPT" and omop.holds_concepts(member.head()):
                readers.append(self._omop(member, found))
        if any(rf2_files.FILE_NAME.fullmatch(member.name) for member in found):
            return readers + self._snomed()
        return readers or None

    def _single_file(self, file: Member, head: str) -> list[Records]:
        if _OBO.search(head):
            return [self._prune(obo.read_obo(file, self._options, self._tally))]
        if mesh.ROOT_ELEMENT.search(head):
            return [self._prune(mesh.read_mesh(file))]
        return [self._prune(medic.read_medic(file))] if medic.HEADER.search(head) else []

    def _umls(self, names: Member, others: list[Member]) -> Records:
        return self._prune(rrf.RrfReader(names, others, self._options, self._tally))

    def _omop(self, concepts: Member, others: list[Member]) -> Records:
        return self._prune(omop.OmopReader(concepts, others, self._options, self._tally))

    def _snomed(self) -> list[Records]:
        files, self._rf2_unread = self._rf2_unread, []
        return [self._prune(rf2.Rf2Reader(files, self._schema, self._options, self._tally))] if files else []

    def _table(self, path: Path) -> Records:
        if ending(path) in (".xml", ".json", ".owl", ".tar", ".tgz", ".xls", ".pdf"):
            raise InputError(path, f"this format is not read; termino reads {_FORMATS}")
        return table.TableReader(path, self._schema, self._options, self._tally)
