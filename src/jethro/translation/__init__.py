"""From raw text to a result."""
