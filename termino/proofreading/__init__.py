"""Proofreading: readings for misspelt, run-together and shortened words. The text itself never changes."""
