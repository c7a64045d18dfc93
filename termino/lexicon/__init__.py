"""The term database and the data compiled from it."""
