"""Reversible tokenising, casing and vocabularies."""
