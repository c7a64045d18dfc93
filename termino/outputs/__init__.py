"""Writing results. To add a format, subclass `Writer` in a module of its own and list it in `FORMATS`."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from termino.errors import InputError

if TYPE_CHECKING:
    from termino.io.overwrite import OutputKind
    from termino.outputs.writer import Writer


class Format(NamedTuple):
    writer: str  # module and class, imported only when chosen
    endings: tuple[str, ...]


FORMATS = {
    "jsonl": Format("jsonl.JsonLinesWriter", (".jsonl", ".ndjson", ".jsonl.gz", ".ndjson.gz")),
    "omop": Format("omop.NoteNlpWriter", (".omop.csv", "note_nlp.csv", ".omop.csv.gz", "note_nlp.csv.gz")),
    "csv": Format("csv.CsvWriter", (".csv", ".csv.gz")),
    "parquet": Format("parquet.ParquetWriter", (".parquet",)),
    "sqlite": Format("sqlite.SqliteWriter", (".db", ".sqlite", ".sqlite3")),
    "brat": Format("brat.BratWriter", (".brat",)),
    "html": Format("html.HtmlWriter", (".html", ".htm")),
    "view": Format("view.ViewWriter", (".txt",)),
}


def format_of(path: Path) -> str:
    """The first format with an ending that fits."""
    for name, form in FORMATS.items():
        if path.name.lower().endswith(form.endings):
            return name
    endings = ", ".join(form.endings[0] for form in FORMATS.values())
    raise InputError(path, f"the ending names no format; use one of {endings}, or give --format")


def writer_class(name: str) -> type[Writer]:
    module, _, attribute = FORMATS[name].writer.partition(".")
    found: type[Writer] = getattr(import_module(f"{__name__}.{module}"), attribute)
    return found


def list_output_files(path: Path, format_name: str) -> dict[Path, OutputKind]:
    """Return the files that a format writes for `path`, the main one first: OUT.csv.gz has OUT.relations.csv.gz."""
    writer = writer_class(format_name)
    suffix = "".join(path.suffixes[-2:]) if path.suffix.lower() == ".gz" else path.suffix
    stem = path.name.removesuffix(suffix)
    paths = [path, *(path.with_name(f"{stem}.{name}{suffix}") for name in writer.companions)]
    return dict(zip(paths, writer.output_kinds, strict=True))
