"""Learning from unlabelled notes: word frequencies, and proposals for the commonest unknown words and short forms."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from termino.document import Document
from termino.lexicon.additions import Additions
from termino.pipeline.pipeline import Pipeline
from termino.proofreading.definitions import definitions
from termino.proofreading.person_names import NameDetector, Usage, list_term_spans
from termino.proofreading.short_forms import inventory
from termino.terminal import one_line
from termino.text.characters import fold
from termino.text.tokens import batches, check_note

_REAL_WORD_SHARE = 0.2  # a "misspelling" this frequent beside its correction is a word of its own
_LONGEST_SHORT_FORM = 5
_MAX_INITIALS = 3
_PROPOSALS = 3


@dataclass
class WordCounts:
    known: Counter[str] = field(default_factory=Counter)
    unknown: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)  # how many notes have each word
    corrections: dict[str, str] = field(default_factory=dict)
    defined: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    terms: Counter[str] = field(default_factory=Counter)  # mentions of several words


def count_words(documents: Iterable[Document], pipeline: Pipeline, keep_names: bool = False) -> WordCounts:
    """Count the notes' words. Those written like a person's name are left out, unless `keep_names` is true."""
    names = NameDetector()
    counts, listed = WordCounts(), set(map(str.lower, inventory()))
    for group in batches((document, len(check_note(document.text))) for document in documents):
        for document, all_words in zip(pipeline.pipe(group), pipeline.proofread(group), strict=True):
            usages = {} if keep_names else names.add_text(document.text, list_term_spans(document.entities))
            words = [word for word in all_words if usages.get(word.start, Usage.ORDINARY) is Usage.ORDINARY]
            known = [fold(word.text) for word in words if word.kind in ("english", "medical")]
            counts.known.update(known)
            seen, named = set(known), {(entity.start, entity.end) for entity in document.entities}
            for word in words:
                if word.kind == "unknown":
                    counts.unknown[key := fold(word.text)] += 1
                    if word.reading:
                        counts.corrections[key] = word.reading
                elif word.kind == "abbreviation" and word.text.lower() not in listed:
                    if (word.reading or (word.start, word.end) not in named) and word.text.isupper():
                        counts.unknown[word.text] += 1
                    key = word.text
                else:
                    continue
                seen.add(key)
            counts.notes.update(seen)
            text = document.text
            for short, long in {(text[slice(*s)], text[slice(*long)]) for s, long in definitions(text)}:
                counts.defined[short][one_line(long.lower())] += 1
            counts.terms.update(e.term.lower() for e in document.entities if e.term and " " in e.term)
    _remove_names(counts, names)
    return counts


def _remove_names(counts: WordCounts, names: NameDetector) -> None:
    for counter in (counts.known, counts.unknown):
        for word in list(filter(names.contains_name, counter)):
            del counter[word]
    for abbreviation, long_forms in counts.defined.items():
        for long_form in list(filter(names.contains_name, long_forms)):
            del long_forms[long_form]
        if not long_forms and len(abbreviation) <= _MAX_INITIALS:
            del counts.unknown[abbreviation]


def additions_lines(counts: WordCounts, min_notes: int, most: int) -> Iterator[str]:
    """An additions file. Proposals are comments, so nothing is linked by them until the user has read them.

    A word in fewer than `min_notes` notes is left out, as it may be a name.
    """
    common = [word for word, _ in counts.unknown.most_common() if counts.notes[word] >= min_notes and len(word) > 1]
    by_initials = defaultdict(list)
    for term, _ in counts.terms.most_common():
        by_initials["".join(word[0] for word in term.split())].append(term)
    words = {word: count for word, count in counts.known.most_common() if counts.notes[word] >= min_notes}
    yield "# The commonest unknown words and short forms. To accept a proposal, remove the # before it."
    yield "[abbreviations]"
    for word in common[:most]:
        correction, count = counts.corrections.get(word), counts.unknown[word]
        proposals = [term for term, _ in counts.defined[word].most_common()] + [correction] * bool(correction)
        if len(word) <= _LONGEST_SHORT_FORM:
            proposals += by_initials[word.lower()]
        first, *others = list(dict.fromkeys(map(str, proposals)))[:_PROPOSALS] or ["?"]
        yield f"# {word} = {first}  # {count:,} times in {counts.notes[word]:,} notes" + "".join(
            f"; or {o}" for o in others
        )
    for word in common:
        if (
            word in counts.corrections
            and counts.unknown[word] > _REAL_WORD_SHARE * counts.known[counts.corrections[word]]
        ):
            words[word] = counts.unknown[word]
    yield ""
    yield "# Word counts, which rank spelling corrections. A word listed here is never corrected."
    yield from Additions(words=words).lines()
