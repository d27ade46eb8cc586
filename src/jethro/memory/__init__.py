"""The translation memory: exact and fuzzy matches among the pairs that a model was given."""
