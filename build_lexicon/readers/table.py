"""A user's own term list: a table with the columns id, term and type. Nothing in it is dropped or held back."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from build_lexicon.codes import code_of
from build_lexicon.options import Options, Tally
from build_lexicon.records import ConceptRecord, Source, Term
from build_lexicon.wording import case_in_capitals, natural_order
from termino.errors import InputError, Line, SkippedSheetError
from termino.lexicon.database import TERM_TABLE
from termino.schema import Schema
from termino.tables import read_table
from termino.text.acronyms import squeezed
from termino.text.english import FUNCTION_WORDS

_ID = ("id", "concept_id", "cui", "code", "local_code", "local_id")
_TERM = ("term", "string", "text", "synonym", "name", "description")
_TYPE = ("type", "entity_type", "category")
_SEMANTIC_TYPES = ("semantic_types", "semantic_type", "tui")
_TRUTH = {"": None} | dict.fromkeys(("1", "true", "yes", "y"), True) | dict.fromkeys(("0", "false", "no", "n"), False)
_ROUNDED_NUMBER = re.compile(r"\d[.,]\d+[Ee]\+\d+")
_SEPARATOR = re.compile(r"\s*[|;]\s*")
_ID_SEPARATOR = re.compile(r"\s*[|;,]\s*")


class TableReader:
    def __init__(self, path: Path, schema: Schema, options: Options, tally: Tally) -> None:
        self._path, self._schema, self._options, self._tally = path, schema, options, tally
        self._source = Source(path.name, TERM_TABLE)
        self._types: dict[str, str] = {}
        self._conflicts: list[Line] = []
        self._grammar: list[tuple[Line, str]] = []

    def __iter__(self) -> Iterator[ConceptRecord]:
        records = self._records()
        in_capitals = []
        for record in records:
            in_capitals.append(record)
            if any(term.text != term.text.upper() for term in record.terms):
                break
        else:
            _ignore_capitals(in_capitals)
        yield from in_capitals
        yield from records
        if self._conflicts:
            cause = f"this id has another type above, which it keeps (rows like this: {len(self._conflicts):,})"
            self._tally.warnings.append(str(InputError(self._path, cause, self._conflicts[0])))
        if self._grammar:
            line, word = self._grammar[0]
            cause = f"{word!r} is a word of grammar, so it is never matched (rows like this: {len(self._grammar):,})"
            self._tally.warnings.append(str(InputError(self._path, cause, line)))
        self._warn_of_lookalikes()

    def _warn_of_lookalikes(self) -> None:
        """Rules and models go by a type's exact name."""
        first_of: dict[str, str] = {}
        for name in dict.fromkeys([*self._schema.entities, *self._types.values()]):
            if (first := first_of.setdefault(squeezed(name).lower(), name)) != name:
                self._tally.warnings.append(f"{self._path}: the type {name!r} is kept apart from {first!r}")

    def _handle_error(self, error: InputError) -> None:
        if not isinstance(error, SkippedSheetError):
            raise error
        self._tally.warnings.append(str(error))

    def _records(self) -> Iterator[ConceptRecord]:
        """One record for each run of rows with the same id."""
        required = [_ID, _TERM, *([] if self._options.type else [_TYPE + _SEMANTIC_TYPES])]
        record = None
        for line, row in read_table(self._path, required, self._handle_error):
            id_, text, given_type = (_tidy(row.pop(column, "")) for column in _main_columns(*row))
            if not id_ or not text:
                raise InputError(self._path, f"the {'term' if id_ else 'id'} is empty", line)
            if _ROUNDED_NUMBER.fullmatch(id_):
                raise InputError(self._path, f"a spreadsheet has rounded the id to {id_}; keep ids as text", line)
            if text in FUNCTION_WORDS:
                self._grammar.append((line, text))
            if record is None or record.id != id_:
                if record:
                    yield _finished(record)
                record = ConceptRecord(id_, "", self._source)
            record.terms.append(Term(text, self._source))
            if row:
                self._add_optional(record, row, line)
            record.type = self._type(record, given_type, line)
        if record:
            yield _finished(record)

    def _type(self, record: ConceptRecord, given: str, line: Line) -> str:
        found = self._types.get(record.id) or given or self._schema.type_for(record.semantic_types)
        if not (found := found or self._options.type):
            unmapped = ", and the schema has none for its semantic types" * bool(record.semantic_types)
            raise InputError(self._path, f"the type is empty{unmapped}", line)
        if given and given != found:
            self._conflicts.append(line)
        return self._types.setdefault(record.id, found)

    def _add_optional(self, record: ConceptRecord, row: dict[str, str], line: Line) -> None:
        def cell(*names: str) -> str:
            return _tidy(next((row[name] for name in names if name in row), ""))

        def items(separator: re.Pattern[str], *names: str) -> list[str]:
            return list(filter(None, separator.split(cell(*names))))

        if (case := cell("case_sensitive").lower()) not in _TRUTH:
            raise InputError(self._path, f"case_sensitive is {case!r}; write yes or no, or leave it empty", line)
        term = record.terms[-1] = Term(
            record.terms[-1].text, self._source, _TRUTH[case], cell("abbreviation_of") or None
        )
        record.name = record.name or cell("name", "preferred_name")
        record.terms += [Term(text, self._source) for text in items(_SEPARATOR, "synonyms", "synonym")]
        for text in items(_SEPARATOR, "abbreviation", "abbreviations"):
            record.terms.append(Term(text, self._source, abbreviation_of=term.text))
        record.parents += items(_ID_SEPARATOR, "parents", "parent")
        for code in items(_ID_SEPARATOR, "codes", "code"):
            record.codes.append(code_of(code if ":" in code else f"code:{code}"))
        record.semantic_types += map(_semantic_type, items(_ID_SEPARATOR, *_SEMANTIC_TYPES))


@lru_cache(16)
def _main_columns(*header: str) -> list[str]:
    return [next((name for name in names if name in header), "") for names in (_ID, _TERM, _TYPE)]


def _tidy(cell: str) -> str:
    return " ".join(cell.replace("\0", " ").split())


def _semantic_type(text: str) -> str:
    return f"UMLS:{text.upper()}" if re.fullmatch(r"[Tt]\d{3}", text) else text.replace(" ", "_")


def _finished(record: ConceptRecord) -> ConceptRecord:
    record.name = record.name or record.terms[0].text
    terms: dict[str, Term] = {}
    for term in (*record.terms, Term(record.name, record.source)):
        terms.setdefault(term.text, term)
    for term in [term for term in terms.values() if ", " in term.text]:
        text = natural_order(term.text)
        terms.setdefault(text, term._replace(text=text))
    record.terms = list(terms.values())
    return record


def _ignore_capitals(records: list[ConceptRecord]) -> None:
    """In a table with no lower case at all, "GOUT" is not an acronym."""
    for record in records:
        texts = [term.text for term in record.terms]
        record.terms = [
            term._replace(case_sensitive=case_in_capitals(term.text, texts))
            if term.case_sensitive is None and not term.abbreviation_of
            else term
            for term in record.terms
        ]
