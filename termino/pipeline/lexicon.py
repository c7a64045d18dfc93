"""The lexicon as users open it."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from os import PathLike
from pathlib import Path

from termino.errors import TerminoError
from termino.lexicon.additions import Additions
from termino.lexicon.cache import building, fingerprint, forget_superseded
from termino.lexicon.concepts import Concept, Info, descendants_of, describe, resolve, summarise
from termino.lexicon.diff import Change, changes
from termino.lexicon.search import SearchHit, StringSearch
from termino.lexicon.store import TermStore
from termino.resources import DATA, cache_folder
from termino.schema import Schema
from termino.version import VERSION

_BUILDS_KEPT = 2  # so that two installed versions do not remove each other's


class Lexicon(TermStore):
    """A term database made by `termino lexicon build` or, with no path, the built-in open lexicon.

    `additions` is a file of the user's own terms, blocked terms, abbreviations and words, which applies on top.
    Where a method takes a concept, it may be given as an id, a retired id, a term or a code.
    """

    def __init__(
        self, path: str | PathLike[str] | None = None, additions: Additions | str | PathLike[str] | None = None
    ) -> None:
        self.is_builtin = path is None
        super().__init__(builtin_database() if path is None else path, additions)

    def with_additions(self, additions: Additions | str | PathLike[str]) -> Lexicon:
        """The same database with these additions in place of its own."""
        return Lexicon(None if self.is_builtin else self.path, additions)

    def info(self) -> Info:
        return summarise(self)

    def search(self, query: str, method: str = "exact", limit: int | None = 20) -> list[SearchHit]:
        """The concepts with a string that fits, best first. The method is exact, prefix or fuzzy."""
        best: dict[str, SearchHit] = {}
        for search, status in self._searches:
            seen: set[str] = set()
            for hit in search(query, method):
                if len(seen) == limit:
                    break
                if hit.concept and hit.concept not in seen:
                    seen.add(hit.concept)
                    if hit.concept not in best or hit.score > best[hit.concept].score:
                        state = "blocked" if self.is_blocked(hit.term) else status or hit.status
                        best[hit.concept] = hit._replace(status=state)
        return list(islice(sorted(best.values(), key=lambda hit: -hit.score), limit))

    @cached_property
    def _searches(self) -> list[tuple[StringSearch, str]]:
        added = [(StringSearch(self.overlay.index), "added")] if self.overlay else []
        return [*added, (StringSearch(self.index), "")]

    def show(self, concept: str) -> Concept:
        """A concept with its synonyms, codes, parents and children."""
        first, *others = resolve(self, concept)
        if others:
            raise TerminoError(f"{concept} stands for several concepts; give one of {', '.join([first, *others])}")
        return describe(self, first)

    def descendants(self, concept: str) -> dict[str, str]:
        """The id and name of everything below a concept, nearest first."""
        return descendants_of(self.database, resolve(self, concept))

    def diff(self, newer: Lexicon | str | PathLike[str]) -> Iterator[Change]:
        """What changed from this database to another."""
        return changes(self.path, newer.path if isinstance(newer, Lexicon) else Path(newer))


def builtin_database() -> Path:
    """The open lexicon's database, built into the user's cache when it is missing there or damaged."""
    data = [*(DATA / "open").glob("*.t*"), DATA / "everyday_words.txt", DATA / "schemas" / "clef.toml"]
    data += [*(DATA / "words").iterdir(), *DATA.with_name("build_lexicon").glob("*.py")]
    path = cache_folder() / f"open-lexicon-{VERSION}-{fingerprint(data)}.db"
    checksum = path.with_name(f"{path.name}.checksum")
    if not _is_whole(path, checksum):
        from build_lexicon.builtin import read_builtin
        from build_lexicon.writer import write_lexicon

        with building(path):
            if not _is_whole(path, checksum):
                write_lexicon(read_builtin(), path, Schema.load())
                checksum.write_bytes(fingerprint([path]).encode())
                forget_superseded("open-lexicon-*.db", _BUILDS_KEPT)
    return path


def _is_whole(path: Path, checksum: Path) -> bool:
    with suppress(FileNotFoundError):
        return checksum.read_bytes() == fingerprint([path]).encode()
    return False
