"""Where the shipped data and the per-user cache are."""

import os
import tomllib
from pathlib import Path
from typing import Any

import platformdirs

import lexicons
from termino.errors import InputError

DATA = Path(lexicons.__file__).parent


def data_lines(name: str) -> list[str]:
    """The lines of a shipped data file, without blank lines and comments ("# " starts one)."""
    lines = (DATA / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line.strip("# \t") and not line.startswith("# ")]


def data_rows(name: str) -> list[list[str]]:
    return [line.split("\t") for line in data_lines(name)]


def data_toml(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / name).read_text(encoding="utf-8"))


def cache_folder() -> Path:
    folder = Path(os.environ.get("TERMINO_CACHE") or platformdirs.user_cache_dir("termino"))
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        cure = "set TERMINO_CACHE to a folder that can be written"
        raise InputError(folder, f"cannot make the cache folder ({error.strerror}); {cure}") from error
    return folder
