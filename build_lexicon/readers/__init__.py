"""One reader for each release format."""
