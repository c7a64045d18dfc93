"""A model: one versioned, checksummed file of arrays and JSON. Opening it runs no code from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from termino.columns import Arrays
from termino.errors import InputError, TerminoError
from termino.io.output import Output
from termino.io.overwrite import OutputKind
from termino.lexicon.array_file import dump_arrays, read_arrays
from termino.lexicon.store import TermStore
from termino.resources import DATA
from termino.schema import Schema
from termino.version import VERSION

FORMAT_VERSION = 2  # 2 added the tagger's network and decoding by spans, and the relations' outline features
BUILTIN_FOLDER = DATA / "models"
ENDING = ".model"

_KIND = "termino model"


class Part(NamedTuple):
    """What one learner needs at run time. The arrays hold numbers, in any shape, and are read-only once loaded."""

    arrays: Arrays
    facts: Mapping[str, Any]  # JSON


class LexiconRecord(NamedTuple):
    """The lexicon whose matches were a model's features."""

    name: str | None  # its file's name, or None for the built-in one
    types: list[str]

    @classmethod
    def of(cls, lexicon: TermStore, is_builtin: bool) -> LexiconRecord:
        types = lexicon.database.column("SELECT DISTINCT type FROM concepts WHERE type != '' ORDER BY type")
        return cls(None if is_builtin else lexicon.path.name, types)


@dataclass
class Model:
    schema: Schema
    lexicon: LexiconRecord
    parts: dict[str, Part] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, Any] = field(default_factory=dict)
    path: Path | None = None  # where it was loaded from
    is_builtin: bool = False

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Write the model to `path`, with mode 0600. Unless `force` is true, only an earlier model is replaced."""
        self.write(Output(Path(path), MODEL_FILE, is_private=True, force=force))

    def write(self, output: Output) -> None:
        arrays = {
            f"{name}/{key}": array.ravel() for name, part in self.parts.items() for key, array in part.arrays.items()
        }
        parts = {
            name: {"facts": part.facts, "shapes": {key: array.shape for key, array in part.arrays.items()}}
            for name, part in self.parts.items()
        }
        header = {"kind": _KIND, "format": FORMAT_VERSION, "termino": VERSION, "schema": self.schema.table}
        facts = {"lexicon": self.lexicon._asdict(), "settings": self.settings, "scores": self.scores, "parts": parts}
        with output.write() as path:
            dump_arrays(path, arrays, header | facts)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Model:
        path = Path(path)
        if not path.is_file():
            raise InputError(path, "no such model; `termino train` makes one")
        stored = read_arrays(path)
        if stored is None or stored[1].get("kind") != _KIND:
            raise InputError(path, "this is not a termino model, or it is damaged; copy it or train it again")
        arrays, facts = stored
        if facts["format"] > FORMAT_VERSION:
            cause = f"model format {facts['format']} is from a newer termino ({facts['termino']})"
            raise InputError(path, f"{cause}, and this one reads up to {FORMAT_VERSION}; upgrade termino")
        parts = {
            name: Part(
                {key: arrays[f"{name}/{key}"].reshape(shape) for key, shape in part["shapes"].items()}, part["facts"]
            )
            for name, part in facts["parts"].items()
        }
        schema = Schema.from_table(facts["schema"], path)
        return cls(schema, LexiconRecord(**facts["lexicon"]), parts, facts["settings"], facts["scores"], path)

    @classmethod
    def builtin(cls) -> Model:
        """The shipped model. Each of its parts has a file, so that one can be retrained without the others."""
        files = sorted(BUILTIN_FOLDER.glob(f"*{ENDING}"))
        if not files:
            raise TerminoError("the built-in model is missing; install termino again, or use --mode rules")
        model, *others = map(cls.load, files)
        for other in others:
            model.parts |= other.parts
            model.settings |= other.settings
            model.scores |= other.scores
        model.is_builtin = True
        return model

    def check_lexicon(self, lexicon: TermStore, is_builtin: bool) -> None:
        """Refuse a lexicon whose matches would mean something else than those that the model learned from."""
        needed, where = self.lexicon, self.path or "the model"
        if needed.name is None:
            fits = lexicon.schema.entities.keys() >= set(needed.types)
            # A term list has the default schema, whatever its own types.
            if not (fits and (self.is_builtin or any(_has_type(lexicon, name) for name in needed.types))):
                wanted = f"a lexicon with the types {', '.join(needed.types)}, and {lexicon.path.name} has others"
                if self.is_builtin:
                    raise TerminoError(f"the built-in model needs {wanted}; use --mode rules or `termino train`")
                raise InputError(where, f"it needs {wanted}; leave out --lexicon, or train it again with this one")
        elif is_builtin:
            raise InputError(where, f"it was trained with the lexicon {needed.name}; give that with --lexicon")
        elif missing := [name for name in needed.types if not _has_type(lexicon, name)]:
            cause = f"it was trained with the lexicon {needed.name}, and {lexicon.path.name} lacks its types"
            raise InputError(where, f"{cause} {', '.join(missing)}; give that one, or train the model again")


def _is_model(path: Path) -> bool:
    stored = read_arrays(path)
    return stored is not None and stored[1].get("kind") == _KIND


MODEL_FILE = OutputKind("model", _is_model)


def _has_type(lexicon: TermStore, name: str) -> bool:
    return bool(lexicon.database.value("SELECT 1 FROM concepts WHERE type = ? LIMIT 1", [name]))
