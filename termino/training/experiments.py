"""Scoring on notes that a model was not trained on: by type (Wang's Table 6) and by feature group (Table 5)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from termino.document import Document
from termino.evaluation import Evaluation, cross_validate
from termino.schema import Schema
from termino.tagging.features import LEXICON_GROUPS
from termino.training.run import Options, score, train, train_tagger
from termino.training.settings import Settings

_PAPER_GROUPS = ("words", "bigrams", "abbreviations", "orthography", "affixes", "lexicon")


def variants(settings: Settings) -> dict[str, Settings]:
    """The rows of Wang's Table 5, and one for each feature group that the paper lacks."""
    rows = {
        "words alone": replace(settings, groups=("words",)),
        "words and lexicon": replace(settings, groups=("words", "lexicon")),
        "the paper's groups": replace(settings, groups=_PAPER_GROUPS),
        "all": settings,
    }
    rows |= {f"without {group}": settings.without(group) for group in settings.groups if group != "lexicon"}
    return rows | {"without any lexicon group": settings.without(*LEXICON_GROUPS)}


@dataclass(frozen=True)
class Experiment:
    """Tests on `test` if it has documents, and otherwise by cross-validation."""

    documents: Sequence[Document]
    schema: Schema
    test: Sequence[Document] = ()
    folds: int = 10
    seed: int = 0
    jobs: int | None = None
    options: Options = field(default_factory=dict)  # they go to other processes, so a lexicon is given by its path

    def evaluations(self, settings: Settings, with_relations: bool = True) -> list[Evaluation]:
        """One for each fold."""
        run: Callable[..., Evaluation] = partial(self._trained_and_scored, settings, with_relations)
        if self.test:
            return [run(self.documents, self.test)]
        return cross_validate(self.documents, run, self.folds, seed=self.seed, jobs=self.jobs)

    def ablation(self, settings: Settings) -> Iterator[tuple[str, Evaluation]]:
        for name, variant in variants(settings).items():
            yield name, Evaluation.pooled(self.evaluations(variant, with_relations=False))

    def _trained_and_scored(
        self, settings: Settings, with_relations: bool, training: Sequence[Document], test: Sequence[Document]
    ) -> Evaluation:
        model = (train if with_relations else train_tagger)(training, self.schema, settings, **self.options)
        return score(model, test, self.test or self.documents, **self.options)
