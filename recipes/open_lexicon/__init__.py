"""The recipe for lexicons/open/terms.tsv.xz. Run it from the checkout: `python -m recipes.open_lexicon`."""
