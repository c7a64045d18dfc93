"""The questions that a results database answers."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path

import orjson

from termino.document import FLAGS, Entity
from termino.errors import InputError, TerminoError
from termino.lexicon.concepts import branch_roots, descendants_of, names_of
from termino.pipeline.lexicon import Lexicon
from termino.pipeline.provenance import versions_of
from termino.query.answers import Answer, Mention, outermost, sentence_of
from termino.query.database import Note, ResultsDatabase

INDICATION, FINDING = "has_indication", "has_finding"
_PATIENT_COLUMN = re.compile(r"(?:patient|person|subject|pat|pt)[ _.-]?(?:id|no|number)?|mrn|nhs[ _]?number", re.I)

Concepts = str | Iterable[str]
Flag = bool | None


class Results:
    """A database made by `termino annotate -o results.db`.

    A question names a concept by an id, a term or a code, or several of them, and takes in all that lies below.
    It counts affirmed mentions, unless keywords say otherwise: `negated=True` requires that flag, `historical=False`
    excludes it, and `family=None` takes either. `lexicon` and `additions` are by default those of the run.
    """

    def __init__(
        self,
        path: str | PathLike[str],
        lexicon: Lexicon | str | PathLike[str] | None = None,
        additions: str | PathLike[str] | None = None,
    ) -> None:
        self._database = ResultsDatabase(Path(path))
        self._lexicon, self._additions = lexicon, additions

    @cached_property
    def lexicon(self) -> Lexicon:
        meta, source = self._database.meta, self._lexicon
        if source is None and (source := meta.get("lexicon_path") or None) and not Path(source).is_file():
            raise InputError(self._database.path, f"its lexicon is no longer at {source}; give it with --lexicon")
        lexicon = source if isinstance(source, Lexicon) else Lexicon(source)
        used, opened = meta.get("lexicon", ""), versions_of(lexicon, None, "exact")["lexicon"] or ""
        if used.rpartition("@")[2] != opened.rpartition("@")[2]:
            warnings.warn(f"the results are from the lexicon {used}, and this is {opened}", stacklevel=2)
        if not lexicon.database.value("SELECT 1 FROM parents LIMIT 1"):
            warnings.warn(f"{lexicon.path.name} has no parent links, so only the given concepts count", stacklevel=2)
        if self._additions:
            return lexicon.with_additions(self._additions)
        if self._lexicon is None and (additions := meta.get("additions_path")):
            if Path(additions).is_file():
                return lexicon.with_additions(additions)
            warnings.warn(f"the additions are no longer at {additions}; give them with --additions", stacklevel=2)
        return lexicon

    def meaning(self, concepts: Concepts) -> dict[str, str | None]:
        """The ids and names that a question's words stand for, without those below them."""
        ids = []
        for wanted in [concepts] if isinstance(concepts, str) else concepts:
            try:
                ids += branch_roots(self.lexicon, wanted)
            except TerminoError:
                if not self._database.has_concept(wanted):  # an id from an additions file or a corpus
                    raise
                ids.append(wanted)
        return names_of(self.lexicon.database, ids)

    def mentions(self, concepts: Concepts, **flags: Flag) -> Iterator[Answer]:
        """Every mention, lazily, in the order of the notes."""
        return (answer for found in self._found(concepts, flags) for answer in _answers(*found))

    def notes(self, concepts: Concepts, **flags: Flag) -> dict[str, list[Answer]]:
        """The mentions by the id of their note. A later note with the same id has its place in the input added."""
        found: dict[str, list[Answer]] = {}
        for note, mentions in self._found(concepts, flags):
            found[f"{note.id} (note {note.number})" if note.id in found else note.id] = _answers(note, mentions)
        return found

    def patients(self, concepts: Concepts, column: str | None = None, **flags: Flag) -> dict[str, list[Answer]]:
        """The mentions by a column that was carried from the input."""
        column = self.patient_column(column)
        found, unnamed = defaultdict(list), set()
        for answer in self.mentions(concepts, **flags):
            if patient := (answer.columns[column] or "").strip():
                found[patient].append(answer)
            else:
                unnamed.add(answer.note_id)
        if unnamed:
            warnings.warn(f"notes that fit but have no {column} are left out ({len(unnamed):,})", stacklevel=2)
        return dict(found)

    def patient_column(self, name: str | None = None) -> str:
        carried = self._database.carried
        fitting = [
            each for each in carried if (each.lower() == name.lower() if name else _PATIENT_COLUMN.fullmatch(each))
        ]
        if len(fitting) == 1:
            return fitting[0]
        if not carried:
            raise InputError(self._database.path, "its notes came with no column of patients; ask for notes instead")
        fault = f"it has no column {name!r}" if name else "it is not clear which column names the patient"
        raise InputError(self._database.path, f"{fault}; give one of {', '.join(carried)} with --column")

    def reasons(self, concepts: Concepts, **flags: Flag) -> Iterator[Answer]:
        """Why a drug was given, or a test or procedure done."""
        return self.related(concepts, INDICATION, **flags)

    def findings(self, concepts: Concepts, **flags: Flag) -> Iterator[Answer]:
        """What a test found. What it ruled out comes too, flagged as negated."""
        return self.related(concepts, FINDING, **flags)

    def related(self, concepts: Concepts, relation: str, **flags: Flag) -> Iterator[Answer]:
        """What a relation leads to from these concepts. The flags select the mentions that it leads from."""
        meta, path = self._database.meta, self._database.path
        if meta.get("mode") == "exact":
            raise InputError(path, "the exact mode finds no relations; annotate again in another mode")
        if relation not in (known := orjson.loads(meta["schema"]).get("relations", {})):
            raise InputError(path, f"its schema has no relation {relation}; it has {', '.join(known) or 'none'}")
        found = self._found(concepts, flags)
        return (answer for note, mentions in found for answer in self._related_in(note, mentions, relation))

    def _related_in(self, note: Note, mentions: list[Mention], relation: str) -> Iterator[Answer]:
        pairs = self._database.relations(note.number, relation)
        for mention in mentions:
            # "CT" and "CT of the chest" are one test, whichever of them the relation is attached to.
            ends = (
                second
                for first, second in pairs.get(mention.sentence_start, ())
                if first.type == mention.type and (first.covers(mention) or mention.covers(first))
            )
            for end in outermost(ends):
                yield Answer(note.id, note.columns, mention, end, sentence_of(note.text, mention, end))

    def _found(self, concepts: Concepts, flags: Mapping[str, Flag]) -> Iterator[tuple[Note, list[Mention]]]:
        required, excluded = _flag_sets(flags)
        roots = self.meaning(concepts)
        wanted = [*roots, *descendants_of(self.lexicon.database, roots)]
        # Flags are looked at last, so that the outermost mention speaks for those inside it.
        kept = (
            (number, [each for each in outermost(found) if required <= {*each.flags} and not excluded & {*each.flags}])
            for number, found in self._database.mentions(wanted)
        )
        return ((note, found) for number, found in kept if found and (note := self._database.note(number)))


def _answers(note: Note, mentions: list[Mention]) -> list[Answer]:
    return [Answer(note.id, note.columns, mention, None, sentence_of(note.text, mention)) for mention in mentions]


def _flag_sets(flags: Mapping[str, Flag]) -> tuple[set[str], set[str]]:
    """The flags that a mention must have, and those that it must not."""
    if unknown := flags.keys() - FLAGS:
        raise TerminoError(f"no flag {min(unknown)!r}; the choices are {', '.join(FLAGS)}")
    chosen = {flag: False for flag in FLAGS if _unaffirms(flag)} | {**flags}
    return {flag for flag in chosen if chosen[flag]}, {flag for flag in chosen if chosen[flag] is False}


def _unaffirms(flag: str) -> bool:
    example = Entity("", 0, 0, "", "")
    setattr(example, flag, True)
    return not example.affirmed
