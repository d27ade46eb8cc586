"""The n-gram language model: counting, smoothing and queries."""
