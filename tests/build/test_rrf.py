import gzip
import io
import zipfile

import pytest

from termino.errors import InputError, TerminoError


def atom(cui, text, sab="MSH", tty="ET", code="D1", preferred=False, lat="ENG", srl=0, suppress="N"):
    return f"{cui}|{lat}|{'P' if preferred else 'S'}|L1|PF|S1|Y|A1||||{sab}|{tty}|{code}|{text}|{srl}|{suppress}||\n"


def link(child, parent, relation="PAR", label=""):
    return f"{child}|A1|AUI|{relation}|{parent}|A2|AUI|{label}|R1||MSH|MSH|||N||\n"


CONSO = "".join(
    [
        atom("C0000001", "Lung ailment", preferred=True),
        atom("C0000002", "Chest things", preferred=True),
        atom("C0000003", "Lung inflammation, NOS", "NCI", "SY", "C9"),
        atom("C0000003", "Pneumonitis", "NCI", "PT", "C9"),
        atom("C0000003", "Pneumonia", tty="MH", code="D011014", preferred=True),
        atom("C0000003", 'The "old" lung fever (disorder)', "SNOMEDCT_US", "FN", "233604007", srl=9),
        atom("C0000003", "Neumonía", "MSHSPA", lat="SPA", srl=3),
        atom("C0000003", "Peripneumony", suppress="O"),
        atom("C0000004", "Aspirin", preferred=True),
        atom("C0000005", "Klebsiella", preferred=True),
        atom("C0000006", "GOUT", "COSTAR", "PT", "NOCODE"),
    ]
)
TYPES = ["T047", "T170", "T047", "T121", "T007", "T047"]
FILES = {
    "MRCONSO.RRF": CONSO,
    "MRSTY.RRF": "".join(f"C000000{number}|{tui}|||AT1||\n" for number, tui in enumerate(TYPES, 1)),
    "MRRANK.RRF": "0300|MSH|MH|N|\n0200|NCI|PT|N|\n0100|NCI|SY|N|\n",
    "MRREL.RRF": link("C0000002", "C0000001") + link("C0000003", "C0000002") + link("C0000002", "C0000003", "CHD"),
}


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def full_release(letters=("aa", "ab", "ac")):
    data = CONSO.encode()
    middle = data.index("í".encode()) + 1  # inside a character
    pieces = dict(zip(("aa", "ab", "ac"), (data[:100], data[100:middle], data[middle:]), strict=True))
    first = {f"2026AA/META/MRCONSO.RRF.{key}.gz": gzip.compress(pieces[key]) for key in letters}
    first["2026AA/META/MRSTY.RRF.gz"] = gzip.compress(FILES["MRSTY.RRF"].encode())
    second = {"2026AA/META/MRREL.RRF.aa.gz": gzip.compress(FILES["MRREL.RRF"].encode())}
    return zipped({"2026AA-full/2026aa-1-meta.nlm": zipped(first), "2026AA-full/2026aa-2-meta.nlm": zipped(second)})


def test_names_types_strings_and_codes(build, write):
    built = build(write(FILES))
    assert built.concepts == {
        "C0000001": ("Lung ailment", "Condition"),
        "C0000003": ("Pneumonia", "Condition"),
        "C0000004": ("Aspirin", "DrugOrDevice"),
        "C0000006": ("GOUT", "Condition"),
    }
    assert built.strings("C0000003") == ["Lung inflammation", "Pneumonia", "Pneumonitis", 'The "old" lung fever']
    assert built.codes("C0000003") == ["MESH:D011014", "NCIT:C9", "SNOMED:233604007", "UMLS:C0000003"]
    assert built.parents("C0000003") == []
    assert built.found("gout and pneumonia") == ["C0000006", "C0000003"]
    assert +built.tally.strings == {"other language": 1, "suppressed or obsolete": 1, "type not in the schema": 2}


@pytest.mark.parametrize("form", ["file", "files", "subset", "full", "unzipped full", "windows"])
def test_every_packing_gives_the_same_lexicon(build, write, form):
    folder = write(FILES)
    sources = {
        "file": lambda: [folder / "MRCONSO.RRF"],
        "files": lambda: sorted(folder.iterdir()),
        "subset": lambda: [write({"u": zipped({f"../META/{n}": t for n, t in FILES.items()})}, "z") / "u"],
        "full": lambda: [write({"umls.zip": full_release()}, "z") / "umls.zip"],
        "unzipped full": lambda: [write({"1-meta.nlm": zipped(FILES)}, "z")],
        "windows": lambda: [write({n: "\ufeff" + t.replace("\n", "\r\n") for n, t in FILES.items()}, "z")],
    }[form]()
    built = build(*sources, parents=True, languages=("ENG", "spa"))
    assert list(built.concepts) == ["C0000001", "C0000003", "C0000004", "C0000006"]
    assert "Neumonía" in built.strings("C0000003")
    assert built.parents("C0000003") == ["C0000001"]  # through the dropped concept


def test_rank_names_a_concept_whose_preferred_row_is_filtered_out(build, write):
    built = build(write(FILES), vocabularies=("NCI", "NOPE"))
    assert built.concepts == {"C0000003": ("Pneumonitis", "Condition")}
    assert "no vocabulary NOPE" in built.tally.warnings[0]


@pytest.mark.parametrize("options", [{"licence_levels": (0,)}, {"without_vocabularies": ("snomed",)}])
def test_restricted_content_is_left_out_with_its_codes(build, write, options):
    built = build(write(FILES), **options)
    assert built.strings("C0000003") == ["Lung inflammation", "Pneumonia", "Pneumonitis"]
    assert "SNOMED:233604007" not in built.codes("C0000003")


def test_semantic_types_and_groups(build, write):
    built = build(write(FILES), semantic_types=("chem", "T007"))
    assert built.concepts == {"C0000004": ("Aspirin", "DrugOrDevice"), "C0000005": ("Klebsiella", "Other")}
    assert build(write(FILES), schema="snomed").concepts["C0000005"] == ("Klebsiella", "ORGANISM")
    with pytest.raises(TerminoError, match="'DISEASE' is neither"):
        build(write(FILES), semantic_types=("disease",))


def test_without_pruning_nothing_is_dropped_or_cleaned(build, write):
    built = build(write(FILES), prune=False)
    assert built.concepts["C0000002"] == ("Chest things", "Other")
    assert "Lung inflammation, NOS" in built.strings("C0000003")


def test_rxnorm(build, write):
    def row(rxcui, sab, tty, text):
        return f"{rxcui}|ENG||||||1|1|{rxcui}||{sab}|{tty}|{rxcui}|{text}||N|4096|\n"

    names = row(7, "MTHSPL", "SU", "ZALOX") + row(7, "RXNORM", "TMSY", "zaLOXine") + row(7, "RXNORM", "IN", "zaloxine")
    files = {
        "rrf/RXNCONSO.RRF": names + row(8, "RXNORM", "BN", "Zalotab"),
        "rrf/RXNREL.RRF": link(8, 7, "RO", "has_tradename") + link(7, 8, "RO", "tradename_of"),
        "prescribe/rrf/RXNCONSO.RRF": row(9, "RXNORM", "IN", "repeated"),
    }
    built = build(write(files), parents=True)
    assert built.concepts == {"7": ("zaloxine", "DrugOrDevice"), "8": ("Zalotab", "DrugOrDevice")}
    assert (built.parents("8"), built.parents("7"), built.codes("8")) == (["7"], [], ["RXNORM:8"])
    assert built.found("on zalox") == ["7"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"MRCONSO.RRF": CONSO}, r"MRCONSO.RRF: MRSTY.RRF is missing"),
        ({"MRSTY.RRF": FILES["MRSTY.RRF"]}, r"MRCONSO.RRF or RXNCONSO.RRF is missing"),
        (FILES | {"MRCONSO.RRF": CONSO[:-20]}, r"MRCONSO.RRF, line 11: 12 fields where 18"),
        (FILES | {"MRCONSO.RRF": CONSO.encode("cp1252")}, r"MRCONSO.RRF, line 7: this is not UTF-8"),
        (FILES | {"MRFILES.RRF": "MRCONSO.RRF|||18|12|9|\nMRSTY.RRF|||6|6|9|\n"}, r"ends after 11 rows.* lists 12"),
        ({"umls.zip": full_release()[:-40]}, r"umls.zip: cut short or damaged"),
        ({"umls.zip": full_release(("aa", "ac"))}, r"MRCONSO.RRF.ab.gz is missing"),
        ({"umls.zip": full_release(("aa", "ab"))}, r"MRCONSO.RRF, line 7"),
        ({"MRSTY.RRF": "", "MRCONSO.RRF.gz": gzip.compress(CONSO.encode())[:-30]}, r"MRCONSO.RRF.gz.*cut short"),
    ],
)
def test_faults_name_file_line_and_cause(build, write, files, message):
    with pytest.raises(InputError, match=message):
        build(write(files))


def test_mrconso_alone_needs_a_type(build, write):
    assert build(write({"names.txt": CONSO}) / "names.txt", type="Term").concepts["C0000005"] == ("Klebsiella", "Term")
