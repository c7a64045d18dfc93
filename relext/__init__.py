"""Relations between entities: candidate pairs, features, and rules or SVMs."""
