"""Libraries that only some users install."""

from importlib import import_module
from typing import Any

from termino.errors import TerminoError


def require(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        library = module.partition(".")[0]
        raise TerminoError(f"this needs {library}: in termino's folder, run pip install '.[{extra}]'") from error
