"""The tagger's features. Training and decoding read the same columns, so each is defined here alone."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from termino.columns import Column
from termino.tagging.evidence import Evidence
from termino.tagging.words import combined

GROUPS = {
    "words": "the words in a window of two on each side, after proofreading",
    "bigrams": "each word with the one before, and with the one after",
    "abbreviations": "what a short form stands for",
    "orthography": "capitals, digits, hyphens and how common a word is",
    "affixes": "a word's first and last letters",
    "lexicon": "the types of the matcher's exact and partial matches",
    "hierarchy": "the semantic types and branches of the matched concepts",
    "profiles": "the types of the lexicon's terms in which a word or its ending occurs",
    "clusters": "groups of words that are used alike in unlabelled text",
    "section": "the section of the note",
    "gazetteer": "how the training corpus labels the same string",
}
LEXICON_GROUPS = ("lexicon", "hierarchy", "profiles")

_HERE, _NEAR, _WINDOW = (0,), (-1, 0, 1), (-2, -1, 0, 1, 2)


class Feature(NamedTuple):
    name: str
    groups: tuple[str, ...]  # it is used only if all of these are
    offsets: tuple[int, ...]  # the tokens, counted from the one being labelled, whose values are looked at
    values: Callable[[Evidence], Column] | None = None  # by token; None for one of `WordFeatures`
    quoted_token_count: int = 0  # how many tokens' letters a value is a hash of, which could identify a patient

    def column(self, evidence: Evidence) -> Column:
        """Its value for each token."""
        if self.values is None:
            return evidence.of_word(self.name)
        if self.name not in evidence.columns:
            evidence.columns[self.name] = self.values(evidence)
        return evidence.columns[self.name]


def _where(present: Column, *columns: Column) -> Column:
    values: Column = combined(*columns) * (present > 0)
    return values


def _pair(left: Column, right: Column) -> Column:
    return _where((left > 0) & (right > 0), left, right)


FEATURES = (
    Feature("edges", (), _HERE, lambda e: e.edges),
    Feature("word", ("words",), _WINDOW, quoted_token_count=1),
    Feature(
        "bigram",
        ("bigrams",),
        (0, 1),
        lambda e: _pair(e.before(e.of_word("word")), e.of_word("word")),
        quoted_token_count=2,
    ),
    Feature("shape", ("orthography",), _WINDOW),
    Feature("commonness", ("orthography",), _NEAR),
    Feature("spacing", ("orthography",), _NEAR, lambda e: combined(e.spacing, e.of_word("shape"))),
    Feature("prefix3", ("affixes",), _HERE, quoted_token_count=1),
    Feature("prefix4", ("affixes",), _HERE, quoted_token_count=1),
    Feature("suffix2", ("affixes",), _NEAR, quoted_token_count=1),
    Feature("suffix3", ("affixes",), _NEAR, quoted_token_count=1),
    Feature("suffix4", ("affixes",), _HERE, quoted_token_count=1),
    Feature("suffix5", ("affixes",), _HERE, quoted_token_count=1),
    Feature("in_terms", ("profiles",), _WINDOW),
    Feature("as_head", ("profiles",), _NEAR),
    Feature("ending", ("profiles",), _HERE),
    Feature("cluster", ("clusters",), _NEAR),
    Feature("wide_cluster", ("clusters",), _WINDOW),
    Feature("section", ("section",), _HERE, lambda e: e.section),
    Feature("full_word", ("abbreviations",), _HERE, lambda e: e.of_expansion("word"), quoted_token_count=1),
    Feature("full_suffix", ("abbreviations",), _HERE, lambda e: e.of_expansion("suffix3"), quoted_token_count=1),
    Feature("full_head", ("abbreviations", "profiles"), _HERE, lambda e: e.of_expansion("as_head")),
    Feature("full_ending", ("abbreviations", "profiles"), _HERE, lambda e: e.of_expansion("ending")),
    Feature("match", ("lexicon",), _WINDOW, lambda e: e.match),
    Feature("method", ("lexicon",), _HERE, lambda e: e.method),
    Feature("inner", ("lexicon",), _NEAR, lambda e: e.inner),
    Feature("candidates", ("lexicon",), _HERE, lambda e: e.candidates),
    Feature(
        "word_before_match",
        ("lexicon", "words"),
        _HERE,
        lambda e: _pair(e.of_word("word"), e.next_match),
        quoted_token_count=1,
    ),
    Feature("branch", ("hierarchy",), _NEAR, lambda e: e.branch(0)),
    Feature("twig", ("hierarchy",), _HERE, lambda e: e.branch(1)),
    Feature("seen", ("gazetteer",), _NEAR, lambda e: e.seen),
    Feature("seen_match", ("gazetteer", "lexicon"), _HERE, lambda e: _where(e.seen | e.match, e.seen_type, e.match)),
)


def features_of(groups: Collection[str]) -> list[Feature]:
    return [feature for feature in FEATURES if all(group in groups for group in feature.groups)]
