"""Feature sets by name, and turning their values into keys."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

from relext.features import outline, parsing, structure, surface
from relext.features.values import Bag, Features, joint
from relext.features.view import PairView
from termino.columns import NO_ROWS, Column
from termino.errors import TerminoError
from termino.text.hashing import chain, hash_words

CONJOINED = "conj"  # no set of its own: it conjoins every other feature with the argument types and their order

_SETS: dict[str, Callable[[PairView], Features]] = {
    "atype": surface.argument_types,
    "dir": surface.direction,
    "dist": surface.distance,
    "str": lambda view: surface.positions(view, view.scene.words),
    "pos": lambda view: surface.positions(view, view.scene.parse.tags),
    "root": lambda view: surface.positions(view, view.scene.parse.roots),
    "genpos": lambda view: surface.positions(view, view.scene.parse.general_tags),
    "inter": surface.intervening,
    "event": surface.events,
    "dep": parsing.dependencies,
    "syndist": parsing.syntactic_distance,
    "mention": surface.mention_words,
    "skeleton": structure.skeleton,
    "list": structure.lists,
    "outline": outline.outline,
    "rival": structure.rivals,
    "rule": structure.verdict,
    "origin": structure.origin,
    "concept": structure.concepts,
}
_GROUPS = {
    "allgen": "gentok6+atype+dir+dist+root+genpos+inter+event",
    "notok": "atype+dir+dist+str+pos+inter+event",
    "default": "conj+atype+dist+str+inter+mention+skeleton+list+outline+rival+rule",
}
_WINDOW = re.compile(r"(tok|gentok|word)(N|[1-9]\d?|)", re.IGNORECASE)
_PARSED = re.compile(r"(gen)?tok\d+|pos|root|genpos|dep|syndist")
_DEFAULT_WINDOW = 6


class FeatureSets:
    def __init__(self, names: str) -> None:
        """Names are joined by "+" or ",". A name after "-" is taken out again, as in "default-rule"."""
        chosen: dict[str, None] = {}
        for sign, name in re.findall(r"(-?)\s*([^-+,\s]+)", names):
            for each in _expanded(name):
                chosen[each] = None
                if sign:
                    del chosen[each]
        self.names = list(chosen)
        self.needs_parser = any(map(_PARSED.fullmatch, chosen))
        self._sets = {name: _SETS.get(name) or partial(_windows, name) for name in chosen if name != CONJOINED}
        if not self._sets:
            raise TerminoError("give at least one feature set, such as default")

    def check_installed(self) -> None:
        if self.needs_parser:
            parsing.english_parser()

    def keys(self, view: PairView) -> tuple[Column, Bag]:
        """The keys of which every pair has one, with a row for each feature, and then all the others."""
        context = joint(view.types, view.forward) if CONJOINED in self.names else np.zeros(len(view.left), np.uint64)
        salts, rows, bags = [], [], [Bag(NO_ROWS, np.zeros(0, np.uint64))]
        for set_name, features in self._sets.items():
            for name, values in features(view):
                salt = _salt(set_name, name)
                if isinstance(values, Bag):
                    bags.append(Bag(values.pair, chain(context[values.pair] + salt, values.value)))
                else:
                    salts.append(salt)
                    rows.append(values)
        dense = np.array(rows, np.uint64).reshape(len(rows), len(context))
        dense = chain(context + np.array(salts, np.uint64)[:, None], dense)
        return dense, Bag(*map(np.concatenate, zip(*bags, strict=True)))


def _expanded(name: str) -> Iterator[str]:
    if window := _WINDOW.fullmatch(name):
        yield f"{window[1].lower()}{window[2] if window[2].isdigit() else _DEFAULT_WINDOW}"
    elif name in _GROUPS:
        yield from _GROUPS[name].split("+")
    elif name in _SETS or name == CONJOINED:
        yield name
    else:
        choices = ", ".join(["tokN", "gentokN", "wordN", *_SETS, CONJOINED, *_GROUPS])
        raise TerminoError(f"no feature set {name!r}; the choices are {choices}")


def _windows(name: str, view: PairView) -> Features:
    kind, scene = name.rstrip("0123456789"), view.scene
    if kind == "word":
        strips = [scene.words]
    else:
        strips = [scene.words, scene.parse.tags] if kind == "tok" else [scene.parse.roots, scene.parse.general_tags]
    for number, strip in enumerate(strips):
        for place, values in surface.window(view, strip, int(name.removeprefix(kind))):
            yield f"{number} {place}", values


@cache
def _salt(set_name: str, name: str) -> np.uint64:
    salt: np.uint64 = hash_words([f"{set_name} {name}"])[0]
    return salt
