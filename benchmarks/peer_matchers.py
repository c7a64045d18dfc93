"""Other dictionary matchers, as their users would set them up: any case, whole words, longest match.

Each takes (string, concept) pairs, and returns a function from texts to the number of matches.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

Terms = Sequence[tuple[str, str]]
Counter = Callable[[Sequence[str]], int]
Span = tuple[int, int, str]


def pyahocorasick_loop(terms: Terms) -> Counter:
    import ahocorasick

    automaton = ahocorasick.Automaton()
    for term, concept in terms:
        automaton.add_word(term.lower(), (len(term.lower()), concept))
    automaton.make_automaton()

    def match(text: str) -> list[Span]:
        text = f" {text.lower()} "
        return _longest(
            (last - length, -last, concept)
            for last, (length, concept) in automaton.iter(text)
            if not text[last + 1].isalnum() and not text[last - length].isalnum()
        )

    return lambda texts: sum(len(match(text)) for text in texts)


def ahocorasick_rs_loop(terms: Terms) -> Counter:
    import ahocorasick_rs

    by_term = {term.lower(): concept for term, concept in terms}
    automaton, concepts = ahocorasick_rs.AhoCorasick(list(by_term)), list(by_term.values())

    def match(text: str) -> list[Span]:
        text = f" {text.lower()} "
        return _longest(
            (start - 1, 1 - end, concepts[term])
            for term, start, end in automaton.find_matches_as_indexes(text, overlapping=True)
            if 0 < start < end < len(text) and not text[end].isalnum() and not text[start - 1].isalnum()
        )

    return lambda texts: sum(len(match(text)) for text in texts)


def _longest(found: Iterable[Span]) -> list[Span]:
    """Takes (start, -end, concept), which sorts leftmost and longest first."""
    kept, reached = [], 0
    for start, minus_end, concept in sorted(found):
        if start >= reached:
            reached = -minus_end
            kept.append((start, reached, concept))
    return kept


def spacy_phrase_matcher(terms: Terms) -> Counter:
    nlp, find = _spacy(terms)
    return lambda texts: sum(len(find(doc)) for doc in nlp.pipe(texts))


def spacy_with_negspacy(terms: Terms) -> Counter:
    import negspacy.negation  # noqa: F401 (registers the component)

    nlp, find = _spacy(terms)
    nlp.add_pipe("sentencizer")
    negex = nlp.create_pipe("negex")

    def annotate(doc: Any) -> int:
        doc.ents = find(doc)
        return len(negex(doc).ents)

    return lambda texts: sum(map(annotate, nlp.pipe(texts)))


def _spacy(terms: Terms) -> tuple[Any, Callable[[Any], list[Any]]]:
    import spacy
    from spacy.matcher import PhraseMatcher
    from spacy.util import filter_spans

    nlp = spacy.blank("en")
    matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
    for term, concept in terms:
        matcher.add(concept, [nlp.make_doc(term)])
    return nlp, lambda doc: filter_spans(matcher(doc, as_spans=True))
