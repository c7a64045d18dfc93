"""Walking up is-a links."""

from collections.abc import Container, Mapping, Sequence


class NearestAncestors:
    """The first marked concept on each path up from a concept, which may be the concept itself."""

    def __init__(self, parents: Mapping[str, Sequence[str]], marked: Container[str]) -> None:
        self._parents, self._marked = parents, marked
        self._known: dict[str, tuple[str, ...]] = {}

    def __call__(self, concept: str) -> tuple[str, ...]:
        if concept not in self._known:
            found: set[str] = set()
            seen, waiting = {concept}, [concept]
            while waiting:  # not recursion: releases have loops
                current = waiting.pop()
                if current in self._marked:
                    found.add(current)
                elif current in self._known:
                    found.update(self._known[current])
                else:
                    new = [parent for parent in self._parents.get(current, ()) if parent not in seen]
                    seen.update(new)
                    waiting += new
            self._known[concept] = tuple(sorted(found))
        return self._known[concept]
