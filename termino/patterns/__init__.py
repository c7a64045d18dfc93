"""Patterns over word classes and mentions, shared by the signal and relation rules."""
