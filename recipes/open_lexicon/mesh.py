"""MeSH descriptors in the clinical trees, and the supplementary records that are diseases or known substances."""

from collections.abc import Iterator

from recipes.open_lexicon.inputs import SETTINGS, Entry, Wheels
from recipes.open_lexicon.wording import common_words, is_abbreviation, is_writable, natural_terms, pattern
from termino.errors import TerminoError

_CHOICE = SETTINGS["mesh"]
_WANTED = dict.fromkeys(_CHOICE["keep"], True) | dict.fromkeys(_CHOICE["drop"], False)
_RETYPED = {name: tree for tree, names in _CHOICE["retype"].items() for name in names}


def read_mesh(wheels: Wheels) -> Iterator[Entry]:
    descriptors = {entry.id: entry for entry in _descriptors(wheels)}
    yield from descriptors.values()
    yield from _supplement(wheels, descriptors)


def _is_wanted(tree: str) -> bool:
    while tree and tree not in _WANTED:
        tree = tree[:-1]
    return _WANTED.get(tree, False)


def _descriptors(wheels: Wheels) -> Iterator[Entry]:
    rows = wheels.rows("mesh_descriptors")
    if unknown := _RETYPED.keys() - {row[1] for row in rows}:
        raise TerminoError(f"mesh.retype names no descriptor: {sorted(unknown)}")
    at_tree = {tree: f"MESH:{row[0]}" for row in rows for tree in row[3].split("|")}
    for code, name, synonyms, all_trees, _ in rows:
        trees = [_RETYPED[name]] if name in _RETYPED else list(filter(_is_wanted, all_trees.split("|")))
        if not trees or pattern("not_human").search(name):
            continue
        heading, *others = natural_terms([name, *filter(None, synonyms.split("|"))])
        terms = [heading, *filter(is_writable, others)]
        if all_trees.startswith("D"):
            terms = [heading, *filter(_is_plain_substance, terms[1:])]
        branches = [tree.rpartition(".")[0] for tree in trees if tree in all_trees]
        yield Entry(f"MESH:{code}", heading, terms, trees, [at_tree[branch] for branch in branches if branch])


def _supplement(wheels: Wheels, descriptors: dict[str, Entry]) -> Iterator[Entry]:
    known = {entry["label"].lower() for entry in wheels.json("chebi").values() if "description" in entry}
    registered = {code for code, _ in wheels.rows("mesh_cas")}
    for code, name, synonyms, *_, mapped in wheels.rows("mesh_supplement"):
        parents = [descriptors[key] for each in mapped.split(",") if (key := f"MESH:{each}") in descriptors]
        trees = [tree for parent in parents for tree in parent.trees]
        strings = [name, *filter(None, synonyms.split("|"))]
        if trees and all(tree.startswith(("C", "F")) for tree in trees):
            terms = [text for text in natural_terms(filter(is_writable, strings)) if not is_abbreviation(text)]
        elif _is_known_substance(name, trees, code in registered or name.lower() in known):
            parents = [parent for parent in parents if parent.trees[0].startswith("D")]
            trees = [tree for tree in trees if tree.startswith("D")] or _CHOICE["unplaced_drug"]
            terms = [text for text in natural_terms(strings) if _is_plain_substance(text) and not is_abbreviation(text)]
        else:
            continue
        if terms := [text for text in terms if text.lower() not in common_words()]:
            name = terms[0] if is_writable(name) else name
            yield Entry(f"MESH:{code}", name, terms, _one_a_branch(trees), [parent.id for parent in parents])


def _is_plain_substance(text: str) -> bool:
    return not pattern("systematic").search(text)


def _is_known_substance(name: str, trees: list[str], catalogued: bool) -> bool:
    """A drug by the stem of its international name, or a plainly named chemical in CAS or ChEBI."""
    if pattern("not_a_drug").search(name) or not _is_plain_substance(name) or any(tree[0] == "B" for tree in trees):
        return False
    if pattern("drug_stem").search(name):
        return name[0].islower() or bool(trees)
    return any(tree.startswith("D") for tree in trees) and (catalogued or bool(pattern("drug").search(name)))


def _one_a_branch(trees: list[str]) -> list[str]:
    return sorted({tree[:3]: tree for tree in sorted(trees)}.values())
