"""Choosing among the files of SNOMED CT packages, and reading each component's current state."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import itemgetter
from pathlib import Path

from build_lexicon.archives import Member
from termino.errors import InputError

FILE_NAME = re.compile(
    r"x?(?:sct2_(Concept|Description|Relationship)_|der2_[cis]*Refset_\w*?(Language|Association|ExtendedMap))"
    r"\w*?(Snapshot|Full|Delta).*\.txt",
    re.IGNORECASE,
)
_FORMS = ("snapshot", "full", "delta")  # in order of preference
_COMMON = ("id", "effectiveTime", "active")
_FLAGS = {"0": "0", "1": "1", "false": "0", "true": "1"}


class Rf2Files:
    def __init__(self, members: Iterable[Member]) -> None:
        packages: dict[Path, dict[str, list[tuple[str, Member]]]] = defaultdict(lambda: defaultdict(list))
        for member in members:
            if name := FILE_NAME.fullmatch(member.name):
                kind, form = (name[1] or name[2]).lower(), name[3].lower()
                above = (up.parent for up in member.path.parents if up.name.lower() == form)
                packages[next(above, member.path.parent)][form].append((kind, member))
        self.path = min(packages, key=lambda package: not _has_concepts(packages[package]))
        self._of_kind: dict[str, list[Member]] = defaultdict(list)
        self._snapshots: set[Path] = set()
        chosen = set()
        for forms in packages.values():
            chosen.add(form := min(forms, key=_FORMS.index))
            for kind, member in forms[form]:
                self._of_kind[kind].append(member)
                if form == "snapshot":
                    self._snapshots.add(member.path)
        if chosen == {"delta"}:
            cause = "this is a Delta, which holds only the changes since the release before; give a Snapshot or Full"
            raise InputError(self.path, cause)
        for kind in ("Concept", "Description"):
            if not self._of_kind[kind.lower()]:
                raise InputError(self.path, f"the sct2_{kind} file is missing; give the release's whole folder or zip")

    @property
    def version(self) -> str:
        return max((date for file in self._of_kind["concept"] for date in re.findall(r"\d{8}", file.name)), default="")

    def current(self, kind: str, *columns: str) -> Iterator[tuple[str, ...]]:
        """Id, effectiveTime, active and `columns` of each component's latest row, over all packages."""
        files = self._of_kind[kind.lower()]
        if len(files) == 1 and files[0].path in self._snapshots:
            yield from _rows(files[0], columns)
            return
        latest: dict[str, str] = {}  # one string a row takes a third of the memory of its cells
        for file in files:
            for id_, time, *cells in _rows(file, columns):
                time = time or "99999999"  # not yet published
                if time >= latest.get(id_, "")[:8]:
                    latest[id_] = "\t".join((time, *cells))
        for id_, row in latest.items():
            yield id_, *row.split("\t")

    def active(self, kind: str, *columns: str) -> Iterator[tuple[str, ...]]:
        return (row[3:] for row in self.current(kind, *columns) if row[2] == "1")


def _has_concepts(forms: dict[str, list[tuple[str, Member]]]) -> bool:
    return any(kind == "concept" for files in forms.values() for kind, _ in files)


def _rows(file: Member, columns: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    first_line = next((line for line in file.head().splitlines() if line and not line.startswith("#")), "")
    header = [name.strip().lower() for name in first_line.split("\t")]
    if missing := [name for name in (*_COMMON, *columns) if name.lower() not in header]:
        raise InputError(file.path, f"the header row has no column {missing[0]!r}", 1)
    rows = file.rows("\t", len(header))
    next(rows)
    for row in map(itemgetter(*(header.index(name.lower()) for name in (*_COMMON, *columns))), rows):
        id_, time, active, *cells = map(str.strip, row)
        if flag := _FLAGS.get(active.lower()):
            yield id_, time, flag, *cells
        elif id_:
            raise InputError(file.path, f"the row with the id {id_} has {active!r} as active, where 1 or 0 is expected")
