"""The entity tagger at run time: features as columns, decoding from trained weights, and linking."""
