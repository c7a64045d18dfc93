"""The pipeline: the stages in order, and the lexicon and model that they use."""
