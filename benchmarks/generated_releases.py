"""Releases in the true layouts of UMLS and SNOMED CT, filled with strings made from open terminologies."""

import gzip
import io
import random
import string
import uuid
import zipfile
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from build_lexicon.builtin import read_builtin

KEPT_TYPES = ("T047", "T033", "T191", "T037", "T121", "T200", "T074", "T061", "T059", "T060", "T023", "T029")
DROPPED_TYPES = ("T204", "T002", "T028", "T109", "T201", "T170")
SOURCES = (("SNOMEDCT_US", "PT", 9), ("MSH", "MH", 0), ("NCI", "SY", 0), ("MEDCIN", "PT", 3), ("ICD10CM", "PT", 4))
LANGUAGES = ("SPA", "FRE", "GER", "POR", "DUT")
HIERARCHIES = {  # with their tags and their shares of the active concepts
    "404684003": ("disorder", 33),
    "71388002": ("procedure", 16),
    "123037004": ("body structure", 11),
    "410607006": ("organism", 9),
    "105590001": ("substance", 8),
    "373873005": ("product", 7),
    "260787004": ("physical object", 4),
    "362981000": ("qualifier value", 3),
    "363787002": ("observable entity", 3),
    "243796009": ("situation", 6),
}
SNOMED_CONCEPTS, SNOMED_DESCRIPTIONS, SNOMED_RELATIONSHIPS = 520_000, 1_700_000, 3_400_000


def real_strings(data: Path) -> tuple[list[str], list[str]]:
    """Clinical strings, and chemical names."""

    def rows(name: str) -> Iterator[list[str]]:
        path = data / "terminologies" / name
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
            yield from (line.rstrip("\n").split("\t") for line in lines)

    def mesh(name: str) -> list[str]:
        return [text for row in rows(f"mesh-2024/{name}") for text in "|".join(row[1:3]).split("|") if text]

    clinical = mesh("mesh_id_label_mappings.tsv.gz")
    clinical += [row[2] for name in ("mondo/terms.tsv.gz", "uberon/terms.tsv") for row in rows(name)]
    clinical += [row[0][8:] for name in ("cm", "pcs") for row in rows(f"icd/icd10{name}-codes-2024.txt.gz")][::2]
    clinical += [row[0] for row in rows("drug-names/drug_names.tsv")]
    # The built-in lexicon's strings make notes match at least as often as they do with it.
    clinical += [term.text for record in read_builtin() for term in record.terms]
    return list(dict.fromkeys(clinical)), mesh("mesh_supp_id_label_mappings.tsv.gz")


class Wording:
    """Every real string once, then splices of two. One splice in ten has a new word, as a release's long tail does."""

    def __init__(self, data: Path) -> None:
        self.random = random.Random(0)
        clinical, chemical = real_strings(data)
        self._unused = [text for text in dict.fromkeys(clinical + chemical) if "|" not in text and len(text) < 200]
        self.random.shuffle(self._unused)
        self._phrases = [words for text in clinical if "|" not in text and len(words := text.split()) > 1]
        self._words = sorted({word for words in self._phrases for word in words if word.isalpha() and len(word) > 5})

    def __call__(self) -> str:
        if self._unused:
            return self._unused.pop()
        choice, fraction = self.random.choice, self.random.random
        first, second = choice(self._phrases), choice(self._phrases)
        words = first[: 1 + int(fraction() * len(first) * 0.9)] + second[int(len(second) * (0.2 + fraction() * 0.8)) :]
        if fraction() < 0.1:
            words[int(fraction() * len(words))] = choice(self._words)[:5] + choice(self._words)[-5:]
        return " ".join(words).rstrip(",")


def write_umls(path: Path, strings: int, data: Path) -> int:
    """A full release, with nested archives and gzip parts cut mid-row. Returns the rows of MRCONSO."""
    wording, types, count = Wording(data), [], 0
    chance = wording.random

    def rows() -> Iterator[str]:
        nonlocal count
        kept = 0
        while kept < strings:
            cui, is_kept = f"C{len(types) + 1:07}", chance.random() < 0.6
            types.append(f"{cui}|{chance.choice(KEPT_TYPES if is_kept else DROPPED_TYPES)}|||AT{len(types):08}||\n")
            texts = [wording() if is_kept else f"Genus{len(types)} species {n}" for n in range(synonyms(is_kept))]
            kept += len(texts) * is_kept
            atoms = [("ENG", text, "N") for text in texts]
            atoms += [("ENG", text.lower(), "N") for text in texts if chance.random() < 0.4]
            atoms += [("ENG", f"{text}, NOS", "O") for text in texts if chance.random() < 0.15]
            atoms += [(chance.choice(LANGUAGES), f"{text} é", "N") for text in texts * is_kept for _ in range(2)][1:]
            for place, (language, text, suppress) in enumerate(atoms):
                count += 1
                source, kind, level = SOURCES[(len(types) + place // 2) % len(SOURCES)]
                yield (
                    f"{cui}|{language}|{'S' if place else 'P'}|L{count:08}|PF|S{count:08}|Y|A{count:08}||{len(types)}||"
                    f"{source}|{kind}|{len(types) * 7}|{text}|{level}|{suppress}|256|\n"
                )

    def synonyms(is_kept: bool) -> int:
        return 1 + int(chance.expovariate(0.45 if is_kept else 0.8))

    def relations() -> Iterator[str]:
        """Twenty rows a concept, as in UMLS. Most concepts have one or two parents, and a few links make loops."""
        for child in range(2, len(types) + 1):
            for place in range(10):
                is_parent = place < 1 + child % 2
                other = chance.randint(1, child - 1 if is_parent and child % 1000 else len(types))
                for one, name, two in ((child, "PAR", other), (other, "CHD", child)):
                    label = name if is_parent else "RO"
                    yield f"C{one:07}|A{one:08}|SCUI|{label}|C{two:07}|A{two:08}|SCUI||R{child:09}||MSH|MSH|||N||\n"

    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as outer:
        for number, (name, lines) in enumerate((("MRCONSO", rows()), ("MRREL", relations())), 1):
            nested = outer.open(f"2026AA-full/2026aa-{number}-meta.nlm", "w", force_zip64=True)
            with nested, zipfile.ZipFile(nested, "w") as inner:
                for letter, part in zip(string.ascii_lowercase, _gzip_parts(lines, strings * 160), strict=False):
                    inner.writestr(f"2026AA/META/{name}.RRF.a{letter}.gz", part)
                if name == "MRCONSO":
                    inner.writestr("2026AA/META/MRSTY.RRF.gz", gzip.compress("".join(types).encode(), 1))
    return count


def _blocks(lines: Iterable[str]) -> Iterator[bytes]:
    lines = iter(lines)
    while block := "".join(islice(lines, 2000)):
        yield block.encode()


def _gzip_parts(lines: Iterable[str], size: int) -> Iterator[bytes]:
    blocks, rest = _blocks(lines), b""
    while True:
        packed = io.BytesIO()
        with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=1) as part:
            part.write(rest)
            rest = b""
            for block in blocks:
                if part.tell() > size:
                    part.write(block[:50])
                    rest = block[50:]
                    break
                part.write(block)
        yield packed.getvalue()
        if not rest:
            return


def write_snomed(path: Path, share: float, data: Path) -> int:
    """A Snapshot with `share` of the International Edition's rows. Returns the descriptions."""
    wording = Wording(data)
    chance = wording.random
    roots = list(HIERARCHIES)
    members = {root: [root] for root in roots}
    concepts = [("138875005", "138875005", True), *((root, root, True) for root in roots)]
    links = [(root, "138875005", "116680003", True) for root in roots]
    for number, root in enumerate(
        chance.choices(roots, [n for _, n in HIERARCHIES.values()], k=int(SNOMED_CONCEPTS * share))
    ):
        id_, active = f"{number + 10_000_000}009", chance.random() < 0.72
        concepts.append((id_, root, active))
        links += [(id_, chance.choice(members[root]), "116680003", active) for _ in range(chance.choice((1, 1, 2, 3)))]
        if active:
            members[root].append(id_)
    while len(links) < SNOMED_RELATIONSHIPS * share:
        active = chance.random() < 0.35
        links.append(
            (chance.choice(concepts)[0], chance.choice(concepts)[0], "363698007" if active else "116680003", active)
        )
    descriptions = []  # concept, type, term, active, preferred
    for id_, root, _ in concepts:
        name, tag = wording(), HIERARCHIES.get(root, ("SNOMED RT+CTV3",))[0]
        descriptions += [
            (id_, "900000000000003001", f"{name} ({tag})", True, True),
            (id_, "900000000000013009", name, True, True),
        ]
    while len(descriptions) < SNOMED_DESCRIPTIONS * share:
        descriptions.append((chance.choice(concepts)[0], "900000000000013009", wording(), chance.random() < 0.6, False))

    def member() -> uuid.UUID:
        return uuid.UUID(int=chance.getrandbits(128))

    tables = {
        ("Terminology/sct2_Concept_Snapshot", "definitionStatusId"): (
            (id_, active, "900000000000074008") for id_, _, active in concepts
        ),
        ("Terminology/sct2_Description_Snapshot-en", "conceptId languageCode typeId term caseSignificanceId"): (
            (f"{number + 1000}011", active, f"{concept}\ten\t{kind}\t{text}\t900000000000448009")
            for number, (concept, kind, text, active, _) in enumerate(descriptions)
        ),
        (
            "Terminology/sct2_Relationship_Snapshot",
            "sourceId destinationId relationshipGroup typeId characteristicTypeId modifierId",
        ): (
            (f"{number + 1000}021", active, f"{child}\t{parent}\t0\t{kind}\t900000000000011006\t900000000000451002")
            for number, (child, parent, kind, active) in enumerate(links)
        ),
        ("Refset/Language/der2_cRefset_LanguageSnapshot-en", "refsetId referencedComponentId acceptabilityId"): (
            (member(), active, f"{refset}\t{number + 1000}011\t90000000000054{8007 if preferred else 9004}")
            for number, (*_, active, preferred) in enumerate(descriptions)
            for refset in ("900000000000509007", "900000000000508004")
        ),
        ("Refset/Content/der2_cRefset_AssociationSnapshot", "refsetId referencedComponentId targetComponentId"): (
            (member(), True, f"900000000000526001\t{id_}\t{chance.choice(members[root])}")
            for id_, root, active in concepts
            if not active
        ),
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for (name, columns), rows in tables.items():
            with archive.open(f"SnomedCT_Generated/Snapshot/{name}_INT_20250701.txt", "w", force_zip64=True) as file:
                file.write(f"id effectiveTime active moduleId {columns}\r\n".replace(" ", "\t").encode())
                lines = (f"{id_}\t20250701\t{active:d}\t900000000000207008\t{rest}\r\n" for id_, active, rest in rows)
                for block in _blocks(lines):
                    file.write(block)
    return len(descriptions)
