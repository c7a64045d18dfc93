"""The assertion stage of the pipeline."""

import itertools
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from termino.assertion.cue_list import CueList
from termino.assertion.cues import Cues
from termino.assertion.decisions import Decider
from termino.assertion.signals import add_signals
from termino.assertion.targets import Targets
from termino.batch import FLAG_BITS, Batch
from termino.columns import Column, filled
from termino.document import FLAGS
from termino.rule_files import RuleFile

_NEGATED, _UNCERTAIN = FLAGS.index("negated"), FLAGS.index("uncertain")


class Assertion:
    """Sets each mention's flags and cues, and adds the negation signals with their relations."""

    def __init__(self, rule_file: RuleFile, section_names: Sequence[str | None], given_entities: bool = False) -> None:
        self._cue_list = CueList(rule_file, section_names)
        self._given_entities = given_entities

    def __call__(self, batch: Batch) -> None:
        targets = Targets(batch)
        if not len(targets.rows):
            return
        first, stop = self._cue_ranges(batch, targets)
        flag, target = (first >= 0).nonzero()
        if not len(flag):
            return
        first, stop, rows = first[flag, target], stop[flag, target], targets.rows[target]
        _record(batch, flag, rows, first, stop)
        signalled = ((flag == _NEGATED) | (flag == _UNCERTAIN)) & ~batch.in_heading[first]
        add_signals(batch, first[signalled], stop[signalled], rows[signalled], self._given_entities)

    def _cue_ranges(self, batch: Batch, targets: Targets) -> Column:
        """The first token and the stop of the cue for each flag and target, or -1."""
        decider = Decider(batch, Cues(batch, self._cue_list, targets), targets)
        ranges = filled((2, len(FLAGS), len(targets.rows)), -1, np.int32)
        for decision in itertools.chain(decider.by_section(self._cue_list.section_flags), decider.by_cues()):
            ranges[:, FLAGS.index(decision.flag), decision.target] = decision.first, decision.stop
        ranges[:, _UNCERTAIN, ranges[0, _NEGATED] >= 0] = -1  # "no findings suggestive of" is a denial
        if not len(targets.inner):
            return ranges

        inner, root = targets.inner, targets.root[targets.inner]
        inherited = ranges[:, :, root]
        is_site = targets.groups["site"]
        inherited[:, _NEGATED, is_site[inner] & ~is_site[root]] = -1  # "no chest pain" leaves the patient a chest
        ranges[:, :, inner] = np.where(inherited >= 0, inherited, ranges[:, :, inner])
        return ranges


def _record(batch: Batch, flag: Column, rows: Column, first: Column, stop: Column) -> None:
    mentions, tokens = batch.mentions, batch.tokens
    np.bitwise_or.at(mentions.flags, rows, np.array(list(FLAG_BITS.values()), np.uint8)[flag])
    cues: defaultdict[int, dict[str, str]] = defaultdict(dict)
    texts = tokens.slices(tokens.start[first], tokens.end[stop - 1])
    for row, number, text in zip(rows.tolist(), flag.tolist(), texts, strict=True):
        cues[row][FLAGS[number]] = text
    for row, by_flag in cues.items():
        mentions.set_detail(row, "cues", by_flag)
