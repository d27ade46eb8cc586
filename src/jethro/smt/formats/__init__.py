"""Large text files that other tools read and write: ARPA models, word links, plain text."""
