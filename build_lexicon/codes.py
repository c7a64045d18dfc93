"""One name for each code system, whichever release a code comes from."""

from functools import cache

from build_lexicon.options import Options
from termino.resources import data_rows


@cache
def _aliases() -> dict[str, str]:
    return {alias: name for name, aliases in data_rows("releases/code_systems.tsv") for alias in aliases.split()}


@cache
def system_name(name: str) -> str:
    """ "MESH" for "MSH" or "MeSH", and "ICD10CM" for "ICD-10-CM"."""
    name = name.upper().replace("-", "").replace(" ", "_")
    return _aliases().get(name, name)


def code_in(system: str, code: str) -> tuple[str, str]:
    name = system_name(system)
    return name, code.removeprefix(f"{name}:")


def code_of(prefixed: str) -> tuple[str, str]:
    system, _, code = prefixed.partition(":")
    return code_in(system, code)


class VocabularyFilter(dict[str, bool]):
    """Whether each vocabulary met is wanted. "SNOMED" and "SNOMEDCT_US" choose the same one."""

    def __init__(self, options: Options) -> None:
        self._only = set(map(system_name, options.vocabularies))
        self._without = set(map(system_name, options.without_vocabularies))

    def __missing__(self, vocabulary: str) -> bool:
        name = system_name(vocabulary)
        self[vocabulary] = name not in self._without and (not self._only or name in self._only)
        return self[vocabulary]

    def warnings(self) -> list[str]:
        absent = sorted((self._only | self._without) - set(map(system_name, self)))
        return [f"no vocabulary {name} in this release, which has {', '.join(sorted(self))}" for name in absent]
