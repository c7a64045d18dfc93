"""Sides, sub-locations, results, and the dose, route and frequency of drugs."""

from termino.signals.finder import SignalFinder

__all__ = ["SignalFinder"]
