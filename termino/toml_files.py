"""Reading a TOML file, and checking the shape of its tables."""

import re
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from termino.errors import InputError
from termino.files import read_text
from termino.limits import DEEPEST, TOO_DEEP, is_too_deep

_LARGEST = 10_000_000  # characters
# tomllib takes quadratic time over the parts of a key.
_DEEP_KEY = re.compile(rf"""(?:\. *+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+') *+){{{DEEPEST}}}""")


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path, _LARGEST)
    try:
        if not _DEEP_KEY.search(text) and not is_too_deep(table := tomllib.loads(text)):
            return table
    except ValueError as error:
        raise InputError(path, f"not valid TOML: {error}") from error
    except RecursionError:
        pass
    raise InputError(path, TOO_DEEP)


def check_keys(table: object, allowed: Collection[str], origin: str | Path, where: str) -> None:
    if not isinstance(table, Mapping):
        raise InputError(origin, f"{where} must be a table")
    for key in table:
        if key not in allowed:
            raise InputError(origin, f"unknown {key!r} in {where}; the choices are {', '.join(allowed)}")


def subtables(table: Mapping[str, Any], key: str, origin: str | Path) -> Mapping[str, Any]:
    found = table.get(key, {})
    if not isinstance(found, Mapping):
        raise InputError(origin, f"{key} must be a table, as in [{key}.name]")
    return found


def string_list(table: Mapping[str, Any], key: str, origin: str | Path) -> tuple[str, ...]:
    values = table.get(key, [])
    if not isinstance(values, list) or not all(isinstance(value, str | int) for value in values):
        raise InputError(origin, f'{key} must be a list, as in {key} = ["a", "b"]')
    return tuple(map(str, values))
