"""Batch runs: any number of notes from files to one output, on several processes, safe to kill and resume."""

from termino.runs.run import Run, Tally

__all__ = ["Run", "Tally"]
