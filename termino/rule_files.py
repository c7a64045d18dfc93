"""The user's TOML file of further headings, cues and patterns."""

from collections.abc import Collection, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from termino.errors import InputError
from termino.toml_files import check_keys, read_toml, string_list


class RuleFile:
    """Read once. Each stage takes its own tables, and then the pipeline refuses whatever none of them took."""

    def __init__(self, path: str | PathLike[str] | None = None) -> None:
        self.path = Path(path or "rules")
        self._tables = {} if path is None else read_toml(self.path)
        self._taken: dict[str, None] = {}

    def take(self, name: str, default: Any = None) -> Any:
        """The value of a top-level key, unchecked."""
        self._taken[name] = None
        return self._tables.get(name, default)

    def phrases(self, name: str, keys: Collection[str] | None = None) -> dict[str, tuple[str, ...]]:
        """The table `[name]`, whose values are lists of phrases. With `keys`, any other key is refused."""
        table = self.take(name, {})
        if not isinstance(table, Mapping):
            raise InputError(self.path, f"{name} must be a table, as in [{name}]")
        if keys is not None:
            check_keys(table, keys, self.path, f"[{name}]")
        lists = {key: string_list(table, key, self.path) for key in table}
        for key, phrases in lists.items():
            if not all(map(str.strip, phrases)):
                raise InputError(self.path, f"{key} in [{name}] has an empty phrase")
        return lists

    def refuse_unknown(self) -> None:
        check_keys(self._tables, self._taken, self.path, "the rules file")
