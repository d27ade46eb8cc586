"""Train a translator from your own parallel text, on a CPU, with one command."""
