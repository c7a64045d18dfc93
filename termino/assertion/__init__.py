"""What a note asserts of each mention: negated, uncertain, historical, hypothetical, family or allergy."""

from termino.assertion.stage import Assertion

__all__ = ["Assertion"]
