"""Time every command and public call on a small and a large input.

python benchmarks/commands.py DATA

Commands are timed whole, start-up included. The small inputs are the examples; the large are MTSamples, HPO, Chia and
MACCROBAT.
"""

import re
import shlex
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import timing

EXAMPLES = Path(__file__).parent.parent / "examples"
EXPERIMENTS = ["features", "syntax", "sentences", "size", "entities", "summary"]
COMMANDS = [
    "lexicon build {release} -o {out}/lexicon.db",
    "lexicon info {lexicon}",
    "lexicon search --fuzzy pnuemonia {lexicon}",
    "lexicon show pneumonia {lexicon}",
    "lexicon descendants {concept} {lexicon}",
    "lexicon diff {out}/lexicon.db {out}/lexicon.db",
    "lexicon learn {notes}",
    "lexicon tune {corpus}",
    "annotate {notes} --mode exact -o {out}/exact.jsonl",
    "annotate {notes} --mode rules -o {out}/rules.jsonl",
    "annotate {notes} -o {out}/results.db",
    "annotate {out}/one-long-note.txt -o {out}/long.jsonl",
    "proofread {notes}",
    "ask notes {out}/results.db pain",
    "ask why {out}/results.db aspirin",
    "ask found {out}/results.db MRI",
    "ask related {out}/results.db pain --relation has_location",
    "benchmark {notes}",
    "corpus stats {corpus}",
    "corpus check {sound_corpus}",
    "corpus convert {corpus} -o {out}/corpus.jsonl",
    "corpus agreement {corpus} {corpus}",
    "evaluate {corpus}",
    "train {cases} -o {out}/cases.model",
    "evaluate {cases} --model {out}/cases.model",
    "experiment matching {corpus}",
    "experiment distances {corpus}",
    *(f"experiment {name} {{cases}} --folds 2" for name in EXPERIMENTS),
]


def command_seconds(places: dict[str, object]) -> list[float]:
    quoted = {name: shlex.quote(str(place)) if isinstance(place, Path) else place for name, place in places.items()}
    return [timing.command_cost([*timing.TERMINO, *shlex.split(line.format(**quoted))]).seconds for line in COMMANDS]


def call_seconds(notes: Path, out: Path) -> dict[str, float]:
    import termino

    seconds = {}

    def timed(name: str, call: Callable[[], object]) -> object:
        started = time.perf_counter()
        result = call()
        seconds[name] = time.perf_counter() - started
        return result

    texts = timed("read_notes", lambda: [note.text for note in termino.read_notes(notes)])
    matcher = timed("Matcher(Lexicon())", lambda: termino.Matcher(termino.Lexicon()))
    timed("Matcher.match", lambda: matcher.match(texts))
    pipeline = timed("Pipeline()", termino.Pipeline)
    documents = timed("Pipeline.pipe", lambda: list(pipeline.pipe(texts)))
    timed("annotate, on the longest note", lambda: termino.annotate(max(texts, key=len)))
    timed("to_arrow", lambda: termino.to_arrow(documents))
    timed("to_pandas", lambda: termino.to_pandas(documents))
    timed("Pipeline.proofread", lambda: list(pipeline.proofread(texts)))
    timed("Lexicon.search", lambda: pipeline.lexicon.search("pnuemonia", "fuzzy"))
    timed("Lexicon.descendants", lambda: pipeline.lexicon.descendants("neoplasms"))
    timed("Results.notes", lambda: termino.Results(out / "results.db").notes("pain"))
    return seconds


def main(data: Path, folder: Path) -> None:
    terms = folder / "terms.csv"
    terms.write_text("id,term,type,parents\n1,infection,Condition,\n2,pneumonia,Condition,1\n")
    small = {"notes": EXAMPLES / "note.txt", "corpus": EXAMPLES / "corpus", "release": terms, "concept": "infection"}
    small |= {"out": folder / "small", "lexicon": f"--lexicon {shlex.quote(str(folder / 'small/lexicon.db'))}"}
    large = {"notes": data / "corpora/mtsamples/notes.jsonl.gz", "corpus": data / "corpora/chia/chia_without_scope"}
    large |= {
        "release": data / "terminologies/hpo/hp.obo.gz",
        "concept": "neoplasms",
        "out": folder / "large",
        "lexicon": "",
    }
    small["sound_corpus"] = small["corpus"]  # `check` fails on Chia, which has a few bad offsets
    large["sound_corpus"] = data / "corpora/bc5cdr/CDR_TrainingSet.PubTator.txt"
    small["cases"] = small["corpus"]
    large["cases"] = f"{shlex.quote(str(data / 'corpora/maccrobat/brat'))} --schema maccrobat"
    unpunctuated = re.sub(r"[^A-Za-z ]", "", " ".join(timing.read_notes(data)))
    columns = []
    for places, characters in ((small, 500_000), (large, 5_000_000)):
        places["out"].mkdir()
        (places["out"] / "one-long-note.txt").write_text(unpunctuated[:characters])
        commands = dict(zip(COMMANDS, command_seconds(places), strict=True))
        columns.append(commands | timing.in_new_process(call_seconds, places["notes"], places["out"]))
    rows = []
    for name in columns[0]:
        words = name.replace("{out}/one-", "one-").split()
        label = " ".join(word for word in words if "{" not in word and word != "-o")
        rows.append([f"`{label}`", *(f"{column[name]:.2f}" for column in columns)])
    timing.print_table(["Command or call", "Small, seconds", "Large, seconds"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(timing.arguments(__doc__).parse_args().data, Path(scratch))
