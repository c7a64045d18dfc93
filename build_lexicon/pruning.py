"""Keeping the concepts that the schema has a type for, and the strings that someone might write."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

from build_lexicon.options import Options, Tally
from build_lexicon.records import ConceptRecord, Term
from build_lexicon.wording import (
    direct_wordings,
    natural_order,
    needs_capitals,
    pattern,
    split_definition,
    term_key,
    without_artefacts,
    without_tag,
    word_bag,
)
from termino.resources import data_lines
from termino.schema import Schema
from termino.text.acronyms import is_acronym
from termino.text.english import english_words

OTHER_TYPE = "Other"  # of a concept that is kept although the schema has no type for it
_LONGEST_STRING = 250
_LONGEST_LISTED = 32  # characters in a stop term or an everyday word
_COMMON_WORDS = 4000


class Pruner:
    def __init__(self, schema: Schema, options: Options, tally: Tally) -> None:
        self._options, self._tally = options, tally
        self._type_for = cache(schema.type_for)
        self._stop_terms = set(map(term_key, data_lines("open/stop_terms.txt")))
        self._everyday = set(map(term_key, data_lines("everyday_words.txt")))
        self._listed_starts = {key[:2].lower() for key in self._stop_terms | self._everyday}
        clinical = set(map(term_key, data_lines("releases/clinical_words.txt")))
        self._common = {word for word in islice(english_words(), _COMMON_WORDS) if term_key(word) not in clinical}
        # A common word is suspect as a disease or a drug, but not as a qualifier or an occupation.
        self._strict_types = {name for name, entity in schema.entities.items() if entity.roles}

    def __call__(self, records: Iterable[ConceptRecord]) -> Iterator[ConceptRecord]:
        """A dropped concept goes on with no type, so that the writer can join its children to its parents."""
        for record in records:
            record.type = self._type(record) if record.terms else None
            if record.type is None:
                reason = "type not in the schema" if record.terms else "no string passes the filters"
                self._tally.concepts[reason] += 1
                self._tally.strings["type not in the schema"] += len(record.terms)
                record.terms, record.semantic_types = [], []
            elif self._options.prune:
                record.name = without_tag(record.name)
                record.terms = list(self._screened(self._distinct(self._cleaned(record), record.name), record.type))
            else:
                distinct = list({term.text: term for term in reversed(record.terms) if term.text.strip()}.values())
                self._tally.strings["repeated"] += len(record.terms) - len(distinct)
                record.terms = distinct[::-1]
            yield record

    def _type(self, record: ConceptRecord) -> str | None:
        options = self._options
        if found := record.type or self._type_for(tuple(record.semantic_types)):
            return found
        was_chosen = options.semantic_types and record.source.name in ("UMLS", "RxNorm")
        if was_chosen or not options.prune:
            return options.type or OTHER_TYPE
        return None if record.semantic_types else options.type

    def _cleaned(self, record: ConceptRecord) -> list[Term]:
        terms, changed, never_written = [], self._tally.changed, pattern("never_written").search
        for term in record.terms:
            text = without_artefacts(term.text)
            if not 1 < len(text) <= _LONGEST_STRING or not any(map(str.isalpha, text)) or never_written(text):
                self._tally.strings["not a term"] += 1
                continue
            if text != term.text:
                changed["artefact removed"] += 1
                term = term._replace(text=text)
            if " - " in text and (pair := split_definition(text)):
                changed["split into abbreviation and full form"] += 1
                terms += [Term(pair[1], term.source), Term(pair[0], term.source, abbreviation_of=pair[1])]
            else:
                terms.append(term)
        return self._in_natural_order(terms) if any(", " in term.text for term in terms) else terms

    def _in_natural_order(self, terms: list[Term]) -> list[Term]:
        """Left inverted, a string would match across a list: "hypertension, renal failure"."""
        direct = direct_wordings([term.text for term in terms])
        ordered = []
        for term in terms:
            if ", " in term.text and (text := natural_order(term.text)) != term.text:
                # "Diabetes Mellitus, Type 2" is written both ways, and with two commas the order is a guess.
                if term.text.count(", ") > 1 or text == term.text.replace(", ", " "):
                    ordered.append(term)
                self._tally.changed["put in natural order"] += 1
                term = term._replace(text=direct.get(word_bag(text), text))
            ordered.append(term)
        return ordered

    def _distinct(self, terms: list[Term], name: str) -> list[Term]:
        """One string for those that differ only in case."""
        groups: dict[str, list[Term]] = {}
        for term in terms:
            groups.setdefault(term.text.lower(), []).append(term)
        kept: list[Term] = []
        for group in groups.values():
            cased = {term.text: term for term in group if _respects_case(term)} if len(group) > 1 else {}
            plain = [term for term in group if term.text not in cased] if cased else group
            if cased and (not plain or any(needs_capitals(text, (term.text for term in terms)) for text in cased)):
                kept += cased.values()  # a source in lower case has "aids" beside "AIDS"
            elif name in cased:
                kept.append(cased[name]._replace(case_sensitive=False))
            else:
                kept.append(plain[0])
        self._tally.strings["repeated"] += len(terms) - len(kept)
        return kept

    def _screened(self, terms: list[Term], entity_type: str) -> Iterator[Term]:
        for term in terms:
            if len(term.text) <= _LONGEST_LISTED and term.text.count(" ") <= 3:
                word = term.text.lower()
                is_common = word in self._common and entity_type in self._strict_types
                if is_common or word[:2] in self._listed_starts:
                    key = term.text if _respects_case(term) else term_key(word)
                    if key in self._stop_terms:
                        self._tally.strings["too general"] += 1
                        continue
                    if key in self._everyday or (is_common and not _respects_case(term)):
                        self._tally.changed["held back as an everyday word"] += 1
                        term = term._replace(held_back=True)
            yield term


def _respects_case(term: Term) -> bool:
    return is_acronym(term.text) if term.case_sensitive is None else term.case_sensitive
