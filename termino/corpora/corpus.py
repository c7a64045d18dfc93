"""Reading files and folders into one corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path

from termino.corpora.assembly import assemble
from termino.corpora.draft import Draft
from termino.corpora.formats import FORMATS, STANDOFF_READERS, UnknownFormatError, read_drafts
from termino.corpora.report import Loss, Report
from termino.corpora.sources import companion
from termino.document import Document
from termino.errors import InputError, TerminoError
from termino.files import ending
from termino.io.staging import check_not_staged, is_staging_directory
from termino.schema import Schema

Location = str | PathLike[str]
Signature = tuple[str, str, str]  # a relation's type and those of its arguments

_CORPUS_ENDINGS = frozenset(
    {".txt", ".tsv", ".xml", ".json", ".jsonl", ".ndjson", ".bioc", ".pubtator", ".conll", ".iob", ".bio", ""}
)
_FOLDER_NOTES = frozenset({"readme", "license", "licence", "notice"})


@dataclass
class Corpus:
    documents: list[Document]
    schema: Schema  # the one given, or else inferred
    report: Report = field(default_factory=Report)

    @property
    def entity_types(self) -> list[str]:
        """The types that the corpus labels. Its silence about the schema's others is no evidence."""
        return sorted(entity_types(self.documents))

    @property
    def signatures(self) -> list[Signature]:
        """The relations that the corpus labels, each with the types of its arguments."""
        return sorted(signatures(self.documents))


def entity_types(documents: Iterable[Document]) -> set[str]:
    return {entity.type for document in documents for entity in document.entities}


def signatures(documents: Iterable[Document]) -> set[Signature]:
    found = set()
    for document in documents:
        types = {entity.id: entity.type for entity in document.entities}
        found |= {(relation.type, types[relation.arg1], types[relation.arg2]) for relation in document.relations}
    return found


def read_corpus(paths: Location | Iterable[Location], schema: Schema | Location | None = None) -> Corpus:
    """Read files and folders in any format. A schema renames labels, and drops those that it lacks."""
    if schema is not None and not isinstance(schema, Schema):
        schema = Schema.load(schema)
    report = Report()
    documents = _Documents()
    for path in map(Path, [paths] if isinstance(paths, str | PathLike) else paths):
        check_not_staged(path)
        is_empty = True
        for draft in _folder_drafts(path, report) if path.is_dir() else _file_drafts(path):
            is_empty = False
            documents.add(assemble(draft, schema), draft)
            report.losses += sorted(draft.losses, key=lambda loss: (loss.path, loss.line or 0))
        if is_empty:
            raise InputError(path, f"it holds no annotated documents in {FORMATS}")
    found = list(documents.by_id.values())
    if schema is None:
        return Corpus(found, Schema.infer(entity_types(found), signatures(found)), report)
    unknown = sorted({loss.label for loss in report.losses if loss.kind == "entity" and not loss.fault})
    if unknown and not entity_types(found):
        raise TerminoError(
            f"the schema {schema.name} has none of the corpus's labels ({', '.join(unknown)}): "
            "give no schema, or one that renames them under [corpus.entities]"
        )
    return Corpus(found, schema, report)


class _Documents:
    """A second document with an id is dropped if it is a copy, and otherwise numbered."""

    def __init__(self) -> None:
        self.by_id: dict[str, Document] = {}
        self._alike: dict[tuple[str, str], list[Document]] = defaultdict(list)
        self._repeats: Counter[str] = Counter()

    def add(self, document: Document, draft: Draft) -> None:
        alike = self._alike[document.id, document.text]
        if any(replace(earlier, id=document.id) == document for earlier in alike):
            draft.drop("document", "it repeats an earlier one", "", draft.line)
            return
        alike.append(document)
        while document.id in self.by_id:
            self._repeats[draft.id] += 1
            document.id = f"{draft.id}~{self._repeats[draft.id] + 1}"
        self.by_id[document.id] = document


def _annotations_for(text_file: Path) -> Path | None:
    if text_file.suffix.lower() != ".txt":
        return None
    return companion(text_file, ".ann", "ann") or companion(text_file, ".con", "concept")


def _file_drafts(path: Path) -> Iterator[Draft]:
    if path.suffix.lower() in STANDOFF_READERS and not path.exists():
        raise InputError(path, "no such file")
    return read_drafts(_annotations_for(path) or path, path.stem)


def list_corpus_files(paths: Iterable[Path]) -> list[Path]:
    """Return the files that `read_corpus` opens for these paths."""
    files: list[Path] = []
    for path in paths:
        files += filter(_has_corpus_suffix, _iter_files(path)) if path.is_dir() else [path]
    for path in dict.fromkeys(_annotations_for(file) or file for file in files):
        if path.suffix.lower() in STANDOFF_READERS:
            files += [path, *filter(None, (companion(path, f".{name}", name) for name in ("txt", "ast", "rel")))]
    return list(dict.fromkeys(files))


def _has_corpus_suffix(path: Path) -> bool:
    return path.suffix.lower() in STANDOFF_READERS or ending(path) in _CORPUS_ENDINGS


def _iter_files(directory: Path, report: Report | None = None) -> Iterator[Path]:
    """Yield the files at any depth in name order, without hidden files and incomplete outputs."""
    try:
        paths = sorted(directory.iterdir())
    except PermissionError:  # such as lost+found
        paths = []
        if report is not None:
            report.losses.append(Loss("file", "it is a directory that cannot be read", "", directory))
    for path in paths:
        if path.name.startswith("."):
            continue
        if path.is_file():
            yield path
        elif is_staging_directory(path):
            if report is not None:
                report.losses.append(Loss("file", "it is an incomplete output", "", path, fault=True))
        elif path.is_dir() and not path.is_symlink():
            yield from _iter_files(path, report)


def _folder_drafts(folder: Path, report: Report) -> Iterator[Draft]:
    for path in _iter_files(folder, report):
        inside = path.relative_to(folder)
        if _annotations_for(path):
            continue
        if _has_corpus_suffix(path):
            try:
                yield from read_drafts(path, inside.with_suffix("").as_posix())
            except UnknownFormatError:
                if path.stem.lower() not in _FOLDER_NOTES:
                    report.losses.append(Loss("file", "it has no annotations in a known format", "", path))
        elif path.suffix.lower() not in (".ast", ".rel", ".conf", ".md"):
            report.losses.append(Loss("file", "no corpus format has its ending", "", path))
