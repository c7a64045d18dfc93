"""Training with CRFsuite on the feature columns, and taking its weights into arrays."""

import errno
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pycrfsuite

from termino.columns import Column, offsets_of
from termino.errors import TEMPORARY_DIRECTORY_HINT, TerminoError
from termino.progress import progress
from termino.tagging.evidence import Evidence
from termino.training.attributes import Attributes
from termino.training.settings import Settings

_PROBE_BYTES = 1 << 16


class Weights(NamedTuple):
    states: Column  # by attribute and label
    transitions: Column


class _Trainer(pycrfsuite.BaseTrainer):  # type: ignore[misc]
    def __init__(self, settings: Settings) -> None:
        super().__init__("lbfgs")
        limits = {"c1": settings.l1, "c2": settings.l2, "max_iterations": settings.iterations}
        self.set_params(limits | {"feature.possible_transitions": True})
        self._ticks = iter(progress(range(settings.iterations), "Training", "passes", settings.iterations))

    def message(self, message: str) -> None:
        if message.startswith("***** Iteration"):
            next(self._ticks, None)


def item_sequences(attributes: Attributes, evidence: Evidence) -> Iterator[list[list[str]]]:
    """For each sequence, the names of each token's attributes."""
    numbers = attributes.numbers(evidence)
    for first, stop in pairwise([*evidence.sequence_starts.tolist(), evidence.size]):
        present = numbers[first:stop] >= 0
        names = attributes.names[numbers[first:stop][present]].tolist()
        yield [names[left:right] for left, right in pairwise(offsets_of(present.sum(axis=1)).tolist())]


def write_crfsuite_model(sequences: Iterable[Sequence[object]], labels: Column, settings: Settings, path: Path) -> None:
    trainer, done = _Trainer(settings), 0
    for sequence in sequences:
        trainer.append(sequence, list(map(str, labels[done : done + len(sequence)].tolist())))
        done += len(sequence)
    trainer.train(str(path))
    _check_model_is_complete(path)


def _check_model_is_complete(path: Path) -> None:
    """CRFsuite ignores write errors, and crashes the process on a truncated model.

    Its header records the size that was written. If the disk filled up, it is still full and the probe fails.
    """
    with path.open("r+b") as stream:
        recorded_size = int.from_bytes(stream.read(8)[4:], "little")
        size = stream.seek(0, os.SEEK_END)
        stream.write(bytes(_PROBE_BYTES))
        stream.truncate(size)
    if not size or size != recorded_size:
        raise OSError(errno.EIO, "the file is truncated")


def read_weights(path: Path, attributes: Attributes, label_count: int) -> Weights:
    tagger = pycrfsuite.Tagger()
    with tagger.open(str(path)):
        dump = tagger.info()
    weights = Weights(np.zeros((attributes.bounds[-1], label_count), np.float32), np.zeros((label_count, label_count)))
    for (attribute, label), weight in dump.state_features.items():
        weights.states[int(attribute, 16), int(label)] = weight
    for (label, following), weight in dump.transitions.items():
        weights.transitions[int(label), int(following)] = weight
    return weights


def fit(attributes: Attributes, evidence: Evidence, labels: Column, label_count: int, settings: Settings) -> Weights:
    try:
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory, "model.crfsuite")
            write_crfsuite_model(item_sequences(attributes, evidence), labels, settings, path)
            return read_weights(path, attributes, label_count)
    except OSError as error:
        raise TerminoError(
            f"cannot write the temporary CRF model: {error.strerror}; {TEMPORARY_DIRECTORY_HINT}"
        ) from error
