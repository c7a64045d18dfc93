"""Whether a predicted concept id is one that the gold standard gives."""

import json
import re
from collections.abc import Iterable
from os import PathLike

from termino.corpora.concept_ids import split_ids
from termino.lexicon.database import Database

_PREFIXED = re.compile(r"([A-Z][\w.-]*?):(.+)|([A-Z]+)_(\d+)")
_Id = tuple[str, str]  # prefix, which may be empty, and code


class ConceptComparer:
    """Ids are the same if their codes are, and their prefixes too where both have one."""

    def __init__(self, aliases: Iterable[tuple[str, str]] = ()) -> None:
        """`aliases` pairs a concept with another id under which a corpus may know it."""
        self._aliases: dict[str, list[_Id]] = {}
        for concept, alias in aliases:
            self._aliases.setdefault(concept, []).append(_parse(alias))

    @classmethod
    def from_lexicon(cls, path: str | PathLike[str], concepts: Iterable[str | None]) -> ConceptComparer:
        """Also knows these concepts by their retired ids, and by their codes in other systems."""
        database = Database(path)
        wanted = [json.dumps(sorted({id_ for concept in set(concepts) for id_ in split_ids(concept)}))]
        among = "WHERE concept IN (SELECT value FROM json_each(?))"
        aliases = list(database.rows(f"SELECT concept, retired FROM replacements {among}", wanted))
        for concept, system, code in database.rows(f"SELECT concept, system, code FROM codes {among}", wanted):
            alias = code if ":" in code else f"{system}:{code}"
            if _parse(alias)[0] != _parse(concept)[0]:
                aliases.append((concept, alias))
        return cls(aliases)

    def __call__(self, gold: str | None, predicted: str | None) -> bool:
        """Any one of several gold ids will do. Where the gold standard has none, only none is right."""
        wanted, given = [_parse(id_) for id_ in split_ids(gold)], split_ids(predicted)
        if not wanted or not given:
            return not wanted and not given
        known_as = [alias for id_ in given for alias in (_parse(id_), *self._aliases.get(id_, ()))]
        return any(
            code == other_code and (prefix == other_prefix or not prefix or not other_prefix)
            for prefix, code in wanted
            for other_prefix, other_code in known_as
        )


def _parse(id_: str) -> _Id:
    match = _PREFIXED.fullmatch(id_.upper())
    return (match[1] or match[3], match[2] or match[4]) if match else ("", id_.upper())
