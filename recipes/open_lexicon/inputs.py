"""The recipe's settings, its pinned wheels, and the shape in which every source is read."""

import hashlib
import json
import subprocess
import sys
import zipfile
from compression import zstd
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from termino.errors import InputError
from termino.toml_files import read_toml

SETTINGS = read_toml(Path(__file__).with_name("settings.toml"))


@dataclass
class Entry:
    """A concept as one source has it."""

    id: str
    name: str
    terms: list[str]  # the name's own wording comes first
    trees: list[str]  # from MeSH, or the tree to take when no ancestor is in MeSH
    parents: list[str] = field(default_factory=list)
    same_as: list[str] = field(default_factory=list)  # what the source itself calls equivalent
    merge_only: bool = False  # worth a code on another concept, but no concept of its own
    benign: bool = False


class Wheels:
    """Reads files out of the pinned wheels, which are downloaded but never installed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def read(self, name: str) -> bytes:
        member = SETTINGS["files"][name]
        with zipfile.ZipFile(self._wheel(member.partition("/")[0])) as wheel:
            content = wheel.read(member)
        return zstd.decompress(content) if member.endswith(".zst") else content

    def json(self, name: str) -> Any:
        return json.loads(self.read(name))

    def rows(self, name: str) -> list[list[str]]:
        return [line.split("\t") for line in self.read(name).decode().splitlines()]

    def _wheel(self, package: str) -> Path:
        pin = SETTINGS["wheels"][package]
        path = self._folder / f"{package}-{pin['version']}-py3-none-any.whl"
        if not path.exists():
            download = ["download", "--no-deps", "--only-binary=:all:", "--dest", str(self._folder)]
            subprocess.run([sys.executable, "-m", "pip", *download, f"{package}=={pin['version']}"], check=True)
        if hashlib.sha256(path.read_bytes()).hexdigest() != pin["sha256"]:
            raise InputError(path, "this is not the pinned wheel; delete it and run the recipe again")
        return path
