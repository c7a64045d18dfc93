"""Data that ships with termino: terms, schemas, abbreviations, cues and headings."""
