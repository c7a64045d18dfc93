"""Writing output files safely, and reading pipes."""
