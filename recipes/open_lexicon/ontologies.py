"""Mondo, HPO, Uberon and ICD-10-CM, each cut down to what concerns human patients."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any
from xml.etree import ElementTree

from recipes.open_lexicon.inputs import SETTINGS, Entry, Wheels
from recipes.open_lexicon.wording import is_writable, natural_terms, pattern

_LONGEST_TITLE = 7  # words
_LONGEST_ACRONYM = 5  # letters


def read_mondo(wheels: Wheels) -> Iterator[Entry]:
    same_as = {
        f"MONDO:{entry['id']}": [f"{link['namespace']}:{link['id']}" for link in entry.get("xrefs", [])]
        for entry in wheels.json("mondo_links")
    }
    classes = wheels.json("mondo")
    for entry in _ontology(classes, SETTINGS["mondo"]):
        entry.same_as = [code for code in same_as.get(entry.id, []) if code.startswith(("MESH:", "ICD10CM:"))]
        # Mondo writes many acronyms in lower case: "cold", "pale", "let".
        entry.terms[1:] = [text for text in entry.terms[1:] if len(text) > _LONGEST_ACRONYM or text.isupper()]
        entry.benign = any(code in classes[entry.id]["ancestors"] for code in SETTINGS["mondo"]["benign"])
        yield entry


def read_uberon(wheels: Wheels) -> Iterator[Entry]:
    for entry in _ontology(wheels.json("uberon"), SETTINGS["uberon"]):
        human = [text for text in entry.terms if not pattern("zoological").search(text)]
        if human and pattern("zoological").search(entry.name):
            entry.name = min(
                human, key=lambda text: (not text.replace(" ", "").isalpha(), not text.islower(), len(text))
            )
        yield entry


def _ontology(classes: Mapping[str, Any], choice: Mapping[str, Any]) -> Iterator[Entry]:
    for code, entry in sorted(classes.items()):
        lineage, name = {code, *entry["ancestors"]}, entry["label"]
        if entry["deprecated"] or lineage.isdisjoint(choice["keep"]) or not lineage.isdisjoint(choice["drop"]):
            continue
        if pattern("not_human").search(name) or re.search("|".join(choice["drop_names"]), name):
            continue
        strings = [text.removesuffix(" (disease)") for text in (name, *sorted(entry.get("synonyms", [])))]
        terms = natural_terms(text for text in strings if is_writable(text) and not pattern("not_human").search(text))
        parents = sorted(parent for parent, distance in entry["ancestors"].items() if distance == 1)
        yield Entry(code, name, terms, choice["trees"], parents)


def read_hpo(wheels: Wheels) -> Iterator[Entry]:
    """Names, exact synonyms and is-a links, word for word: HPO's licence forbids altering them."""
    entries = {}
    for stanza in wheels.read("hpo").decode().split("\n[Term]\n")[1:]:
        code, name = (re.findall(f"^{tag}: (.+)", stanza, re.MULTILINE)[0] for tag in ("id", "name"))
        synonyms = re.findall(r'^synonym: "([^"\\]+)" EXACT (?!obsolete)', stanza, re.MULTILINE)
        terms = [text for text in (name, *synonyms) if is_writable(text) and ", " not in text]
        entries[code] = Entry(code, name, terms, SETTINGS["hpo"]["trees"], re.findall(r"\nis_a: (\S+)", stanza))
    children = defaultdict(list)
    for entry in entries.values():
        for parent in entry.parents:
            children[parent].append(entry.id)
    wanted = list(SETTINGS["hpo"]["keep"])
    for code in wanted:
        wanted += children.pop(code, [])
    return (entries[code] for code in sorted(set(wanted)))


def read_icd(wheels: Wheels) -> Iterator[Entry]:
    for category in ElementTree.fromstring(wheels.read("icd")).iterfind("chapter/section/diag"):
        if trees := SETTINGS["icd"]["trees"].get(category.findtext("name", "")[0]):
            yield from _icd_branch(category, [trees], [])


def _icd_branch(node: ElementTree.Element, trees: list[str], parents: list[str]) -> Iterator[Entry]:
    code, title = f"ICD10CM:{node.findtext('name')}", node.findtext("desc", "")
    # Most inclusion terms are narrower than their code. Those marked NOS are what the code is for.
    defaults = [note.text for note in node.iterfind("inclusionTerm/note") if note.text and note.text.endswith(" NOS")]
    terms = _icd_wordings(title)
    yield Entry(code, terms[0] if terms else title, terms, trees, parents)
    for default in defaults:
        if wordings := _icd_wordings(default):
            yield Entry(code, wordings[0], wordings[:1], trees, parents, merge_only=True)
    for child in node.iterfind("diag"):
        yield from _icd_branch(child, trees, [code])


def _icd_wordings(title: str) -> list[str]:
    """The title without its optional words and with them, if a clinician might write it."""
    title = pattern("icd_filler").sub("", title)
    short = " ".join(re.sub(r"\([^)]*\)|\[[^]]*\]", "", title).split())
    if pattern("icd_bookkeeping").search(short) or len(short.split()) > _LONGEST_TITLE or not is_writable(short):
        return []
    wordings = [short, re.sub("[()]", "", title)] if title.count("(") == 1 and "[" not in title else [short]
    return [text[0].upper() + text[1:] for text in wordings if text]
