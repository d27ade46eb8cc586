"""Attention networks, their trainer and their beam search."""
