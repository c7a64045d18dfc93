"""Features of candidate pairs, as columns of hashes. Training and annotating share each definition."""

from relext.features.registry import FeatureSets
from relext.features.view import PairView, Scene

__all__ = ["FeatureSets", "PairView", "Scene"]
