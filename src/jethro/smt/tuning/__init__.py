"""Tuning feature weights for BLEU on a dev set."""
