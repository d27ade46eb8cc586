"""Choosing among the translations of several systems, with all of their models."""
