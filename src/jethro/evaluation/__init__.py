"""Metrics, significance and adequacy counts."""
