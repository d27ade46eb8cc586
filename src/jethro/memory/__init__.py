"""The translation memory: matches among the training pairs, taught pairs, and the glossary."""
