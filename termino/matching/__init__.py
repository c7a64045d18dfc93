"""Finding lexicon terms in text."""
