"""The pipeline's last stage: relations from a model where it has learnt their kind, and else from the rules."""

from relext.features import Scene
from relext.model import PART, PART_FOR_GIVEN, RelationModel
from relext.nesting import Nesting
from relext.rules import RelationRules
from termino.batch import FLAG_BITS, Batch, Relations
from termino.model import Model
from termino.rule_files import RuleFile
from termino.schema import Schema


class RelationFinder:
    def __init__(
        self, schema: Schema, rules: RuleFile | None = None, model: Model | None = None, given_entities: bool = False
    ) -> None:
        self._rules = RelationRules(schema, rules)
        self._signature = self._rules.signature
        parts = model.parts if model else {}
        part = (given_entities and parts.get(PART_FOR_GIVEN)) or parts.get(PART)
        self._model = RelationModel.from_part(*part) if part else None
        if self._model:
            self._model.features.check_installed()
        self._tagger_wraps = bool(model and model.is_builtin)

    def scene(self, batch: Batch) -> Scene:
        """The batch as a model sees it: with the rules' links, and the assertion stage's."""
        nesting = Nesting(batch)
        links = self._rules.links(batch, nesting)
        return Scene(batch, nesting, Relations.join([batch.relations, self._signature.named(links)]))

    def __call__(self, batch: Batch) -> None:
        if len(batch.mentions) < 2:
            return
        scene, signature, model = self.scene(batch), self._signature, self._model
        nesting, relations = scene.nesting, model.relations(scene) if model else scene.ruled
        links = signature.numbered(relations)
        # The assertion stage has seen to nested mentions itself.
        parts = signature.named(
            nesting.further(signature, links.take(~nesting.is_negation[links.arg1]), self._tagger_wraps)
        )
        if model and len(parts.arg1):
            paired = scene.is_paired[parts.arg1] & scene.is_paired[parts.arg2]
            parts = parts.take(~(paired & model.knows(batch, parts)))
        if len(links.arg1) or len(parts.arg1):
            # A side may have been linked to a term only for the sake of its parts.
            misfit = nesting.is_signal[links.arg1] & (links.relation >= 0) & ~signature.fits(batch, links)
            relations = _without_allergens(batch, Relations.join([relations.take(~misfit), parts]))
        batch.relations = relations


def _without_allergens(batch: Batch, relations: Relations) -> Relations:
    """In "Allergies: rash - penicillin", the drug is not given for the rash."""
    allergen = batch.has_role("drug") & (batch.mentions.flags & FLAG_BITS["allergy"] > 0)
    return relations.take(~(allergen[relations.arg1] & batch.has_role("condition")[relations.arg2]))
