"""Release readers, one stream of records, and the writer of the term database."""
